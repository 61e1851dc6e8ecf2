import os
import tempfile
from pathlib import Path

import pytest

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import load_design
from lifecircuit.frontend.yosys import program
from lifecircuit.netlist.nodes import Op
from lifecircuit.testbench.bench import LogicBench

DESIGNS = {
    "arithmetic": """
        module top(input [4:0] a, input signed [3:0] b, input [0:2] up, input [4:1] high,
                   output [9:0] product, output [5:0] sum, difference, output less,
                   output [4:0] shifted,
                   output [2:0] order, output [4:0] quotient, output reg [1:0] first);
          assign product = $signed(a) * b, sum = a + up + high, difference = b - a;
          assign less = $signed(a) < b, shifted = $signed(a) >>> up, quotient = a / {high, 1'b1};
          assign order = {up[0], high[1], a[up[1:2]]};
          always @* casez (a) 5'b1????: first = 3; 5'b01???: first = 2; default: first = 0; endcase
        endmodule""",
    "resets": """
        module top(input clk, reset, reset_n, enable, input [2:0] d, output [14:0] all);
          reg [2:0] a = 5, b = 2, c = 3, e = 7, never = 6;
          assign all = {a, b, c, e, never};
          always @(posedge clk) if (reset) a <= 3; else if (enable) a <= a + d;
          always @(posedge clk) if (enable) begin if (d[0]) b <= 6; else b <= b ^ d; end
          always @(posedge clk, posedge reset) if (reset) c <= 4; else if (enable) c <= c - d;
          always @(posedge clk, negedge reset_n) if (!reset_n) e <= 1; else e <= e + c;
        endmodule""",
    "memories": """
        module top(input clk, input [1:0] we, input [2:0] a, b, input [3:0] d,
                   output [3:0] plain, lanes, offset, twice, rom, output reg [3:0] late = 9);
          reg [3:0] m [0:3], l [0:7], o [3:6], t [0:7], r [0:7];
          integer i;
          initial for (i = 0; i < 8; i = i + 1) begin l[i] = i; t[i] = ~i; r[i] = i * 5; end
          initial for (i = 0; i < 4; i = i + 1) begin m[i] = i + 7; o[i + 3] = i; end
          always @(posedge clk) begin
            if (we[0]) m[a] <= d;
            if (we[0]) l[a][1:0] <= d[1:0];
            if (we[1]) l[a][3:2] <= d[3:2];
            if (we[1]) o[a] <= d;
            if (we[0]) t[a] <= d;
            if (we[1]) t[b] <= ~d;
            late <= l[a];
          end
          assign plain = m[b[1:0]], lanes = l[b], offset = o[b[1:0] + 3], twice = t[a], rom = r[b];
        endmodule""",
    "loops": """
        module top(input clk, reset_n, input [3:0] a, output reg [3:0] mirrored,
                   output [4:0] carry);
          function [3:0] after(input [3:0] x); after = x + 1; endfunction
          reg [3:0] r = after(2), s = 0;
          wire [3:0] nine = 9;
          wire clear = ~reset_n;
          integer i;
          always @(posedge clk, posedge clear) if (clear) r <= nine; else r <= r + s;
          always @(posedge clk) if (a[0]) for (i = 0; i < 4; i = i + 1) s[i] <= a[3 - i];
          always @* for (i = 0; i < 4; i = i + 1) mirrored[i] = r[3 - i];
          assign carry = {carry[3:0] & a | r, 1'b1};
        endmodule""",
    "hierarchy": """
        module top(input clk, input [3:0] d, output [3:0] q, output parity);
          (* keep_hierarchy *) stage #(.W(4)) one(.clk(clk), .d(d), .q(q), .spare());
          stage two(clk, ^q, parity, );
          always @(posedge clk) if (d == 3) $display("three");
        endmodule
        module stage #(parameter W = 1) (input clk, input [W-1:0] d, output reg [W-1:0] q = 0,
                                         output spare);
          always @(posedge clk) q <= q + d;
        endmodule""",
}


