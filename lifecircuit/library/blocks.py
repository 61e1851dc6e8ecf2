"""The blocks in library_patterns/blocks: what each computes, and its stored variants."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations, product
from pathlib import Path
from typing import NamedTuple

from lifecircuit.library.block import Block, Delay, Member, Port, Step
from lifecircuit.resources import data_directory


class Function(NamedTuple):
    """Bit n of an output's table is its value when input i is bit i of n."""

    inputs: int
    tables: tuple[int, ...]


class PinOrder(NamedTuple):
    """Input i reads signal `order[i]`, negated if `flips[i]`."""

    order: tuple[int, ...]
    flips: tuple[bool, ...]


class _Dual(NamedTuple):
    """A block serves as well with these ports negated, and perhaps two neighbours exchanged."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    state: bool = False
    swaps_inputs: int | None = None  # the first of the two
    swaps_outputs: int | None = None


_MATCHERS = [_Dual((0,), (0,)), _Dual((), (0,), state=True), _Dual((0,), (), state=True)]
REGISTER = "register"  # inputs: a pulse, and the level that it samples
DIVIDER = "divider"  # it passes every second pulse
LATCH = "latch"  # inputs: clear and set
GATED_LATCH = "gated_latch"  # inputs: keep, set and clear
RING, LOOP = "ring", "loop"  # stored at one length; see `rings`
_DUALS: dict[str, list[_Dual]] = {  # of the blocks that are timed to the slot
    REGISTER: [_Dual((1,), (0,), state=True)],
    LATCH: [_Dual((), (0,), state=True, swaps_inputs=0)],
    GATED_LATCH: [],
    DIVIDER: [],
    RING: [_Dual((), (0,), state=True)],
    LOOP: [_Dual((1,), (0,), state=True)],
    "serial_adder": [_Dual((), (), swaps_inputs=1)],
    "serial_carry_adder": [
        _Dual((), (), swaps_inputs=1),
        _Dual((1, 2, 3), (0,)),
        _Dual((1, 2, 3), (0,), swaps_inputs=1),
    ],
    "serial_full_adder": [
        _Dual((), (), swaps_inputs=1),
        _Dual((1, 2, 3), (0, 1)),
        _Dual((1, 2, 3), (0, 1), swaps_inputs=1),
    ],
    "serial_comparator": [_Dual((1, 2), (), swaps_inputs=1)],
    "sampler": [_Dual((1,), (0,))],
    "packer": [],
    "unpacker": [],
    "multiplier": [],
    "comparator": [_Dual((0,), (0,)), _Dual((1,), (0,)), _Dual((0, 1), ())],
    "matcher": _MATCHERS,
    "port": [_Dual((2, 3), (2,), swaps_outputs=0)],
    "reader": [_Dual((1,), (2,), swaps_outputs=0)],
    "twisted_matcher": _MATCHERS,
    "writer": [_Dual((1, 2), (0,))],
}
FUNCTIONS = {
    "full_adder": Function(3, (0b10010110, 0b11101000)),  # sum, carry
    "half_adder": Function(2, (0b0110, 0b1000)),
    "multiplexer": Function(3, (0b11100100,)),  # inputs: select, value when 0, value when 1
    "xor": Function(2, (0b0110,)),
}


def wirings(function: Function) -> Iterator[tuple[PinOrder, tuple[int, ...]]]:
    """Every way to connect the inputs, and the tables of the signals that the outputs then have."""
    count = function.inputs
    for order, flips in product(permutations(range(count)), product((False, True), repeat=count)):
        rows = [
            sum(((row >> signal & 1) ^ flips[pin]) << pin for pin, signal in enumerate(order))
            for row in range(1 << count)
        ]
        tables = (
            sum((t >> seen & 1) << row for row, seen in enumerate(rows)) for t in function.tables
        )
        yield PinOrder(order, flips), tuple(tables)


def blocks_directory() -> Path:
    return data_directory("library_patterns") / "blocks"


@cache
def stored_blocks(name: str) -> tuple[Block, ...]:
    data = tomllib.loads((blocks_directory() / f"{name}.toml").read_text(encoding="utf-8"))
    return tuple(
        Block(
            tuple(Member(*row) for row in variant["members"]),
            tuple(Port(*row) for row in variant["inputs"]),
            tuple(Port(*row) for row in variant["outputs"]),
            tuple(Delay(*row) for row in variant["delays"]),
            Port(*variant["state"]) if "state" in variant else None,
            Step(*variant["step"]) if "step" in variant else None,
        )
        for variant in data["variants"]
    )


def blocks_as_toml(blocks: Sequence[Block]) -> str:
    lines = [
        "# Found by `python -m lifecircuit.layout.discover`. docs/parts.md describes the keys.",
    ]
    for block in blocks:
        lines += ["", "[[variants]]", "members = ["]
        lines += [f"    {json.dumps(member)}," for member in block.members]
        lines += [
            "]",
            f"inputs = {json.dumps(block.inputs)}",
            f"outputs = {json.dumps(block.outputs)}",
        ]
        lines += [f"delays = {json.dumps(block.delays)}"]
        lines += [f"state = {json.dumps(block.state)}"] if block.state else []
        lines += [f"step = {json.dumps(block.step)}"] if block.step else []
    return "\n".join(lines) + "\n"


def _dual(block: Block, dual: _Dual) -> Block:
    def moved(pin: int, swaps: int | None) -> int:
        return pin if swaps is None else {swaps: swaps + 1, swaps + 1: swaps}.get(pin, pin)

    def ports(own: Sequence[Port], negated: Sequence[int], swaps: int | None) -> tuple[Port, ...]:
        return tuple(own[moved(pin, swaps)].flipped(pin in negated) for pin in range(len(own)))

    return Block(
        block.members,
        ports(block.inputs, dual.inputs, dual.swaps_inputs),
        ports(block.outputs, dual.outputs, dual.swaps_outputs),
        tuple(
            Delay(moved(pin, dual.swaps_inputs), moved(side, dual.swaps_outputs), *times)
            for pin, side, *times in block.delays
        ),
        block.state and block.state.flipped(dual.state),
    )


@cache
def library_blocks(name: str) -> tuple[Block, ...]:
    """The stored variants, and every other use of their ports that computes the same."""
    stored = stored_blocks(name)
    if name in _DUALS:
        return stored + tuple(_dual(block, dual) for dual in _DUALS[name] for block in stored)
    function, blocks = FUNCTIONS[name], []
    ones = (1 << (1 << function.inputs)) - 1
    for (order, flips), tables in wirings(function):
        changes = [table ^ wanted for table, wanted in zip(tables, function.tables, strict=True)]
        if set(changes) <= {0, ones}:
            pins = [order.index(signal) for signal in range(function.inputs)]
            blocks += [
                Block(
                    block.members,
                    tuple(block.inputs[pin].flipped(flips[pin]) for pin in pins),
                    tuple(map(Port.flipped, block.outputs, map(bool, changes))),
                    tuple(delay._replace(input=order[delay.input]) for delay in block.delays),
                )
                for block in stored
            ]
    return tuple(blocks)
