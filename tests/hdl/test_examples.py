"""The examples pass their own tests, and agree with models written in Python."""

import math
import random
from pathlib import Path

import pytest

from examples.assemble import assemble
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import load_design, parse_design
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.testbench.bench import LogicBench

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LIT = ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"]
DIGITS = [sum(1 << "abcdefg".index(segment) for segment in lit) for lit in LIT]


def trace(design, output, cycles):
    simulator, values = Simulator(design.netlist), []
    for _ in range(cycles):
        values.append(simulator.get(output))
        simulator.tick()
    return values


def numbers_shown(name, cycles):
    shown = trace(load_design(EXAMPLES / name), "display", cycles)
    return [10 * DIGITS.index(lamps >> 7) + DIGITS.index(lamps & 127) for lamps in shown]


def using(file, ports, body):
    return parse_design(
        f'import "{file}"; module t() -> ({ports}) {{ {body} }}', include=[EXAMPLES]
    )


def lamps(program, cycles):
    design = using("computer.hdl", "y[8]", f"y = computer#({program})();")
    return trace(design, "y", cycles)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.hdl")), ids=lambda path: path.stem)
def test_own_tests_pass(path, failures):
    design = load_design(path)
    assert design.tests
    assert failures(design) == []


def test_decimal_counter():
    assert numbers_shown("decimal_counter.hdl", 205) == [n % 100 for n in range(205)]


def test_bcd_clock_runs_for_a_day():
    minutes = [int(f"{n // 60 % 24:02}{n % 60:02}", 16) for n in range(1445)]
    assert trace(load_design(EXAMPLES / "bcd_clock.hdl"), "time", 1445) == minutes


@pytest.mark.parametrize("depth", [3, 4])
def test_fifo_is_a_queue(depth):
    bench = LogicBench(load_design(EXAMPLES / "fifo.hdl", defines={"DEPTH": depth}).netlist)
    rng, queue = random.Random(depth), []
    for _ in range(200):
        push, pop, data = rng.getrandbits(1), rng.getrandbits(1), rng.getrandbits(4)
        bench.set(push=push, pop=pop, data=data)
        assert (bench.get("empty"), bench.get("full")) == (not queue, len(queue) == depth)
        assert not queue or bench.get("front") == queue[0]
        queue = queue[pop:] + [data] * (push and len(queue) < depth)
        bench.tick()


def test_signed_alu_is_pythons_arithmetic():
    for row in LogicBench(load_design(EXAMPLES / "signed_alu.hdl").netlist).truth_table():
        a, b = row["a"], row["b"]
        results = [a + b, a - b, a * b, *(divmod(a, b) if b else (-1, a)), a >> 1, max(a, b)]
        exact = results[min(row["op"], 6)]
        assert (row["y"], row["overflow"]) == ((exact + 8) % 16 - 8, not -8 <= exact < 8)


def test_primes():
    primes = [n for n in range(2, 100) if all(n % d for d in range(2, n))]
    shown = numbers_shown("primes.hdl", 300)
    assert shown == sorted(shown)
    assert sorted(set(shown)) == primes


def test_turing_machine():
    table = {"A0": "1RB", "A1": "1RH", "B0": "0RC", "B1": "1RB", "C0": "1LC", "C1": "1LA"}
    tape, head, state = [0] * 16, 6, "A"
    for shown in trace(load_design(EXAMPLES / "turing_machine.hdl"), "display", 20):
        assert shown == sum(cell << i for i, cell in enumerate(tape)) | 1 << 16 + head
        if state != "H":
            write, move, state = table[f"{state}{tape[head]}"]
            tape[head] = int(write)
            head += 1 if move == "R" else -1
    assert (state, sum(tape)) == ("H", 6)


@pytest.mark.parametrize(("width", "height", "seed"), [(6, 6, 0), (6, 6, 1), (7, 4, 2), (3, 5, 3)])
def test_life_follows_the_rule_from_a_soup(width, height, seed):
    start = random.Random(seed).getrandbits(width * height)
    design = using("life.hdl", f"y[{width * height}]", f"y = life#({width}, {height}, {start})();")
    places = [(x, y) for y in range(height) for x in range(width)]
    alive = {place for bit, place in enumerate(places) if start >> bit & 1}
    around = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    for shown in trace(design, "y", 10):
        assert shown == sum(1 << y * width + x for x, y in alive)
        counts = {
            (x, y): sum(((x + dx) % width, (y + dy) % height) in alive for dx, dy in around)
            for x, y in places
        }
        alive = {place for place, n in counts.items() if n == 3 or (n == 2 and place in alive)}


@pytest.mark.parametrize("name", ["fibonacci", "gcd"])
def test_hex_files_match_their_programs(name):
    words = [int(word, 16) for word in (EXAMPLES / f"{name}.hex").read_text().split()]
    assert words == assemble((EXAMPLES / f"{name}.asm").read_text())


@pytest.mark.parametrize(("a", "b"), [(255, 85), (17, 5), (48, 180), (9, 9)])
def test_gcd_of_other_numbers(a, b):
    text = (EXAMPLES / "gcd.asm").read_text().replace("#126", f"#{a}").replace("#84", f"#{b}")
    assert lamps(assemble(text), 120)[-1] == math.gcd(a, b)


@pytest.mark.parametrize("seed", range(8))
def test_computer_runs_random_programs(seed):
    rng = random.Random(seed)
    program, jumps = [], ["jump", "jz", "jc", "jnc"]
    for place in range(32):
        name = rng.choice(2 * ["add", "sub", "store", "out"] + ["load", "and", *jumps])
        operand = rng.choice([str(rng.choice([0, 7, 15])), f"#{rng.randrange(256)}"])
        special = {"out": "", "store": rng.choice(["0", "7", "15"])}
        program.append(
            (name, str((place + 2) % 32) if name[0] == "j" else special.get(name, operand))
        )
    counter = value = carry = out = 0
    ram = [0] * 16
    for shown in lamps(assemble("\n".join(map(" ".join, program))), 150):
        assert shown == out
        (name, operand), counter = program[counter], (counter + 1) % 32
        if name[0] == "j":
            if {"jump": True, "jz": value == 0, "jc": carry, "jnc": not carry}[name]:
                counter = int(operand)
        elif name == "out":
            out = value
        elif name == "store":
            ram[int(operand)] = value
        else:
            b = int(operand[1:]) if operand[0] == "#" else ram[int(operand)]
            result = {"load": b, "add": value + b, "sub": value + 256 - b, "and": value & b}[name]
            carry, value = divmod(result, 256)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("out\nmul 3", r"not an instruction\n  program.asm:2"),
        ("jump nowhere", "unknown name"),
        ("store 16", "out of range"),
        ("a: out\na: out", "defined twice"),
        ("out\n" * 33, "ROM is full"),
        ("; nothing but a comment", "no instructions"),
    ],
)
def test_assembler_mistakes(text, complaint):
    with pytest.raises(LifeCircuitError, match=complaint):
        assemble(text)