@pytest.mark.parametrize("name", DESIGNS)
def test_designs_match_icarus(slang, name, read, tmp_path, vectors, trace, icarus):
    netlist = read("top.v", DESIGNS[name])
    rows = vectors(netlist, 300)
    assert trace(netlist, rows) == icarus(tmp_path / "top.v", netlist, rows)


@pytest.mark.parametrize(
    ("file", "parameter"), [("uart_tx.v", "CLOCKS_PER_BIT"), ("crossing.sv", "WALK_CYCLES")]
)
def test_examples_match_icarus(slang, file, parameter, checkout, vectors, trace, icarus):
    source = checkout / "examples/verilog" / file
    netlist = load_design(source, defines={parameter: 4}).netlist
    rows = vectors(netlist, 500)
    ours = trace(netlist, rows)
    assert ours == icarus(source, netlist, rows, f"#(.{parameter}(4))")
    assert ours != icarus(source, netlist, rows)


def test_the_uart_sends_a_frame(slang, checkout, trace):
    netlist = load_design(checkout / "examples/verilog/uart_tx.v").netlist
    line = [row["tx"] for row in trace(netlist, [{"send": 1, "data": 0x4B}] + [{"send": 0}] * 22)]
    assert line[1::2] == line[2::2] == [0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1]


def test_falling_edges_alone_are_a_clock(slang, read, tmp_path, vectors, trace, icarus):
    text = "module top(input clk, d, output reg q = 1); always @(negedge clk) q <= q ^ d; endmodule"
    netlist = read("top.v", text)
    rows = vectors(netlist, 20)
    assert trace(netlist, rows) == icarus(tmp_path / "top.v", netlist, rows, edge="0")


def test_ports_registers_and_lines_are_kept(slang, read):
    netlist = read(
        "top.v",
        """module top(input clock, input [2:0] unused, input load, input [3:0] d, output [3:0] q);
             inner part(clock, load, d, q);
           endmodule
           module inner(input c, load, input [3:0] d, output [3:0] out);
             reg [3:0] held = 9;
             wire [3:0] mixed = d ^ held;
             always @(posedge c) if (load) held <= mixed;
             assign out = held;
           endmodule""",
    )
    widths = [(name, len(bus)) for name, bus in netlist.inputs.items()]
    assert (netlist.name, widths) == ("top", [("unused", 3), ("load", 1), ("d", 4)])
    (register,) = netlist.registers
    assert (register.name, register.start) == ("part.held", 9)
    for state, new, mixed in zip(
        register.state, register.next, netlist.signals["part.mixed"], strict=True
    ):
        assert netlist.nodes[new].op is Op.MUX
        assert netlist.nodes[new].inputs == (*netlist.inputs["load"], state, mixed)
        span = netlist.nodes[mixed].span
        assert (Path(span.file).name, span.line, "d ^ held" in span.text) == ("top.v", 6, True)


def test_state_without_a_start_value_starts_at_0(slang, read, trace):
    netlist = read(
        "top.v",
        """module top(input clk, input [1:0] a, output reg started, output seen);
             reg m [0:3];
             always @(posedge clk) begin started <= 1; m[a] <= 1; end
             assign seen = m[a];
           endmodule""",
    )
    assert trace(netlist, [{}, {}]) == [{"started": 0, "seen": 0}, {"started": 1, "seen": 1}]


def test_a_ram_is_one_memory_with_one_write_port(slang, read):
    netlist = read(
        "top.v",
        """module top(input clk, we, input [3:0] a, input [7:0] d, output [7:0] q);
             reg [7:0] m [0:15];
             always @(posedge clk) if (we) m[a] <= d;
             assign q = m[a];
           endmodule""",
    )
    (memory,) = netlist.memories
    (write,), (port,) = memory.writes, memory.reads
    ports = netlist.inputs
    assert (memory.name, memory.width, len(memory.start), netlist.registers) == ("m", 8, 16, ())
    assert (write.enable, write.address, write.data) == (*ports["we"], ports["a"], ports["d"])
    assert (port.address, port.data) == (ports["a"], netlist.outputs["q"])


