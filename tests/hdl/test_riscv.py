"""examples/riscv against a model of RV32I, on the logic."""

import random
import shutil
import subprocess

import pytest

from lifecircuit.frontend.load import load_design
from lifecircuit.testbench.bench import LogicBench

WORDS, DATA, MASK = 256, 0x380, 0xFFFFFFFF
EXECUTE = 1
needs_gcc = pytest.mark.skipif(not shutil.which("riscv64-unknown-elf-gcc"), reason="needs its gcc")


@pytest.fixture(scope="module")
def computer(checkout):
    def load(**defines):
        design = load_design(checkout / "examples/riscv/riscv.hdl", defines=defines)
        return LogicBench(design.netlist)

    return load


@pytest.fixture
def build(checkout, tmp_path):
    def make(name, source, *settings):
        skipped = shutil.ignore_patterns("*.elf")
        folder = shutil.copytree(checkout / "examples/riscv", tmp_path / "riscv", ignore=skipped)
        if source:
            (folder / f"{name}.c").write_text(source)
        command = ["make", f"{name}.elf", *settings]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return str(folder / f"{name}.elf")

    return make


def run(bench, most):
    while not bench.get("halted"):
        assert bench.cycle < most
        bench.tick()
    return bench.get("result")


def signed(bits, width=32):
    return bits - (bits >> width - 1 << width)


def compute(function, alternative, a, b):
    shifted = (signed(a) if alternative else a) >> b % 32
    added = a - b if alternative else a + b
    return [added, a << b % 32, signed(a) < signed(b), a < b, a ^ b, shifted, a | b, a & b][
        function
    ]


def random_instruction(rng, pc, x, ram):
    """Its word, the value for `rd` if any, and the next address. Jumps go a little forwards."""
    rd, r1, r2, function = (rng.randrange(8) for _ in range(4))
    a, b, number, hop = x[r1], x[r2], rng.getrandbits(12), 4 * rng.randint(1, 3)
    size = rng.randrange(3)
    place = DATA + rng.randrange(13)
    kind = rng.choice(3 * ["op", "imm"] + 2 * ["branch", "load", "store"] + ["u", "jal", "jalr"])
    alternative = function in (0, 5) and rng.getrandbits(1)
    if kind == "op":
        word = alternative << 30 | r2 << 20 | r1 << 15 | function << 12 | 0x33
        return word, rd, compute(function, alternative, a, b), 4
    if kind == "imm":
        number = number % 32 | alternative << 10 if function in (1, 5) else number
        value = compute(function, alternative and function, a, signed(number, 12) & MASK)
        return number << 20 | r1 << 15 | function << 12 | 0x13, rd, value, 4
    if kind == "branch":
        function = rng.choice([0, 1, 4, 5, 6, 7])
        taken = [a == b, None, signed(a) < signed(b), a < b][function >> 1] != function % 2
        return r2 << 20 | r1 << 15 | function << 12 | hop << 7 | 0x63, 0, 0, hop if taken else 4
    if kind == "load":
        zeros = size < 2 and rng.getrandbits(1)
        value = int.from_bytes(ram[place : place + 2**size], "little", signed=not zeros)
        return place << 20 | zeros << 14 | size << 12 | 0x03, rd, value, 4
    if kind == "store":
        ram[place : place + 2**size] = b.to_bytes(4, "little")[: 2**size]
        return place >> 5 << 25 | r2 << 20 | size << 12 | place % 32 << 7 | 0x23, 0, 0, 4
    if kind == "u":
        upper, absolute = rng.getrandbits(20) << 12, rng.getrandbits(1)
        return upper | absolute << 5 | 0x17, rd, upper + pc * (not absolute), 4
    return hop << 20 | 0x6F if kind == "jal" else pc + hop + 1 << 20 | 0x67, rd, pc + 4, hop


