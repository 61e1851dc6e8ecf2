"""Random Verilog, read by lifecircuit and run by Icarus Verilog, which must agree on every bit.

    python benchmarks/random_verilog.py --designs 2000
    python benchmarks/random_verilog.py --show 17

Only outputs may be x, and those bits are not compared: an x that steers an `if` has no one meaning.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.frontend.load import load_design
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.testbench.bench import LogicBench

CYCLES = 30
RESETS = {"reset": 1, "reset_n": 0}  # and the level at which each is on
BINARY = "+ - * & | ^ ~^ < <= > >= == != === !== && || << >> >>> <<<".split()  # noqa: SIM905
UNARY = "~ - ! & | ^ ~& ~| ~^".split()  # noqa: SIM905
PART = """
module part #(parameter W = 2, parameter signed [3:0] K = 1) (
    input clk, input signed [W-1:0] a, input [2:0] b, output signed [W:0] y);
  reg [W-1:0] held = K;
  always @(posedge clk) if (b[0]) held <= a + K;
  assign y = b[1] ? $signed(held) : a >>> b[2];
endmodule
module driver #(parameter W = 1) (input on, input [W-1:0] a, inout [W-1:0] y);
  assign y = on ? a : {W{1'bz}};
endmodule
"""


@dataclass(frozen=True)
class Signal:
    name: str
    left: int
    right: int
    signed: bool

    @property
    def width(self) -> int:
        return abs(self.left - self.right) + 1

    def __str__(self) -> str:
        return f"{'signed ' * self.signed}[{self.left}:{self.right}] {self.name}"


class Design:
    """`text` is the Verilog, and `images` are the files that it reads."""

    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.images: dict[str, str] = {}
        self.lines: list[str] = []
        self.inputs = [self.signal(f"i{n}") for n in range(4)]
        self.known = list(self.inputs)
        registers = [self.signal(f"r{n}") for n in range(rng.randrange(2))]
        self.lines += [f"reg {r} = {self.literal()};" for r in registers]
        self.known += registers
        kinds = [self.wire, self.wire, self.block, self.function, self.bus, self.instance]
        kinds += [self.struct, self.packed, self.wire_array, self.search, self.wired]
        self.has_memory = seed % 5 < 2
        for number in range(rng.randint(2, 3)):
            signal = self.signal(f"w{number}")
            (self.memory if self.has_memory and number == 1 else rng.choice(kinds))(signal)
            self.known.append(signal)
        for register in registers:
            self.register(register)
        self.outputs = [self.signal("wide", 12), self.signal("risky")]
        self.lines += [f"assign wide = {self.value(2)};", f"assign risky = {self.risky()};"]
        for signal in self.known[len(self.inputs) :]:
            self.outputs.append(Signal(f"o_{signal.name}", signal.width - 1, 0, False))
            self.lines.append(f"assign o_{signal.name} = {signal.name};")
        ports = [f"input {name}" for name in ("clk", *RESETS, *self.inputs)]
        ports += [f"output {signal}" for signal in self.outputs]
        body = "\n  ".join(self.lines)
        self.text = f"module top({', '.join(ports)});\n  {body}\nendmodule{PART}"

    def signal(self, name: str, width: int = 0) -> Signal:
        rng = self.rng
        low = rng.choice([0, 0, 0, 1, 3, -2])
        ends = [low + (width or rng.randint(1, 7)) - 1, low]
        left, right = ends[:: rng.choice([1, 1, 1, -1])]
        return Signal(name, left, right, rng.random() < 0.4)

    def literal(self) -> str:
        rng, width = self.rng, self.rng.randint(1, 6)
        sized = f"{width}'{rng.choice(['d', 'sd'])}{rng.getrandbits(width)}"
        return sized if rng.random() < 0.85 else str(rng.randrange(9))

    def slice(self, signal: Signal) -> str:
        span = sorted((signal.left, signal.right))
        ends = sorted((self.rng.randint(*span) for _ in "lr"), reverse=signal.left > signal.right)
        return f"{signal.name}[{ends[0]}:{ends[1]}]"

    def sized(self, width: int, depth: int = 1) -> str:
        """A named value of an exact width."""
        name = f"t{len(self.lines)}_{self.rng.getrandbits(24)}"
        self.lines.append(f"wire [{width - 1}:0] {name} = {self.value(depth)};")
        return name

    def value(self, depth: int, unsized: bool = True) -> str:
        """An expression that is never x. In braces, none of its numbers may be `unsized`."""
        rng = self.rng
        signal = rng.choice(self.known)
        if depth == 0 or rng.random() < 0.1:
            number = self.literal()
            number = number if unsized or "'" in number else f"4'sd{number}"
            # Without the braces, Icarus keeps the sign of a whole signal's slice in a shift count.
            return rng.choice([signal.name] * 4 + [f"{{{self.slice(signal)}}}", number])
        kind = rng.randrange(16)
        a, b, c = (self.value(depth - 1, unsized and kind not in (9, 10, 13)) for _ in "abc")
        small = self.slice(rng.choice(self.known))
        exponent = rng.choice(["2'd2", "2'd3", "1'd0", f"({small} & 2'd3)"])
        pattern = "".join(rng.choices("01xz", k=signal.width - 1)) + "x"
        return {
            7: f"({rng.choice(UNARY)}{a})" if a[0] == "(" or a[0].isalnum() else f"(~({a}))",
            8: f"({a} ? {b} : {c})",
            9: f"{{{a}, {b}}}",
            10: f"{{2{{{a}}}}}",
            11: f"{rng.choice(['$signed', '$unsigned'])}({a})",
            12: f"({signal.name} ** {exponent})",
            13: f"({signal.name} {rng.choice('/%')} $signed({{{small}, 1'b1}}))",
            14: f"({signal.name} {rng.choice(['===', '!=='])} {signal.width}'b{pattern})",
        }.get(kind, f"({a} {rng.choice(BINARY)} {b})")

    def risky(self) -> str:
        """An expression that is x for some inputs."""
        rng = self.rng
        a, b = rng.choice(self.known).name, rng.choice(self.known).name
        return rng.choice(
            [
                f"{a}[{b}]",
                f"{a}[{b} {rng.choice('+-')}: {rng.randint(1, 3)}]",
                f"{a} {rng.choice('/%')} {b}",
                # Icarus takes an unsigned base of all ones for -1 if the exponent is signed.
                f"$signed({a}) ** {b}",
                f"{a} ** {{{b}}}",
                f"{b} ? {a} : 'bx",
            ]
        )

    def statement(self, target: Signal, assign: str, depth: int) -> str:
        rng, kind = self.rng, self.rng.randrange(7) if depth else 0
        if kind < 2:
            index = self.rng.choice(self.inputs).name
            moving = f"{target.name}[{index}{rng.choice(['', '', ' +: 2', ' -: 3'])}]"
            left = rng.choice([target.name] * 3 + [self.slice(target), moving])
            return f"{left} {assign} {self.value(rng.randint(1, 2))};"
        a, b, c = (self.statement(target, assign, depth - 1) for _ in "abc")
        if kind < 4:
            return f"if ({self.value(1)}) begin {a} end" + f" else begin {b} end" * (kind == 3)
        if kind == 4:
            return f"begin {a} {b} end"
        form, subject = rng.choice(["case", "casez", "casex"]), rng.choice(self.known)
        digits = "0011" * 2 + rng.choice(["", "?", "x", "z"])
        one, two, three = (
            f"{subject.width}'b{''.join(rng.choices(digits, k=subject.width))}" for _ in "123"
        )
        default = f"default: {c}" * rng.randrange(2)
        return f"{form} ({subject.name}) {one}: {a} {two}, {three}: {b} {default} endcase"

    def wire(self, signal: Signal) -> None:
        self.lines.append(f"wire {signal} = {self.value(self.rng.randint(2, 3))};")

    def block(self, signal: Signal) -> None:
        name, low = signal.name, min(signal.left, signal.right)
        loop = (
            f" for (k_{name} = {low}; k_{name} < {low + signal.width}; k_{name} = k_{name} + 1) "
            f"if (({self.value(1)} >> k_{name}) & 1) {name}[k_{name}] = ^{name};"
        )
        steps = self.statement(signal, "=", self.rng.choice([1, 1, 2])) + loop * self.rng.randrange(
            2
        )
        self.lines.append(f"reg {signal}; integer k_{name};")
        self.lines.append(f"always @* begin {name} = i0 ^ {self.value(1)}; {steps} end")

    def function(self, signal: Signal) -> None:
        outside, result = self.known, self.signal(f"f_{signal.name}")
        self.known = [self.signal("p"), self.signal("q")]
        self.lines.append(
            f"function {result}(input {self.known[0]}, input {self.known[1]}); "
            f"{result.name} = {self.value(2)}; endfunction"
        )
        self.known = outside
        self.lines.append(f"wire {signal} = {result.name}({self.value(1)}, {self.value(1)});")

    def instance(self, signal: Signal) -> None:
        parameters = f"{self.rng.randint(1, 5)}, {self.rng.randint(-8, 7)}"
        pins = f"clk, {self.rng.choice(self.known).name}, {self.sized(3)}, {signal.name}"
        self.lines.append(f"wire {signal}; part #({parameters}) u_{signal.name}({pins});")

    def bus(self, signal: Signal) -> None:
        name, width, select = signal.name, signal.width, self.sized(2)
        self.lines.append(f"wire {signal};")
        for number, test in enumerate(("== 0", "== 1", "> 1")):
            on, value = f"{select} {test}", self.sized(width)
            self.lines.append(
                self.rng.choice(
                    [
                        f"assign {name} = {on} ? {value} : {width}'bz;",
                        f"assign {name} = !({on}) ? 'bz : {value};",
                        f"driver #({width}) d{number}_{name}({on}, {value}, {name});",
                    ]
                )
            )

    def wired(self, signal: Signal) -> None:
        kind, width = self.rng.choice(["wand", "wor", "tri0", "tri1"]), signal.width
        self.lines.append(f"{kind} {signal};")
        select = self.sized(2)
        tests = ["== 1", "== 2"] if "tri" in kind else ["!= 1", "!= 2", "> 1"]
        for test in tests:
            value = self.sized(width)
            self.lines.append(f"assign {signal.name} = {select} {test} ? {value} : 'bz;")

    def struct(self, signal: Signal) -> None:
        """Icarus reads few forms of a member, so it is given the same bits as plain vectors."""
        rng, name = self.rng, f"s_{signal.name}"
        members = [self.signal(f"m{n}") for n in range(rng.randint(2, 3))]
        plain = [replace(member, name=f"{name}_{member.name}") for member in members]
        fields = " ".join(f"logic {member};" for member in members)
        whole, outside = self.sized(sum(member.width for member in members)), self.known
        self.known = [*plain, *self.inputs]
        parts = f"{{{', '.join(member.name for member in plain)}}}"
        steps = " ".join(self.statement(rng.choice(plain), "=", 1) for _ in "12")
        text = f"""always @* begin {parts} = {whole} ^ i0; {steps} end
  wire {signal} = {self.value(2)} ^ {parts};"""
        self.known = outside
        self.lines += [
            "`ifdef __ICARUS__",
            *(f"reg {member};" for member in plain),
            text,
            "`else",
            f"struct packed {{ {fields} }} {name};",
            text.replace(parts, name).replace(f"{name}_m", f"{name}.m"),
            "`endif",
        ]

    def packed(self, signal: Signal) -> None:
        """A packed array, which Icarus is given as one vector."""
        name, rows, size = f"p_{signal.name}", self.signal("", 4), self.rng.randint(2, 4)
        whole, value = self.sized(4 * size), self.sized(size)
        written, read = self.sized(2), self.sized(2)
        low, flip = min(rows.left, rows.right), "~" * (rows.left < rows.right)
        forms = [
            (f"[{4 * size - 1}:0]", f"[{{{flip}{{}}}} * {size} +: {size}]".replace("{}", "@")),
            (f"[{rows.left}:{rows.right}][{size}:1]", f"[$signed({{1'b0, @}}) + {low}]"),
        ]
        for directive, (shape, pick) in zip(("`ifdef __ICARUS__", "`else"), forms, strict=True):
            self.lines += [
                directive,
                f"reg {shape} {name};",
                f"always @* begin {name} = {whole} ^ i0;",
                f"  {name}{pick.replace('@', written)} = {value}; end",
                f"wire {signal} = {name}{pick.replace('@', read)};",
            ]
        self.lines.append("`endif")

    def wire_array(self, signal: Signal) -> None:
        name, words = f"a_{signal.name}", self.signal("", 4)
        low = min(words.left, words.right)
        self.lines += [
            f"wire {self.signal(name)} [{words.left}:{words.right}];",
            f"assign {name}[{low}] = {self.value(1)};",
            f"for (genvar g = {low + 1}; g < {low + 4}; g = g + 1) begin : b_{name}",
            f"  assign {name}[g] = {name}[g - 1] {self.rng.choice(BINARY)} {self.value(1)};",
            "end",
        ]
        self.lines.append(f"wire {signal} = {name}[$signed({{1'b0, {self.sized(2)}}}) + {low}];")

    def search(self, signal: Signal) -> None:
        """A task with a loop that ends early, or whose bound is a signal."""
        name, subject, bound = signal.name, self.sized(6), self.sized(3)
        loop = self.rng.choice(
            [
                "for (k = 0; k < 6; k = k + 1) begin if (v[k]) disable b; n = n + k; end",
                "for (k = 0; k < m; k = k + 1) n = n * 3 + v;",
                "repeat (^m === 1'bx ? 0 : m) begin k = k + 1; if (v[k % 6]) n = n + k; end",
                "for (k = 0; k < 6; k = k + 1) begin : c if (v[k]) disable c; n = n + k; end",
            ]
        )
        self.lines += [
            f"task t_{name}(input [5:0] v, input [2:0] m, output [7:0] n); integer k;",
            f"  begin n = 1; k = 0; begin : b {loop} end n = n ^ k; end",
            "endtask",
            f"reg {signal}; always @* t_{name}({subject} ^ i0, {bound}, {name});",
        ]

    def image(self, name: str, word: Signal, low: int, high: int) -> str:
        """A call that reads a new image, which may have comments, addresses and a range."""
        rng, form = self.rng, self.rng.choice("hb")
        addresses, ends = list(range(low, high + 1)), f", {low}"
        if rng.random() < 0.4:
            first, last = rng.randint(low, high), rng.randint(low, high)
            way = 1 if first <= last else -1
            addresses, ends = list(range(first, last + way, way)), f", {first}, {last}"
        remarks = [" ", "\n", "\n", "// one\n", "\n//****\n", "/* 1 */", "\r\n"]
        digits = "x" if form == "h" else "b"
        items = [f"{rng.getrandbits(word.width):{digits}}{rng.choice(remarks)}" for _ in addresses]
        cut = rng.randint(1, len(items))
        if low >= 0 and cut < len(items) and rng.random() < 0.5:
            items = [f"@{addresses[cut]:x} ", *items[cut:], f"@{addresses[0]:x} ", *items[:cut]]
        else:
            items = items[:cut]
        self.images[f"{name}.mem"] = "".join(items) + "\n"
        return f'$readmem{form}("{name}.mem", {name}{ends});'

    def memory(self, signal: Signal) -> None:
        rng, name = self.rng, f"m_{signal.name}"
        low, size, word = rng.choice([0, 0, 2, 8, -2]), rng.randint(4, 7), self.signal(name)
        ends = [low, low + size - 1][:: rng.choice([1, 1, -1])]
        each = f"for (k_{name} = {low}; k_{name} < {low + size}; k_{name} = k_{name} + 1)"
        self.lines += [
            f"reg {word} [{ends[0]}:{ends[1]}];",
            f"integer k_{name};",
            f"initial begin {each} {name}[k_{name}] = k_{name} * 5 + 1;",
            f"  {self.image(name, word, low, low + size - 1)}" * rng.randrange(2),
            f"  {name}[{low + 1}] = {self.literal()};" * rng.randrange(2),
            "end",
        ]
        inside = [f"$signed({{1'b0, {self.sized(2)}}}) + {low}" for _ in "12"]
        # Icarus wraps an unsigned address round to the words below 0.
        anywhere = [self.sized(4), rng.choice(self.inputs).name]
        addresses = [
            *inside,
            str(low + 2),
            *(anywhere if low >= 0 else [f"$signed({anywhere[0]})"]),
        ]
        assign, writes = rng.choice(["<=", "<=", "="]), []
        for _ in range(rng.randrange(4)):
            # Icarus aborts on a write past the end of a word.
            span, way = rng.randint(1, word.width), rng.choice("+-")
            base = min(word.left, word.right) + (span - 1) * (way == "-")
            index = f"$signed({{1'b0, {self.sized(3)}}}) % {word.width - span + 1} + {base}"
            moving = f"[{index} {way}: {span}]" if span > 1 else f"[{index}]"
            lane = rng.choice(["", "", self.slice(replace(word, name="")), moving])
            target = f"{name}[{rng.choice(addresses)}]{lane}"
            value = rng.choice([self.value(1), f"{name}[{inside[0]}] + {self.value(1)}"])
            writes.append(f"if ({self.value(1)}) {target} {assign} {value};")
        body = rng.choice([" ", " else "]).join(writes) + f" l_{name} <= {name}[{inside[0]}];"
        events = rng.choice(["", "", "", "", " or posedge reset"])
        if events or rng.random() < 0.15:
            body = f"if (reset) {each} {name}[k_{name}] {assign} k_{name}; else begin {body} end"
        self.lines.append(f"reg {replace(word, name=f'l_{name}')} = 0;")
        # What `=` writes reaches other blocks at the same edge in no fixed order.
        shown = f"{name}[{inside[1]}] ^ l_{name}" if assign == "<=" else f"l_{name}"
        self.lines.append(f"always @(posedge clk{events}) begin {body} end")
        self.lines.append(f"wire {signal} = {shown};")

    def register(self, signal: Signal) -> None:
        rng = self.rng
        resets = rng.sample(list(RESETS), rng.choice([0, 0, 1, 1, 2]))
        events = ["posedge clk", *(f"{'pos' if RESETS[r] else 'neg'}edge {r}" for r in resets)]
        rng.shuffle(events)
        # Were the first of two resets partial, the order in which they came on would matter.
        branches = [
            f"if ({'!' * (not RESETS[reset])}{reset}) "
            f"{self.slice(signal) if reset == resets[-1] and rng.random() < 0.4 else signal.name} "
            f"<= {self.literal()};"
            for reset in resets
        ]
        if not resets or rng.random() < 0.9:
            branches.append(f"begin {self.statement(signal, '<=', rng.choice([1, 1, 2]))} end")
        self.lines.append(f"always @({' or '.join(events)}) {' else '.join(branches)}")

    def vectors(self) -> list[dict[str, int]]:
        rng = random.Random(self.text)
        return [
            {name: on if rng.random() < 0.15 else 1 - on for name, on in RESETS.items()}
            | {signal.name: rng.getrandbits(signal.width) for signal in self.inputs}
            for _ in range(CYCLES)
        ]


def run_icarus(design: Design, folder: Path) -> list[list[str]]:
    """The bits of every output in each cycle, before its clock edge."""
    idle = " ".join(f"{name} = {1 - on};" for name, on in RESETS.items())
    names = [signal.name for signal in design.outputs]
    lines = ["module bench; reg clk = 0, reset = 0, reset_n = 1;"]
    lines += [f"reg {signal};" for signal in design.inputs]
    lines += [f"wire {signal};" for signal in design.outputs]
    pins = ["clk", *RESETS, *(signal.name for signal in design.inputs), *names]
    lines.append(f"top design_({', '.join(pins)}); initial begin")
    for row in design.vectors():
        lines.append("#1 " + " ".join(f"{name} = {value};" for name, value in row.items()))
        lines.append(f'#1 $display("={" %b" * len(names)}", {", ".join(names)});')
        lines.append(f"clk = 1; #1 clk = 0; {idle}")
    (folder / "bench.v").write_text("\n".join([*lines, "end endmodule"]))
    # Icarus widens expressions with unsized numbers unless it is told to follow the standard.
    build = [
        "iverilog",
        "-g2012",
        "-gstrict-expr-width",
        "-s",
        "bench",
        "-o",
        "run",
        "bench.v",
        "top.v",
    ]
    for command in (build, ["vvp", "-n", "run"]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=5)
        if done.returncode:
            raise RuntimeError(done.stderr)
    return [line.split()[1:] for line in done.stdout.splitlines() if line.startswith("=")]


def compare(design: Design, netlist: Netlist, expected: list[list[str]]) -> str | None:
    bench = LogicBench(netlist)
    for cycle, (row, wanted) in enumerate(zip(design.vectors(), expected, strict=True)):
        bench.set(**row)
        for signal, bits in zip(design.outputs, wanted, strict=True):
            got = f"{bench.bits(signal.name):0{signal.width}b}"
            may_be_x = "x" if signal.name == "risky" else ""
            if any(want not in have + may_be_x for have, want in zip(got, bits, strict=True)):
                return f"{signal.name} is {got}, not {bits}, in cycle {cycle} for {row}"
        bench.tick()
    return None


def prepare(seed: int, folder: Path) -> tuple[Design, Netlist, list[list[str]]]:
    design = Design(seed)
    for name, text in {"top.v": design.text, **design.images}.items():
        (folder / name).write_text(text)
    with warnings.catch_warnings(action="ignore", category=LifeCircuitWarning):
        netlist = load_design(folder / "top.v", top="top").netlist
    return design, netlist, run_icarus(design, folder)


def disagreement(seed: int) -> str | None:
    with TemporaryDirectory() as folder:
        try:
            return compare(*prepare(seed, Path(folder)))
        except (LifeCircuitError, RuntimeError, subprocess.TimeoutExpired) as error:
            return str(error)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--designs", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first design")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one design")
    options = parser.parse_args()
    if options.show is not None:
        print(Design(options.show).text)
        return 0
    wrong, seeds = 0, range(options.first, options.first + options.designs)
    for seed in seeds:
        if found := disagreement(seed):
            wrong += 1
            print(f"design {seed}: {found}", flush=True)
        if seed % 100 == 99:
            print(f"up to design {seed}", file=sys.stderr)
    memories = sum(Design(seed).has_memory for seed in seeds)
    print(f"{len(seeds):,} designs, {memories:,} with memories, {wrong:,} disagreements")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
