"""Blocks: groups of parts that are already routed, and are placed as a whole."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import SYMMETRIES, Glider


@cache
def _turned(glider: Glider, symmetry: int) -> Glider:
    return glider.transformed(symmetry)


@cache
def _composed(second: int, first: int) -> int:
    (a, b, c, d), (e, f, g, h) = SYMMETRIES[second], SYMMETRIES[first]
    return SYMMETRIES.index((a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h))


class Member(NamedTuple):
    """A library part under `transform_cells`, whose own clock reads 0 at generation `time`."""

    part: str
    symmetry: int
    x: int
    y: int
    time: int

    @classmethod
    def taking(cls, part: str, symmetry: int, glider: Glider, number: int = 0) -> Member:
        """The part that has this glider as an input. Its heading and parity must suit."""
        model = _turned(parts()[part].inputs[number], symmetry)
        di, dj = glider.i - model.i, glider.j - model.j
        return cls(part, symmetry, (di + dj) // 2, (di - dj) // 2, glider.time - model.time)

    def moved(self, glider: Glider) -> Glider:
        """Where and when one of the gliders of the part's contract passes."""
        turned, x, y = _turned(glider, self.symmetry), self.x, self.y
        return Glider(turned.heading, turned.i + x + y, turned.j + x - y, turned.time + self.time)

    def input(self, number: int = 0) -> Glider:
        return self.moved(parts()[self.part].inputs[number])

    def output(self, number: int = 0) -> Glider:
        """An eater's output is the glider that would pass if it were not there."""
        part = parts()[self.part]
        return self.moved(part.outputs[number].glider if part.outputs else part.inputs[0])

    def transformed(self, symmetry: int, dx: int = 0, dy: int = 0, later: int = 0) -> Member:
        """The same part, once the whole block has been turned, moved and delayed."""
        a, b, c, d = SYMMETRIES[symmetry]
        x, y = a * self.x + b * self.y + dx, c * self.x + d * self.y + dy
        return Member(self.part, _composed(symmetry, self.symmetry), x, y, self.time + later)


class Port(NamedTuple):
    """An input or output of a member that is left for a wire."""

    member: int
    number: int  # in the part's contract
    inverted: bool = False  # a glider here means 0

    def flipped(self, flip: bool) -> Port:
        return self._replace(inverted=self.inverted != flip)


class Delay(NamedTuple):
    """The generations that a change takes from an input to an output, by any path."""

    input: int
    output: int
    least: int
    most: int


class Step(NamedTuple):
    """From one block of a row to the next: units along each axis, and generations."""

    u: int
    v: int
    time: int

    def transformed(self, symmetry: int) -> Step:
        moved = Member("", 0, (self.u + self.v) // 2, (self.u - self.v) // 2, 0).transformed(
            symmetry
        )
        return Step(moved.x + moved.y, moved.x - moved.y, self.time)


@dataclass(frozen=True, slots=True)
class Block:
    """Valid anywhere, at any time and in all eight orientations.

    Each output of a member that is no port flies to the nearest input on its lane. The times of
    the ports are not reduced modulo the period: they all name the gliders of the same slot.
    """

    members: tuple[Member, ...]
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    delays: tuple[Delay, ...] = ()
    # The output of a member that carries the stored bit. In `delays` it follows the outputs.
    state: Port | None = None
    step: Step | None = None  # at which its outputs fly straight into a copy of itself