def test_a_clock_inside_a_bus_leaves_the_other_bits_in_place(slang, read, trace):
    text = "module top(input [1:0] io, output reg q); always @(posedge io[0]) q <= io[1]; endmodule"
    assert [row["q"] for row in trace(read("top.v", text), [{"io": 2}, {"io": 1}, {}])] == [0, 1, 0]


def test_files_includes_images_and_defines_in_awkward_places(slang, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tempfile.gettempdir())
    folder = "é; echo 'a b' #[1]" + ("" if os.name == "nt" else ' "*\n')
    write("headers/sizes.vh", '\ufeff`include "deeper/more.vh"\r\n')
    write("headers/deeper/more.vh", "`define BASE 3")
    write("data/rom.hex", "1 2\r\n3 4")
    top = write(
        f"{folder}/-top.v",
        """`include "sizes.vh"
           `ifdef NEVER
           `include "absent.vh"
           `endif
           module bench; top t(); endmodule
           module top #(parameter STEP = 0, parameter [39:0] BIG = 0) (input [1:0] a,
                                                                       output [39:0] y);
             wire [3:0] word;  // module ghost(x); `include "absent.vh"
             rom #("../data/rom.hex") table_(a, word);
             assign y = word + `BASE + STEP + `EXTRA + BIG;
           endmodule""",
    )
    rom = write(
        f"{folder}/rom;.v",
        """module rom #(parameter FILE = "") (input [1:0] a, output [3:0] y);
             reg [3:0] m [0:3];
             initial $readmemh(FILE, m);
             assign y = m[a];
           endmodule""".encode("utf-16"),
    )
    defines = {"STEP": 10, "EXTRA": 100, "BIG": 1 << 36}
    netlist = load_design([top, rom], defines=defines, include=[tmp_path / "headers"]).netlist
    assert [row["y"] - (1 << 36) for row in LogicBench(netlist).truth_table()] == [
        114,
        115,
        116,
        117,
    ]


def test_text_parameters_stay_text(slang, read):
    text = 'a"); `b \\\n;'
    source = "module top #(parameter S = 0) (output [127:0] y); assign y = S; endmodule"
    netlist = read("top.v", source, defines={"S": text})
    assert LogicBench(netlist).get("y") == int.from_bytes(text.encode())


def test_top_chooses_a_module(slang, read, refusal):
    text = """module a(input x, output y); assign y = x; endmodule
              module b(input x, output z); assign z = ~x; endmodule"""
    assert list(read("two.v", text, top="b").outputs) == ["z"]
    assert "a, b" in refusal("two.v", text).hint
    assert "no module" in refusal("two.v", text, top="a; stat").message
    assert "not a Verilog name" in refusal("two.v", text, top="a", defines={"x y": 1}).message
    assert "`W` is neither" in refusal("two.v", text, top="a", defines={"W": 1}).message


REFUSED = [
    ("always @(posedge a) q <= c;\nalways @(posedge b) r <= q;", "two clocks", ["a", "b"], 3),
    ("always @(posedge a) q <= c;\nalways @(negedge a) r <= q;", "mixed edges", ["q", "r"], 3),
    ("wire g = a & b;\nalways @(posedge g) q <= c;", "not an input", ["g", "q"], 3),
    ("always @(posedge a) r <= ~r;\nalways @(posedge r) q <= c;", "not an input", ["r"], 3),
    ("always @(posedge a) q <= c;\nalways @* r = a & b;", "used as data", ["a"], 3),
    ("\nalways @* if (a) q = b;", "latch", ["q"], 3),
    ("\nwire t = a ? b : 1'bz;\nalways @* q = t;", "tri-state", ["t"], 3),
    ("\nwire t; bufif1(t, a, b);\nalways @* q = t;", "tri-state", ["t"], 3),
    ("\nwire t;\nassign t = a; assign t = b; always @* q = t;", "two drivers", ["t"], 4),
    ("\nwire t;\nassign t = 0; assign t = a; always @* q = t;", "two drivers", ["t"], 4),
    ("reg t;\nalways @* t = a; always @* t = b; always @* q = t;", "two drivers", ["t"], 3),
    ("always @(posedge a) q <= b;\nalways @(posedge a) q <= c;", "two drivers", ["q"], 3),
    ("wire t;\nalways @* q = t & a;", "nothing drives", ["t"], 2),
    ("wire t, u;\nassign t = ~(u & a), u = ~(t & b);\nalways @* q = t;", "loop", [], 3),
    ("wire t;\nassign t = ~t;\nalways @* q = t & a;", "loop", ["t"], 3),
    ("wire [1:0] t;\nassign t = t + a;\nalways @* q = t[0];", "loop", [], 3),
    ("\nalways @(posedge a, negedge a) q <= b;", "mixed edges", ["q"], 3),
    ('\n`include "top.v"', "includes itself", [], 3),
    ("\nmissing part(a, b);", "no module", ["missing"], 3),
    ('\n`include "gone.vh"', "cannot find", ["gone.vh"], 3),
    ('reg m [0:1];\ninitial $readmemh("gone.hex", m);', "cannot find", ["gone.hex"], 3),
    ("\nassign = 3;", "syntax error", [], 3),
    ("\nreg [7:0] m [0:1 << 20];\nalways @(posedge a) {m[b], q} <= m[c];", "bits", ["m"], 3),
    ("\n\0", "not a text file", [], 3),
]


