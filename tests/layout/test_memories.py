"""RAM in glider loops, on its cells."""

from random import Random

import pytest

from lifecircuit.life.gliders import PERIOD
FRAME = 17
from lifecircuit.verify.cells import CellBench

pytestmark = pytest.mark.slow

LAP = FRAME * PERIOD


def cycle(bench, *outputs, **inputs):
    bench.set(**inputs)
    seen = [bench.get(name) for name in outputs]
    bench.tick()
    return seen


def test_two_read_ports(compiled, confirm):
    circuit = compiled("""
        module twin(here[2], there[2], data, write) -> (x, y) {
            mem words[4][1] = [1, 0, 0, 1];
            if (write) words[here] <= data;
            x = words[here];
            y = words[there];
        }""")
    assert len(circuit.ports.words) == 4  # in a loop, and not turned into registers
    bench, words, random = CellBench(circuit), [1, 0, 0, 1], Random(0)
    for _ in range(40):
        here, there, data, write = (random.randrange(n) for n in (4, 4, 2, 2))
        seen = cycle(bench, "x", "y", here=here, there=there, data=data, write=write)
        assert seen == [words[here], words[there]]
        if write:
            words[here] = data
    confirm(circuit)


def test_two_banks_and_addresses_past_the_end(compiled, confirm):
    start = [int(digit) for digit in "10110011100011110100"]
    circuit = compiled(f"""
        module twenty(address[5], data, write) -> (value) {{
            mem words[20][1] = {start};
            if (write) words[address] <= data;
            value = words[address];
        }}""")
    assert len(circuit.ports.words) == 20
    bench = CellBench(circuit)
    for address, old in enumerate(start + [0] * 12):
        assert cycle(bench, "value", address=address, data=1 - old, write=1) == [old]
    for address, new in enumerate([1 - old for old in start] + [0] * 12):
        assert cycle(bench, "value", address=address, write=0) == [new]
    confirm(circuit)


@pytest.fixture
def loop_memory(compiled, checkout):
    return compiled((checkout / "examples" / "loop_memory.hdl").read_text(encoding="utf-8"))


def test_every_word_is_written_read_twice_overwritten_and_erased(loop_memory, confirm):
    bench = CellBench(loop_memory, "bitparallel")
    words = [3, 1, 4, 1, 5, 9, 2, 6] + [0] * 8
    for new in (range(16), range(15, -1, -1), [0] * 16):
        for address, data in enumerate(new):
            assert cycle(bench, "value", address=address, data=data, write=1) == [words[address]]
        words = list(new)
        for address in [*range(16)] * 2:
            assert cycle(bench, "value", address=address, data=15, write=0) == [words[address]]
    confirm(loop_memory)


def test_words_last_1000_laps(loop_memory):
    bench = CellBench(loop_memory, "bitparallel")
    for address in range(16):
        cycle(bench, address=address, data=address ^ 10, write=1)
    bench.set(write=0)
    bench.tick(-(-1000 * LAP // loop_memory.ports.clock))
    for address in range(16):
        assert cycle(bench, "value", address=address) == [address ^ 10]
