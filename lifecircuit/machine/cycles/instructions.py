"""The few operations on words that generated code is made of."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from lifecircuit.machine.cycles.vector import ONES

Value = int  # the number of the instruction that gives it

# The arguments of each: `n` is a plain number, and `v` a value.
SIGNATURES = {
    "constant": "n",
    "load": "n",  # the word at a place of the array
    "store": "nv",
    "fetch": "v",  # the word at a place that is worked out
    "put": "vv",
    "and": "vv",
    "or": "vv",
    "xor": "vv",
    "add": "vv",
    "subtract": "vv",
    "multiply": "vv",
    "left": "vn",
    "right": "vn",  # fills with 0
    "below": "vv",  # 1 or 0, without signs
}
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "left": operator.lshift,
    "right": operator.rshift,
    "below": operator.lt,
}
_NEUTRAL = {"and": ONES, "multiply": 1, **dict.fromkeys(("or", "xor", "add", "subtract"), 0)}
_COMMUTING = ("and", "or", "xor", "add", "multiply")


class Instruction(NamedTuple):
    op: str
    arguments: tuple[int, ...]


def operands(instruction: Instruction) -> Iterator[Value]:
    kinds = SIGNATURES[instruction.op]
    return (value for value, kind in zip(instruction.arguments, kinds, strict=True) if kind == "v")


def spelt(instruction: Instruction, names: Mapping[Value, str]) -> list[str]:
    """An instruction's arguments as text."""
    pairs = zip(instruction.arguments, SIGNATURES[instruction.op], strict=True)
    return [names[value] if kind == "v" else f"{value:d}" for value, kind in pairs]


class Instructions(list[Instruction]):
    """Folds constants and makes each value once, so no word may be read after it is written."""

    def __init__(self) -> None:
        self._known: dict[Instruction, Value] = {}

    def constant(self, number: int) -> Value:
        return self.add("constant", number & ONES)

    def add(self, op: str, *arguments: int) -> Value:
        if op in _FOLDS:
            a, b = arguments
            if op in _COMMUTING:  # a constant comes last
                a, b = sorted(arguments, key=lambda v: (self._number(v) is not None, v))
                arguments = a, b
            is_shift = SIGNATURES[op] == "vn"
            left, right = self._number(a), b if is_shift else self._number(b)
            if left is not None and right is not None:
                return self.constant(_FOLDS[op](left, right))
            if right == _NEUTRAL.get(op, 0 if is_shift else -1):
                return a
            if (op, right) in (("and", 0), ("or", ONES)):
                return b
        instruction = Instruction(op, arguments)
        if op in ("store", "put") or instruction not in self._known:
            self._known[instruction] = len(self)
            self.append(instruction)
        return self._known[instruction]

    def _number(self, value: Value) -> int | None:
        op, arguments = self[value]
        return arguments[0] if op == "constant" else None

    def needed(self) -> list[Value]:
        """The instructions that write, and all that they depend on, in order."""
        live = [instruction.op in ("store", "put") for instruction in self]
        for number in reversed(range(len(self))):
            if live[number]:
                for value in operands(self[number]):
                    live[value] = True
        return [number for number, is_live in enumerate(live) if is_live]
