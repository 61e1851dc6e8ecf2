"""Forms that Icarus cannot judge. Each design has the inputs `a` and `b` and the output `y`."""

import subprocess
import sys

import pytest

from lifecircuit.frontend.load import load_design
from lifecircuit.netlist.operations import Product, Sum
from lifecircuit.testbench.bench import LogicBench

pytestmark = pytest.mark.usefixtures("slang")

HEADER = "module m(input [3:0] a, b, output logic [7:0] y);"
BUS = "interface link; logic [3:0] d; modport from(output d); modport to(input d); endinterface"
FORMS = {
    "an interface": (
        f"""link l(); source s(l, a); sink k(l, y); endmodule {BUS}
        module source(link.from l, input [3:0] a); assign l.d = ~a; endmodule
        module sink(link.to l, output [7:0] y); assign y = l.d;""",
        lambda a, b: 15 - a,
    ),
    "a name in another module": (
        "part p(a); assign y = p.n; endmodule module part(input [3:0] a); wire [4:0] n = a + 3;",
        lambda a, b: a + 3,
    ),
    "an unpacked struct": (
        """typedef struct { logic [2:0] p; logic [4:0] q; } pair; pair s, t;
        always_comb begin s = '{q: a, p: 5}; t = s; t.p += b; y = {t.p, t.q}; end""",
        lambda a, b: (5 + b) % 8 * 32 + a,
    ),
    "a union": (
        """union packed { logic [7:0] whole; logic [1:0][3:0] halves; } u;
        always_comb begin u.whole = 0; u.halves[b[0]] = a; y = u.whole; end""",
        lambda a, b: a << 4 * (b % 2),
    ),
    "patterns by index": (
        """logic [3:0] up [0:3], down [3:0]; logic [0:1][1:0] flat;
        assign up = '{0: a, default: 2}, down = '{0: a, default: 2}, flat = '{0: a[1:0], 1: 0};
        assign y = {up[b[1:0]], down[b[3:2]] ^ flat};""",
        lambda a, b: 16 * (2 if b % 4 else a) + ((2 if b // 4 else a) ^ a % 4 * 4),
    ),
    "a table as a parameter": (
        "localparam int T [1:3] = '{7, 11, 13}; assign y = a inside {[1:3]} ? T[a] : 0;",
        lambda a, b: {1: 7, 2: 11, 3: 13}.get(a, 0),
    ),
    "early exits": (
        """function automatic int first(logic [3:0] v, skipped);
          foreach (v[i]) begin if (skipped[i]) continue; if (v[i]) return i; end
          return 9;
        endfunction
        always_comb begin int n; n = 0; do begin if (b[n]) break; n++; end while (n < 4);
          y = first(a, b) * 16 + n; end""",
        lambda a, b: (
            16 * ((a & ~b).bit_length() - 1 if a & ~b else 9)
            + ((b & -b).bit_length() - 1 if b else 4)
        ),
    ),
    "recursion": (
        """function automatic int ones(logic [3:0] v, int n);
          return n == 0 ? 0 : v[n - 1] + ones(v, n - 1); endfunction
        assign y = {4'(ones(a, 4)), 3'($countones(b)), $onehot(b)};""",
        lambda a, b: 16 * a.bit_count() + 2 * b.bit_count() + (b.bit_count() == 1),
    ),
    "streams and wildcards": (
        """logic [3:0] r; assign r = {<<{a}};
        always_comb case (b) inside [0:2], 4'b11??: y = r; default: y = a ==? 4'b1x0x; endcase""",
        lambda a, b: int(f"{a:04b}"[::-1], 2) if b < 3 or b > 11 else a & 10 == 8,
    ),
    "promises of a full case": (
        """always_comb begin unique case (1'b1) a[0]: y[3:0] = b; !a[0] && a[1]: y[3:0] = b; endcase
          case (a[1:0]) // synopsys full_case
            0: y[7:4] = 1; 1: y[7:4] = 1; endcase end""",
        lambda a, b: 16 + b,
    ),
    "real numbers in a table": (
        """reg [7:0] t [0:15]; initial for (int i = 0; i < 16; i++) t[i] = $rtoi($sqrt(i) * 10);
        assign y = t[a];""",
        lambda a, b: int(a**0.5 * 10),
    ),
    "two dimensions": (
        """reg [7:0] t [1:3][4:0];
        initial foreach (t[i, j]) t[i][j] = 16 * i + j;
        assign y = t[a][b];""",
        lambda a, b: 16 * a + b if 1 <= a <= 3 and b <= 4 else 0,
    ),
    "a test for z": (
        """wire t = a[0] ? b[0] : 1'bz; wire p; pullup(p); bufif0(p, b[0], a[0]);
        assign y = {t === 1'bz, p};""",
        lambda a, b: 1 if a % 2 else 2 + b % 2,
    ),
    "what is not for synthesis": (
        """// synopsys translate_off
        initial forever #1 $display(a);
        // synopsys translate_on
        `ifndef SYNTHESIS
        not Verilog at all
        `endif
        assert property (@(posedge a[0]) b > 0);
        assign #2 y = a;""",
        lambda a, b: a,
    ),
    "text as a parameter": (
        """localparam string MODE = "sub";
        always_comb case (MODE) "add": y = a + b; "sub": y = MODE == "sub" ? a - b : 0; endcase""",
        lambda a, b: (a - b) % 256,
    ),
    "faults that no output reads": (
        "wire open; reg held; always @* if (a[0]) held = open; assign y = b;",
        lambda a, b: b,
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_computes_what_the_standard_says(read, name):
    text, model = FORMS[name]
    rows = LogicBench(read("m.sv", f"{HEADER} {text} endmodule", top="m")).truth_table()
    assert len(rows) == 256
    assert [row["y"] for row in rows] == [model(row["a"], row["b"]) for row in rows]


def test_an_array_that_is_a_port_is_no_memory(read, trace):
    text = """module m(input clk, input var bit [1:0] d [2], input a, output bit [1:0] q [2]);
        always_ff @(posedge clk) q[a] <= d[a]; endmodule"""
    rows = [{"d": 0b0110, "a": 0}, {"a": 1}, {}]
    assert [row["q"] for row in trace(read("m.sv", text), rows)] == [0, 0b0100, 0b0110]


def test_what_the_usual_tools_forgive_is_read(read):
    text = """`default_nettype none
        module m(input a, output y, ); assign y = later; wire later = !a; endmodule"""
    assert [row["y"] for row in LogicBench(read("m.v", text)).truth_table()] == [1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reg [31:0] r [0:1 << 27]; assign y = r[a];", "1,048,576"),
        ("assign y = ^{2000000{a}};", "65,536"),
        ("wire [999:0] w = {250{a}}; assign y = w / {w, b};", "500,000"),
        ("always @* while (a != b) y = a;", "1,024"),
        ("always @* begin y = 0; forever y++; end", "run more than"),
        ("for (genvar i = 0; i < 9999; i++) for (genvar j = 0; j < 9999; j++) wire w;", "declara"),
        ("m again(a, b, y);", "200 deep"),
        (f"assign y = a{' ^ b' * 20_000};", "10,000"),
        (
            "function f(input v); reg t; begin f = t; t = v; end endfunction assign y = f(a);",
            "next",
        ),
        ("always @(posedge a[0]) begin y <= 0; @(posedge a[0]) y <= 1; end", "wait for an event"),
        ("always @(posedge a[0] or b) y <= b;", "edges and levels"),
        ("reg r = a[0]; always @(posedge b[0]) r <= 0; assign y = r;", "not a constant"),
        ("real r; always @* begin r = a; y = r; end", "`real`"),
        ("always @* y = a[0:3];", "reversed"),
        ("always @* begin y <= a; if (b[0]) y <= y; end", "loop"),
        ("assign y = $random;", "`$random`"),
        ("wire w; assign (weak1, weak0) w = a[0]; assign y = w;", "drive strength"),
        ("wire w; always @* w = a[0];", "`w` is a wire"),
        ("wire c; always @(posedge c) y <= a;", "nothing drives"),
        ("always @* begin int i; i = 0; y = a; y[i++] ^= 1; end", "also changes"),
    ],
    ids=lambda value: value[:20],
)
def test_limits_and_refusals_name_their_line(monkeypatch, refusal, text, cause):
    monkeypatch.setattr("lifecircuit.frontend.verilog.design.MAX_REPEATS", 5000)
    monkeypatch.setattr("lifecircuit.frontend.verilog.instances.MAX_MEMBERS", 5000)
    error = refusal("m.sv", f"{HEADER}\n{text}\nendmodule")
    assert (cause in error.message + error.hint, error.spans[0].line) == (True, 2), error


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rom.bin", bytes([0x11, 0x22, 0x33, 0x44])),
        ("rom.hex", ":040000001122334452\n:00000001FF\n"),
        ("rom.hex@0xfc00", ":04FC00001122334456\n:00000001FF\n"),
        ("rom.txt", "\ufeff2211 # one\r\n4433\r\n".encode("utf-16-le")),
    ],
)
def test_readmem_takes_every_kind_of_image(write, read, name, content):
    write(name.partition("@")[0], content)
    text = f"""module m(input a, output [15:0] y); reg [15:0] r [1:0];
        initial $readmemh("{name}", r); assign y = r[a]; endmodule"""
    assert [row["y"] for row in LogicBench(read("m.v", text)).truth_table()] == [0x2211, 0x4433]


def test_words_stay_whole_and_idle_state_goes(read):
    netlist = read(
        "m.sv",
        """module m(input clk, input [7:0] a, b, output [7:0] y, output logic [15:0] wide = 0);
             int count = 0, unread = 0; logic never = 0;
             always_ff @(posedge clk) begin
               count <= count + a; unread <= unread + 1; never <= never & a[0]; wide <= a;
             end
             assign y = count * b + never;
           endmodule""",
    )
    assert {register.name for register in netlist.registers} == {"count[7:0]", "wide[7:0]"}
    assert {Sum, Product} <= set(map(type, netlist.operations))


def test_an_include_that_is_no_file_is_refused(refusal, tmp_path):
    assert "not a file" in refusal("m.v", f'`include "{tmp_path.as_posix()}"').message


def test_a_package_may_come_in_a_file_of_its_own(write):
    package = write("p.sv", "package p; typedef enum logic [1:0] {A, B, C} t; endpackage")
    top = write("m.v", "module m(output bit); user u(bit); endmodule")
    user = write(
        "user.sv", "module user import p::*; (output logic y); assign y = C > B; endmodule"
    )
    assert LogicBench(load_design([package, top, user]).netlist).get("bit") == 1


def test_the_command_ends_without_a_word_from_slang(write, tmp_path):
    source = write("m.sv", f"{HEADER} assign y = a; endmodule")
    command = [sys.executable, "-m", "lifecircuit", "export", source, "-o", tmp_path / "m.blif"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
