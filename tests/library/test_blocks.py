"""Every stored block is held against a run of its cells on changing inputs."""

from dataclasses import replace

import pytest

from lifecircuit.library.blocks import (
    DIVIDER,
    FUNCTIONS,
    LATCH,
    LOOP,
    REGISTER,
    RING,
    blocks_as_toml,
    blocks_directory,
    library_blocks,
    stored_blocks,
)
from lifecircuit.library.rings import lap, least_frame, loops, padding, padding_slots, rings
from lifecircuit.life.gliders import PERIOD
from tests.library.block_checks import (
    EXACT,
    MATCHERS,
    SERIAL,
    fault,
    loop_fault,
    ring_fault,
    run,
)

NAMES = [*FUNCTIONS, REGISTER, DIVIDER, LATCH, *EXACT, *MATCHERS, *SERIAL, RING, LOOP]


def turned(block, symmetry):
    if block.step or lap(block) > 8:  # a row's step and a loop's far end are as they are stored
        return block
    members = (member.transformed(symmetry, 3, -8, 7 * symmetry) for member in block.members)
    return replace(block, members=tuple(members))


@pytest.mark.parametrize("name", NAMES)
def test_one_variant(name):
    assert fault(name, turned(library_blocks(name)[-1], 5)) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_variant(name):
    blocks = [turned(block, number % 8) for number, block in enumerate(stored_blocks(name))]
    blocks += library_blocks(name)[:: len(blocks)]  # each use of the first one's ports
    assert [fault(name, block) for block in blocks] == [None] * len(blocks)


@pytest.mark.parametrize(
    "frame", [7, 32, *(pytest.param(n, marks=pytest.mark.slow) for n in (6, 13, 25, 64, 97))]
)
def test_rings_and_loops_of_any_length(frame):
    ring, loop = rings(frame, inverted=bool(frame % 2))[-1], loops(frame)[-1]
    assert (lap(ring), ring_fault(ring), lap(loop), loop_fault(loop)) == (frame, None) * 2


@pytest.mark.parametrize(("frame", "index"), [(9, -1), (32, 0), (32, 3), (32, 4), (32, -1)])
def test_padding_delays_a_word_by_its_slots(frame, index):
    slots = padding_slots(frame)[index]
    block, longest = padding(slots, frame), padding(padding_slots(frame)[-1], frame)
    word = [slot % 3 == 1 for slot in range(6)]
    (shown, _), recovers = run(block, [[bit] for bit in word] + [[False]] * slots)
    assert recovers and [shown[slot] for slot in range(6)] == word
    assert PERIOD * (slots - 1) < block.delays[0].most <= PERIOD * slots
    assert [block.members[n][:4] for n in (0, -1)] == [longest.members[n][:4] for n in (0, -1)]


def test_a_short_word_fills_a_ring_but_no_loop():
    assert lap(rings(2, inverted=False)[0]) == 4
    with pytest.raises(ValueError, match="cannot be as short"):
        loops(least_frame() - 1)


def without_eaters(block):
    """They move far away, so that the numbers of the other members stay."""
    members = (m.transformed(0, 0, 300 * (m.part == "eater")) for m in block.members)
    return replace(block, members=tuple(members))


def inverted(block):
    first, *rest = block.outputs
    return replace(block, outputs=(first._replace(inverted=not first.inverted), *rest))


def out_of_step(block):
    return replace(block, step=block.step._replace(time=block.step.time + PERIOD))


def hasty(block):
    delays = (d._replace(least=d.least - PERIOD, most=d.least - PERIOD) for d in block.delays)
    return replace(block, delays=tuple(delays))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("multiplexer", without_eaters),
        ("xor", inverted),
        ("writer", inverted),
        ("port", inverted),
        ("matcher", inverted),
        (LATCH, inverted),
        (DIVIDER, inverted),
        ("serial_adder", inverted),
        (RING, inverted),
        (LOOP, inverted),
        ("packer", out_of_step),
        ("xor", hasty),
        (REGISTER, hasty),
    ],
)
def test_the_check_fails_on_a_damaged_block(name, damage):
    assert fault(name, damage(stored_blocks(name)[0]))


def test_every_file_is_a_known_block_as_the_search_writes_it():
    stored = {path.stem: path.read_text("utf-8") for path in blocks_directory().iterdir()}
    assert stored == {name: blocks_as_toml(stored_blocks(name)) for name in NAMES}
