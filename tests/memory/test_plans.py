"""Which form each memory takes, and the netlist that its loops are built from."""

import random
import warnings

import pytest

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.flow import lay_out
from lifecircuit.frontend.load import parse_design
from lifecircuit.memory.plan import plan_memories, split_into_columns, warn_of_fall_backs
from lifecircuit.memory.random import random_memory
from lifecircuit.netlist.gates import ZERO
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.options import Options


def design(declaration, body=""):
    return parse_design(f"""module top(a[10], b[10], x[16], e, f) -> (y[16]) {{
        {declaration}; y = m[a]; {body}
    }}""").netlist


def columns(netlist):
    return split_into_columns(netlist, plan_memories(netlist)).memories


CLOCKED = "reg r; r <= e;"
WRITE = "if (e) m[a] <= x;"


@pytest.mark.parametrize(
    ("declaration", "body", "words"),
    [
        ("mem m[1024][16] = [1]", "", "1,024 x 16 ROM built from logic"),
        ("mem m[1024][16] = [1]", CLOCKED, "ROM stored as gliders in an array of"),
        ("mem m[16][16] = [1]", CLOCKED, "ROM built from logic"),
        ("stored mem m[3][4] = [1]", "", "ROM stored as gliders in 4 loops of 16 slots"),
        ("mem m[4][16]", WRITE, "RAM built from registers"),
        ("stored mem m[4][16]", WRITE, "RAM stored as gliders"),
        ("mem m[600][16]", WRITE, "RAM stored as gliders in an array of"),
        ("mem m[64][16]", WRITE + "if (f) m[b] <= x;", "RAM built from registers"),
        ("mem m[64][16]", WRITE + "else m[b] <= x;", "RAM stored as gliders"),
    ],
)
def test_the_form_suits_the_memory(declaration, body, words):
    (plan,) = plan_memories(design(declaration, body))
    assert words in str(plan)


@pytest.mark.parametrize(
    ("words", "lap", "flat"), [(32, 64, True), (1024, 256, False), (16384, 1024, False)]
)
def test_the_lap_grows_slowly_and_only_small_banks_lie_in_the_core(words, lap, flat):
    source = f"""module top(a[{words.bit_length() - 1}], x[32], e) -> (y[32]) {{
        mem m[{words}][32]; y = m[a]; {WRITE}
    }}"""
    (plan,) = plan_memories(parse_design(source).netlist)
    assert (plan.lap, plan.array.flat) == (lap, flat)


def test_a_costly_fall_back_is_explained():
    twice = WRITE + "if (f) m[b] <= x;"
    with pytest.warns(LifeCircuitWarning, match="2 writes that may happen together"):
        warn_of_fall_backs(plan_memories(design("mem m[64][16]", twice)))
    with pytest.warns(LifeCircuitWarning, match="has no clock"):
        warn_of_fall_backs(plan_memories(design("mem m[1024][16] = [1]")))
    with pytest.raises(LifeCircuitError, match="cannot be stored"):
        warn_of_fall_backs(plan_memories(design("stored mem m[64][16]", twice)))
    with warnings.catch_warnings(action="error"):
        warn_of_fall_backs(plan_memories(design("mem m[2][16]", twice)))


@pytest.mark.parametrize(
    "body",
    [
        "if (e) m[b][15:8] <= x[7:0]; if (f) m[b][7:0] <= x[7:0];",
        "if (e) m[b][15:8] <= 0x0f; if (f) m[b][7:0] <= x[7:0];",
        "if (e) m[b][15:8] <= x[7:0]; else m[x[9:0]][7:0] <= x[7:0];",
    ],
)
def test_a_part_word_write_needs_no_read_port(body):
    found = columns(design("mem m[1024][16]", body))
    assert [len(column.reads) for column in found] == [1] * 16
    assert len({column.writes[0].enable for column in found}) == 2


def test_a_mask_takes_a_copy_for_each_reader_and_counts_towards_the_limit():
    part = "if (e) m[b][7:0] <= x[7:0];"
    (alone,) = plan_memories(design("mem m[1024][16]", part))
    (copied,) = plan_memories(design("mem m[1024][16]", "if (e) m[b][7:0] <= m[x[9:0]][15:8];"))
    assert (alone.array.copies, copied.array.copies) == (1, 2)
    assert f"{2 * copied.banks * copied.array.loops} loops" in str(copied)
    large = """module t(a[14], b[14], x[8]) -> (y[32], z[32]) {
        mem m[16384][32]; m[a][7:0] <= x; y = m[a]; z = m[b];
    }"""
    with pytest.raises(LifeCircuitError, match=r"at most 8,192 .* part of a word"):
        lay_out(parse_design(large).netlist, Options())


@pytest.mark.parametrize(
    ("body", "reads"),
    [
        ("if (e) p[a][7:0] <= x; y = x;", 1),
        ("p[a][x[4:0]] <= e; y = x;", 1),
        ("p[a] <= p[a] | x; y = x;", 1),
        ("p[a][7:0] <= x; y = p[b][7:0];", 2),
    ],
)
def test_a_screen_that_is_written_in_part_reads_a_copy_in_loops(body, reads):
    netlist = parse_design(f"""module t(a[6], b[6], x[8], e) -> (y[8]) {{
        mem p[64][32]; {body} show p as screen(64);
    }}""").netlist
    _, copy = plans = plan_memories(netlist)
    assert len(copy.memory.reads) == reads
    assert not split_into_columns(netlist, plans).registers


def test_a_deep_memory_of_single_bits_has_few_banks():
    source = "module t(a[13], x, e) -> (y) { mem m[8192][1]; if (e) m[a] <= x; y = m[a]; }"
    (plan,) = plan_memories(parse_design(source).netlist)
    assert plan.banks <= 16


def test_bits_that_are_never_written_are_never_enabled():
    found = columns(design("mem m[1024][16]", "if (e) m[b][7:3] <= x[4:0];"))
    written = [bit for bit, column in enumerate(found) if column.writes[0].enable != ZERO]
    assert written == [3, 4, 5, 6, 7]


@pytest.mark.parametrize("seed", range(30))
def test_columns_behave_as_the_memory_does(seed):
    netlist, draw = random_memory(seed, most_words=20), random.Random(seed)
    before, after = (
        Simulator(netlist),
        Simulator(split_into_columns(netlist, plan_memories(netlist))),
    )
    for _ in range(60):
        for name, bus in netlist.inputs.items():
            before.set(name, value := draw.getrandbits(len(bus)))
            after.set(name, value)
        assert list(map(before.get, netlist.outputs)) == list(map(after.get, netlist.outputs))
        before.tick()
        after.tick()


def test_a_memory_beyond_the_limit_is_refused_first():
    for declaration in ("mem m[16385][16]", "mem m[8193][64]"):
        netlist = parse_design(
            f"module t(a[15], x[16]) -> (y[16]) {{ {declaration}; m[a] <= x; y = m[a][15:0]; }}"
        ).netlist
        with pytest.raises(LifeCircuitError, match=r"at most (16,384|8,192) of those"):
            lay_out(netlist, Options())
