"""Verilog that is easy to misread, each with the values of Verilog's own rules."""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks import random_verilog
from lifecircuit.diagnostics import LifeCircuitWarning
from lifecircuit.frontend.load import load_design
from lifecircuit.netlist.nodes import Op

pytestmark = pytest.mark.filterwarnings("ignore::lifecircuit.diagnostics.LifeCircuitWarning")

ROM = "module m(input [2:0] a, output [7:0] y); reg [7:0] rom [0:7]; integer k; assign y = rom[a];"
FILL, READ = "for (k = 0; k < 8; k = k + 1) rom[k] = 9;", '$readmemh("three.hex", rom);'
DRIVER = "module driver(input on, a, output y); assign y = on ? a : 'hz; endmodule"

# The source, the names of some inputs and then of one output, and their values in each cycle.
RIGHT = {
    "fill, read and patch": (
        f"{ROM} initial begin {FILL} {READ} rom[1] = 5; end endmodule",
        "a y",
        [(0, 0x11), (1, 5), (2, 0x33), (3, 9)],
    ),
    "read, then fill": (f"{ROM} initial begin {READ} {FILL} end endmodule", "a y", [(0, 9)]),
    "a Logisim image": (
        f'{ROM} initial $readmemh("logisim.hex", rom); endmodule',
        "a y",
        [(0, 7), (2, 7), (3, 0xA0)],
    ),
    "identity with x": (
        "module m(input [1:0] a, output [1:0] y); assign y = {a === 2'bxx, a !== 2'bz0}; endmodule",
        "a y",
        [(0, 1), (1, 1), (2, 1)],
    ),
    "an x in a case": (
        """module m(input [1:0] a, output reg [1:0] y);
           always @* case (a) 2'b1x: y = 1; 2'bx1, 2'b10: y = 2; default: y = 3; endcase
           endmodule""",
        "a y",
        [(0, 3), (1, 3), (2, 2), (3, 3)],
    ),
    "set over reset": (
        """module m(input clk, a, b, d, output reg q = 0);
           always @(posedge b or posedge clk or posedge a)
             if (a) q <= 1; else if (b) q <= 0; else q <= d;
           endmodule""",
        "a b d q",
        [(1, 1, 0, 1), (0, 0, 0, 1), (0, 1, 1, 0), (0, 0, 1, 0), (0, 0, 0, 1)],
    ),
    "a partial reset": (
        """module m(input clk, rst, input [3:0] d, output reg [3:0] q = 0);
           always @(posedge clk or posedge rst) if (rst) q[0] <= 0; else q <= d; endmodule""",
        "rst d q",
        [(0, 15, 0), (0, 15, 15), (1, 0, 14), (0, 0, 14)],
    ),
    "only a reset": (
        """module m(input clk, rst_n, output reg q = 0);
           always @(posedge clk, negedge rst_n) if (!rst_n) q <= 1; endmodule""",
        "rst_n q",
        [(1, 0), (0, 1), (1, 1)],
    ),
    "items that a sign rules out": (
        """module m(input signed [1:0] a, output reg [2:0] y);
           always @* case (a) 0: y = 1; 1: y = 2; 2: y = 3; 3: y = 4; default: y = 7; endcase
           endmodule""",
        "a y",
        [(0, 1), (1, 2), (2, 7), (3, 7)],
    ),
    "decimals past 32 bits": (
        """module m(input signed [1:0] a, output [39:0] y);
           assign y = a * 3_000_000_000 + 4294967296 + 40'sd 5000000000; endmodule""",
        "a y",
        [(1, 12_294_967_296), (3, 6_294_967_296)],
    ),
    "comparisons with reals": (
        """module m(input signed [3:0] a, output [3:0] y); localparam RATE = 12e6;
           assign y = {a == RATE / 4e6, a > 2.5, -1.5 >= a, a != 0.5}; endmodule""",
        "a y",
        [(3, 0b1101), (2, 0b0001), (0, 0b0001), (15, 0b0001), (14, 0b0011)],
    ),
    "arguments by reference": (
        """module m(input clk, input logic [3:0] a, output logic [3:0] y = 0);
           logic [3:0] t; assign t = a;
           function automatic void add(ref logic [3:0] s, const ref logic [3:0] n); s += n;
           endfunction
           always @(posedge clk) add(y, t); endmodule""",
        "a y",
        [(3, 0), (4, 3), (0, 7)],
    ),
    "defparam": (
        """module s #(parameter N = 1, parameter [3:0] K = 0) (output [7:0] y); assign y = N + K;
           endmodule
           module m(input a, output [7:0] y); s u(y); defparam u.N = 20, u.K = 19; endmodule""",
        "a y",
        [(0, 23)],
    ),
    "powers": (
        "module m(input [3:0] a, b, output [7:0] y); assign y = a ** 2 + 3 ** b; endmodule",
        "a b y",
        [(3, 0, 10), (15, 2, 234), (0, 6, 729 % 256)],
    ),
    "negative powers": (
        "module m(input signed [2:0] a, b, output signed [3:0] y); assign y = a ** b; endmodule",
        "a b y",
        [(-1, -3, 15), (-1, -2, 1), (1, -1, 1), (3, -1, 0), (-2, 3, 8)],
    ),
    "a bus": (
        f"""module m(input s, a, b, output y); wire w; assign y = w;
            bufif1(w, a, s); driver other(!s, b, w); endmodule {DRIVER}""",
        "s a b y",
        [(1, 1, 0, 1), (1, 0, 1, 0), (0, 1, 0, 0), (0, 0, 1, 1)],
    ),
    "a register loaded from a driver": (
        f"""module m(input clk, on, a, output reg q = 0); wire w; driver one(on, a, w);
            always @(posedge clk) if (on) q <= w; endmodule {DRIVER}""",
        "on a q",
        [(1, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 0)],
    ),
    "a bus beside two resets": (
        """module m(input clk, a, b, s, output reg q = 0); wire w;
           assign w = s ? 1'b1 : 1'bz;
           assign w = s ? 1'bz : 1'b0;
           always @(posedge clk, posedge a, posedge b) if (a) q <= 1; else if (b) q <= 0;
             else q <= w;
           endmodule""",
        "s q",
        [(1, 0), (0, 1), (0, 0)],
    ),
    "SystemVerilog in a .v file": (
        "module m(input logic a, output logic y); always_comb y = ~a; endmodule",
        "a y",
        [(0, 1), (1, 0)],
    ),
    "its keywords as names": (
        "module m(input logic, output bit); assign bit = ~logic; endmodule",
        "logic bit",
        [(0, 1)],
    ),
    "open outputs": (
        """module m(input [2:0] a, output [3:0] y); part p(a, y[1:0]); endmodule
           module part(input [2:0] a, output [1:0] y); assign y[0] = ^a; endmodule""",
        "a y",
        [(7, 1), (3, 0)],
    ),
    "a carry into part of a word": (
        """module m(input clk, a, input [1:0] d, output [3:0] y); reg [3:0] w [0:1];
           always @(posedge clk) w[a][3:1] <= d + d; assign y = w[0]; endmodule""",
        "d y",
        [(3, 0), (0, 12)],
    ),
    "a negative address": (
        """module m(input clk, input signed [1:0] a, output y); reg w [0:3];
           always @(posedge clk) w[a] <= 1; assign y = w[3] | w[1]; endmodule""",
        "a y",
        [(-1, 0), (1, 0), (0, 1)],
    ),
    "a sign into a moving slice": (
        """module m(input clk, input [1:0] i, input signed [1:0] d, output reg [3:0] y = 0);
           always @(posedge clk) y[i -: 3] <= d; endmodule""",
        "i d y",
        [(3, -1, 0), (0, 0, 14), (1, 2, 14), (1, 0, 15)],
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_verilog_means_what_the_standard_says(slang, name, write, read, trace):
    write("three.hex", "11\n22\n33\n")
    write("logisim.hex", "v2.0 raw\n3*7 a0\n")
    text, header, rows = RIGHT[name]
    *inputs, output = header.split()
    seen = trace(read("m.v", text), [dict(zip(inputs, row, strict=False)) for row in rows])
    assert [row[output] for row in seen] == [row[-1] for row in rows]


REFUSED = [
    (
        "reg [3:0] q = 0; assign y = q[0]; wire wrap = q == 10;\n"
        "always @(posedge a, posedge wrap) if (wrap) q <= 0; else q <= q + 1;",
        "the asynchronous reset `wrap` depends on `q`",
    ),
    ("\nwire t = a ? b : 1'bz; assign y = t;", "`y` is a tri-state port"),
    ("\nreg t; always @(posedge a) t <= b ? 1'b1 : 1'bz; assign y = t;", "tri-state port"),
    ("\nwire t; assign t = a ? b : 1'bz; assign t = b; assign y = t & a;", "two drivers"),
    ("logic t;\nassign = 3;", "syntax error"),
]


@pytest.mark.parametrize(("body", "cause"), REFUSED)
def test_what_cannot_be_built_is_refused_at_its_line(slang, refusal, body, cause):
    error = refusal("m.v", f"module m(input a, b, output y);\n{body}\nendmodule")
    assert cause in error.message
    assert error.spans[0].line == 3


PAIR = "logic [3:0] t [2]"
DOUBLING = "".join(f"`define A{n + 1} `A{n} `A{n}\n" for n in range(40))
UNBUILDABLE = [
    (f"{PAIR} = '{{1, 2}}; always @(posedge a) t[0] <= 3; assign y = t.sum();", "`sum`"),
    (f"{PAIR}; always_comb begin t = '{{a, 2}}; t.reverse(); y = t[0]; end", "`reverse`"),
    (f"{PAIR}; assign t = '{{a, 2}}, y = {{>>{{t with [1 +: 1]}}}};", "`with`"),
    ("struct { logic p = 1; } v; always @(posedge a) v.p <= 0; assign y = v.p;", "a default"),
    ("module s #(U = 4'd3) (output y); assign y = U < 0; endmodule\n"
     "s u(y); defparam u.U = -1;", "width or sign of `U`"),
    (f"`define A0 a ^\n{DOUBLING} assign y = `A40 a;", "macro grows"),
    (f"`define D(x) (x ^ x)\nassign y = {'`D(' * 40}a{')' * 40};", "macro grows"),
    ("localparam P = 65536'd3 ** {65536{1'b1}}; assign y = P;", "a power of 65,536 bits"),
    ("function automatic f(int n); f = n ? f(n - 1) ^ f(n - 1) : a; endfunction\n"
     "assign y = f(60);", "call themselves"),
]  # fmt: skip


@pytest.mark.parametrize(("body", "cause"), UNBUILDABLE, ids=[each[1] for each in UNBUILDABLE])
def test_what_would_be_misread_or_never_end_is_refused(slang, refusal, body, cause):
    text = f"module m(input a, output logic [3:0] y);\n{body}\nendmodule"
    error = refusal("m.sv", text, top="m")
    assert (cause in error.message, error.spans[0].line > 1) == (True, True), error.message


def test_an_image_that_is_not_one_is_refused(slang, write, refusal):
    write("three.hex", "11\nprogram two\n")
    error = refusal("m.v", f"{ROM} initial {READ} endmodule")
    assert (Path(error.spans[0].file).name, error.spans[0].line) == ("three.hex", 2)


def test_warnings_name_their_lines(slang, read):
    with pytest.warns(LifeCircuitWarning) as caught:
        read(
            "m.v",
            """module m(input clk, input [1:0] a, output reg q,
                 output [1:0] spare, output y);
               always @(posedge clk) q <= a == 2'b1x || ghost;
               assign ghost = a[0];
               wire bus; assign y = bus;
               assign bus = a == 1 ? q : 1'bz; assign bus = a == 2 ? !q : 1'bz;
               endmodule""",
        )
    found = sorted((each.message.span.line, each.message.message) for each in caught)
    assert found == [
        (1, "`q` has no start value, so it starts at 0"),
        (2, "nothing drives the output `spare`, so it is 0"),
        (3, "this compares with an x or z, which no signal ever equals"),
        (4, "identifier `ghost` is implicitly declared"),
        (5, "`y` shows 0 whenever nothing drives the bus `bus`"),
    ]


@pytest.mark.parametrize("name", ["set over reset", "a partial reset", "a bus", "powers"])
def test_sound_designs_get_no_warning(slang, read, name):
    with warnings.catch_warnings(record=True, action="always") as caught:
        read("m.v", RIGHT[name][0])
    assert caught == []


@pytest.mark.parametrize(
    ("writes", "ports"),
    [
        ("if (e[0]) m[b] <= ~d; else if (e[1]) m[a] <= d;", 1),
        ("if (d == 3) m[b] <= 0; if (d > 200 && e[1]) m[a] <= d;", 1),
        ("if (e[0]) m[a][3:0] <= d[3:0]; if (e[1]) m[a][7:4] <= d[7:4];", 1),
        ("if (e[0]) m[b] <= ~d; if (e[1]) m[a] <= d;", 2),
    ],
)
def test_writes_share_a_port_where_they_can(slang, read, writes, ports):
    (memory,) = read(
        "m.v",
        f"""module t(input clk, input [1:0] e, input [5:0] a, b, input [7:0] d, output [7:0] q);
            reg [7:0] m [0:63]; always @(posedge clk) begin {writes} end assign q = m[a];
            endmodule""",
    ).memories
    assert (memory.width, len(memory.reads), len(memory.writes)) == (8, 1, ports)


def test_gates_and_state_know_their_instance_and_keep_their_enable(slang, read):
    netlist = read(
        "m.v",
        """module m(input clk, rst, en, a, output y); cpu core(clk, rst, en, a, y); endmodule
           module cpu(input clk, rst, en, a, output y); alu unit(clk, rst, en, a, y); endmodule
           module alu(input clk, rst, en, a, output reg q = 0);
             always @(posedge clk, posedge rst) if (rst) q <= 0; else if (en) q <= a ^ q;
           endmodule""",
    )
    (register,) = netlist.registers
    assert (register.name, register.span.instance) == ("core.unit.q", "core.unit")
    assert {node.span.instance for node in netlist.nodes if node.op is Op.XOR} == {"core.unit"}
    following = netlist.nodes[register.next[0]]
    assert (following.op, following.inputs[1]) == (Op.MUX, register.state[0])


def test_a_tiny_tapeout_project_is_read_from_its_info_file(slang, write, refusal, trace):
    write(
        "tt/src/project.v",
        """`default_nettype none
           module tt_um_sum(input wire [7:0] ui_in, uio_in, output wire [7:0] uo_out, uio_out,
                            uio_oe, input wire ena, clk, rst_n);
             assign uo_out = ui_in + uio_in;
             wire _unused = &{ena, clk, rst_n, 1'b0};
           endmodule
           module spare(output wire y); endmodule""",
    )
    info = 'project:\n  top_module: "tt_um_sum"  # the top\n  source_files:\n    - project.v\n'
    netlist = load_design(write("tt/info.yaml", info)).netlist
    assert trace(netlist, [{"ui_in": 5, "uio_in": 7}]) == [
        {"uo_out": 12, "uio_out": 0, "uio_oe": 0}
    ]
    assert "cannot find `a.v`" in refusal("tt/info.yaml", f"{info}    - a.v").message
    assert refusal("tt/info.yaml", "project:\n  a: [\n").message.startswith("broken YAML")
    assert "Tiny Tapeout" in refusal("tt/info.yaml", "- 1").message


def test_the_shapes_that_schematic_editors_export(slang, read, trace):
    """A clock inside a bus, a parameter that picks its edge, and a ROM that is always selected."""
    netlist = read(
        "m.v",
        r"""module \my-circuit (tree, clear, \~Q , word);
              input [4:0] tree; input clear; output \~Q ; output [3:0] word; wire q;
              toggle #(.falling(0)) t(.clock(tree[4]), .tick(tree[2]), .clear(clear), .set(1'b0),
                                      .q(q));
              rom r(.at(q), .selected(1'b1), .word(word));
              assign \~Q = ~q;
            endmodule
            module toggle(clock, tick, clear, set, q);
              parameter falling = 1;
              input clock, tick, clear, set; output q; reg state;
              wire edge_ = falling == 0 ? clock : ~clock;
              initial state = 0;
              assign q = state;
              always @(posedge clear or posedge set or posedge edge_)
                if (clear) state <= 0; else if (set) state <= 1; else if (tick) state <= ~state;
            endmodule
            module rom(input at, selected, output reg [3:0] word);
              reg [3:0] words [0:1];
              initial begin words[0] = 4'h5; words[1] = 4'hc; end
              always @(*) if (~selected) word = 4'hz; else word = words[at];
            endmodule""",
    )
    seen = trace(netlist, [{"tree": 4}, {"tree": 0}, {}, {"clear": 1}])
    assert [(row["~Q"], row["word"]) for row in seen] == [(1, 5), (0, 12), (0, 12), (1, 5)]


@pytest.mark.parametrize(("name", "tool"), [("cpu.circ", "Logisim"), ("cpu.dig", "Digital")])
def test_a_schematic_is_told_to_be_exported(cli, write, name, tool):
    result = cli("test", write(name, '<?xml version="1.0"?>'), "--logic")
    assert result.exit_code == 2
    assert tool in result.stderr
    assert "export it as Verilog" in result.stderr


needs_icarus = pytest.mark.skipif(not shutil.which("iverilog"), reason="iverilog is not installed")


@needs_icarus
@pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(20, 300), marks=pytest.mark.slow)], ids=["few", "more"]
)
def test_random_verilog_matches_icarus(slang, seeds):
    assert {seed: found for seed in seeds if (found := random_verilog.disagreement(seed))} == {}


@needs_icarus
def test_the_comparison_with_icarus_sees_one_wrong_bit(slang, tmp_path):
    design, netlist, expected = random_verilog.prepare(1, tmp_path)
    wide = netlist.outputs["wide"]
    broken = replace(
        netlist, outputs={**netlist.outputs, "wide": (*netlist.inputs["reset"], *wide[1:])}
    )
    assert random_verilog.compare(design, broken, expected).startswith("wide is")