@pytest.mark.parametrize(("body", "cause", "names", "line"), REFUSED)
def test_refusals_name_the_signal_and_line(slang, refusal, body, cause, names, line):
    header = "module top(input a, b, c, output [1:0] y); reg q = 0, r = 0; assign y = {q, r};"
    if "@* q" in body or "if (a) q" in body or "@* r" in body:
        header = header.replace(
            "r = 0" if "@* r" in body else "q = 0", "r" if "@* r" in body else "q"
        )
    error = refusal("top.v", f"{header}\n{body}\nendmodule")
    assert cause in error.message
    assert all(f"`{name}`" in error.message for name in names)
    assert ("top.v", line) in [(Path(span.file).name, span.line) for span in error.spans]


def test_a_latch_in_always_comb_is_refused(slang, refusal):
    text = "module top(input a, b, output logic y);\nalways_comb if (a) y = b;\nendmodule"
    error = refusal("top.sv", text)
    assert (error.message, error.spans[0].line) == ("`y` is a level-sensitive latch", 2)


def test_an_inout_port_is_refused(slang, refusal):
    error = refusal("top.v", "module top(output y,\ninout pin); assign y = pin; endmodule")
    assert (error.message, error.spans[0].line) == ("`pin` is a tri-state port", 2)


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch, refusal):
    monkeypatch.setattr("lifecircuit.frontend.extras.find_spec", lambda name: None)
    for name in ("a.v", "a.il", "info.yaml"):
        assert 'pip install ".[verilog]"' in refusal(name, "").hint


def test_the_slow_first_call_is_announced_and_a_hang_is_ended(monkeypatch, capsys):
    stuck = "import sys, time; print('Preparing to run', file=sys.stderr); time.sleep(60)"
    monkeypatch.setattr("lifecircuit.frontend.extras.find_spec", lambda name: True)
    monkeypatch.setattr(program, "_RUN_YOWASP", stuck)
    monkeypatch.setattr(program, "_PATIENCE_SECONDS", 2)
    monkeypatch.setattr(program, "MAX_SECONDS", 0.01)
    with pytest.raises(LifeCircuitError, match="did not finish"):
        program.run_script("", "", None)
    assert "first call" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize("script", ["proc", "prep", "synth -flatten", "synth -run :fine"])
def test_json_matches_icarus(name, script, write, tool, vectors, trace, icarus, tmp_path):
    # Memories that Yosys has mapped itself no longer ignore a write past their end.
    source = write(
        "top.v", DESIGNS[name].replace("m[a] <=", "m[a[1:0]] <=").replace("o[a]", "o[a[1:0] + 3]")
    )
    tool(
        "yosys",
        "-q",
        "-p",
        f"read_verilog top.v; hierarchy -top top; {script}; write_json top.json",
    )
    netlist = load_design(tmp_path / "top.json").netlist
    rows = vectors(netlist, 100)
    assert trace(netlist, rows) == icarus(source, netlist, rows)