@pytest.mark.parametrize("seed", range(3))
def test_random_programs(computer, seed):
    rng, bench = random.Random(seed), computer(WORDS=WORDS)
    x, ram, pc = [0, *(rng.getrandbits(32) for _ in range(7))], bytearray(4 * WORDS), 0
    for register, value in enumerate(x):
        bench.set_state(f"x[{register}]", value)
    history = []
    while pc < DATA - 16:
        word, rd, value, step = random_instruction(rng, pc, x, ram)
        bench.set_state(f"ram[{pc // 4}]", word | rd << 7)
        x[rd] = value & MASK if rd else 0
        pc += step
        history.append((pc // 4, list(x)))
    bench.tick()
    for state in history:
        start = bench.cycle
        bench.tick()
        for _ in range(3):
            bench.tick(bench.get("phase") != EXECUTE)
        assert (bench.get("pc"), [bench.get(f"x[{r}]") for r in range(8)]) == state, start
    stored = [bench.get(f"ram[{DATA // 4 + i}]").to_bytes(4, "little") for i in range(4)]
    assert b"".join(stored) == ram[DATA : DATA + 16]


@pytest.mark.parametrize(("name", "result"), [("square", 9), ("fibonacci", 55)])
def test_the_images_run(computer, name, result):
    assert run(computer(PROGRAM=f"{name}.hex"), 200) == result


@pytest.mark.parametrize(("jump", "target"), [(0x5540506F, 0x5554), (0x2A90A06F, 0xAAA8)])
def test_a_jump_reaches_all_of_a_large_memory(computer, jump, target):
    bench = computer(WORDS=16384)
    bench.set_state("ram[0]", jump)
    bench.tick(2)
    assert 4 * bench.get("place") == target


def test_memory_has_one_port_of_each_kind_at_one_address(computer):
    ram = next(memory for memory in computer().netlist.memories if memory.name == "ram")
    ((read,), (write,)) = ram.reads, ram.writes
    assert (read.address, len(ram.start)) == (write.address, 1024)


ARRAYS = """
void *memmove(void *, const void *, unsigned);
int memcmp(const void *, const void *, unsigned);
struct row { char text[70]; } first = {"abcd"};
int main(void) {
    volatile int zeros[40] = {0};
    struct row copy = first;
    memmove(copy.text + 1, copy.text, 3);
    memmove(first.text, first.text + 1, 3);
    int same = !memcmp(copy.text, "aabc", 5) + !memcmp(first.text, "bcdd", 5);
    return 10 * same + 2 * (memcmp("ad", "ab", 2) > 0) + zeros[39];
}
"""


@pytest.mark.slow
@needs_gcc
@pytest.mark.parametrize(
    ("name", "result"), [("primes", 25), ("factorial", 479001600), ("arrays", 22)]
)
def test_c_programs(computer, build, name, result):
    assert run(computer(PROGRAM=build(name, ARRAYS * (name == "arrays"))), 10_000) == result


LIBRARY = r"""
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char *name = malloc(20);
    fgets(name, 20, stdin);
    printf("%5d %x %s", (int)strlen(name), 255, name);
    putchar(getchar());
    exit(!malloc(1 << 20) && errno == ENOMEM ? 7 : 1);
}
"""


@pytest.mark.slow
@needs_gcc
def test_the_c_library(computer, build):
    bench = computer(PROGRAM=build("library", LIBRARY, "WORDS=4096"), WORDS=4096)
    bench.send("Cxé\x7f\bonway\r\n!\n")
    bench.tick(30_000)
    assert bench.console == "Cxé\b \b\b \bonway\n    7 ff Conway\n!\n!"
    assert run(bench, 0) == 7


def test_a_load_from_the_console_takes_one_key_or_gives_minus_one(computer):
    bench = computer(WORDS=WORDS)
    loads = [0x0040A003 | rd << 7 for rd in (2, 3, 4)]  # lw rd, 4(x1)
    for address, word in enumerate([0x100000B7, *loads, 0x00308223, 0x73]):  # sb x3, 4(x1)
        bench.set_state(f"ram[{address}]", word)
    bench.send(b"\xffk")
    assert run(bench, 30) == 0
    assert [bench.get(f"x[{r}]") for r in (2, 3, 4)] == [255, ord("k"), MASK]
    assert bench.console == "k"


def test_hello(computer):
    computer(PROGRAM="hello.hex").expect("Hello, world!\n")


def is_inside(across, down):
    c, z = complex(3 * across - 2.2, 1.2 * down), 0
    for _ in range(31):
        z = z * z + c if abs(z) <= 2 else z
    return abs(z) <= 2


@pytest.mark.slow
def test_the_mandelbrot_set_is_where_floating_point_puts_it(computer):
    bench = computer(PROGRAM="mandelbrot.hex")
    bench.tick(10_000_000)
    rows = bench.console.splitlines()
    wrong = sum(
        is_inside(x / 60, (2 * y - 22) / 23) != (mark == "#")
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
    )
    assert (len(rows), run(bench, 0)) == (23, bench.console.count("#"))
    assert wrong < 10


@pytest.mark.slow
def test_the_screen_gets_the_mandelbrot_set(computer):
    bench = computer(PROGRAM="mandelbrot_screen.hex", SCREEN=64)
    start = [bench.get(f"ram[{n}]") for n in range(64)]
    bench.tick(20_000_000)
    rows = [
        bench.get(f"picture[{n}]") | bench.get(f"picture[{n + 1}]") << 32 for n in range(0, 64, 2)
    ]
    wrong = sum(
        is_inside(x / 64, (2 * y - 31) / 32) != row >> x & 1
        for y, row in enumerate(rows)
        for x in range(64)
    )
    assert (run(bench, 0), wrong < 10) == (0, True)
    assert [bench.get(f"ram[{n}]") for n in range(64)] == start


BASIC = [
    ('print 6*7, -7/2; " x"; 1+2*(3+4*(5+6))', "42 -3 x95\n"),
    ("PRINT 3<=3; 2<>2; 1>0; 7%4, -2147483647-1", "1013 -2147483648\n"),
    ("20 for i=1 to n: gosub 100: next i: end", ""),
    ("10 rem squares", ""),
    ('100 if i%2=0 then print "even": return', ""),
    ("110 print i*i: return", ""),
    ("10 let n=3", ""),
    ("run", "1\neven\n9\n"),
    ("20", ""),
    ("run", 'even\n?NESTING 100 if i%2=0 then print "even": return\n'),
    ("new", ""),
    ("list", ""),
    ("input a: print a+1", "? 41\n42\n"),
    ("print 1/0", "?DIVISION\n"),
    ("goto 7", "?LINE\n"),
    ("hello", "?SYNTAX\n"),
    ("print " + "(" * 60, "?MEMORY\n"),
]


@pytest.mark.slow
def test_basic(computer):
    bench = computer(PROGRAM="basic.hex")
    bench.expect("BASIC\n> ")
    for line, answer in BASIC:
        bench.send(f"{line}\n" + "41\n" * line.startswith("input"))
        assert bench.read_until("\n> ", within=10**6) == f"{line}\n{answer}> "
    # A program that fills the memory stays whole, whatever the stack then does.
    lines = [f"{n} print 1000000000+{n}\n" for n in range(10, 50)]
    bench.send("".join(lines) + "print ((((((((((1\nrun\nlist\n")
    kept = 40 - bench.read_until("((1\n", within=10**7).count("?MEMORY")
    assert 20 < kept < 40
    assert f"10000000{9 + kept}\n" in bench.read_until("> list\n", within=10**7)
    bench.expect("".join(lines[:kept]) + "> ", within=10**6)
