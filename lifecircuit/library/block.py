"""Blocks: groups of parts that are already routed, and are placed as a whole."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import Glider


class Member(NamedTuple):
    """A library part under `transform_cells`, whose own clock reads 0 at generation `time`."""

    part: str
    symmetry: int
    x: int
    y: int
    time: int

    def moved(self, glider: Glider) -> Glider:
        """Where and when one of the gliders of the part's contract passes."""
        return glider.transformed(self.symmetry, self.x, self.y).delayed(self.time)

    def input(self, number: int = 0) -> Glider:
        return self.moved(parts()[self.part].inputs[number])

    def output(self, number: int = 0) -> Glider:
        return self.moved(parts()[self.part].outputs[number].glider)


class Port(NamedTuple):
    """An input or output of a member that is left for a wire."""

    member: int
    number: int  # in the part's contract
    inverted: bool = False  # a glider here means 0


class Delay(NamedTuple):
    """The generations that a change takes from an input to an output, by any path."""

    input: int
    output: int
    least: int
    most: int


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
    state: Port | None = None  # the output of a member that carries the block's stored bit
