"""Every stored block is held against a run of its cells on changing inputs."""

from dataclasses import replace

import pytest

from lifecircuit.library.blocks import (
    FUNCTIONS,
    LATCH,
    REGISTER,
    blocks_as_toml,
    blocks_directory,
    library_blocks,
    stored_blocks,
)
from lifecircuit.life.gliders import PERIOD
from tests.library.block_checks import (
    EXACT,
    MATCHERS,
    fault,
)

NAMES = [*FUNCTIONS, REGISTER, LATCH, *EXACT, *MATCHERS]


def turned(block, symmetry):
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


def without_eaters(block):
    """They move far away, so that the numbers of the other members stay."""
    members = (m.transformed(0, 0, 300 * (m.part == "eater")) for m in block.members)
    return replace(block, members=tuple(members))


def inverted(block):
    first, *rest = block.outputs
    return replace(block, outputs=(first._replace(inverted=not first.inverted), *rest))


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
        ("xor", hasty),
        (REGISTER, hasty),
    ],
)
def test_the_check_fails_on_a_damaged_block(name, damage):
    assert fault(name, damage(stored_blocks(name)[0]))


def test_every_file_is_a_known_block_as_the_search_writes_it():
    stored = {path.stem: path.read_text("utf-8") for path in blocks_directory().iterdir()}
    assert stored == {name: blocks_as_toml(stored_blocks(name)) for name in NAMES}
