"""Operations on words, and how a word is put together from the results of others.

A *bundle* says which literal is wanted in each slot of a frame, or None if any will do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.nodes import Bus, Netlist, NodeId
from lifecircuit.netlist.operations import Literal, Literals

Bundle = Literals
_LEAST_TURNED = 3  # bits; fewer are cheaper to unpack and pack than to turn, pad and mask
_LEAST_REPEATED = 3  # likewise, for a level that fills several slots
_TURNS_TRIED = 6  # a word may show more than it owns, so the most votes need not win


class WordKind(Enum):
    """The values name them in reports."""

    SOURCE = ""  # a word that exists as levels, packed once for all its readers
    REGISTER = "register"  # operand: its next value; level: its enable
    READ = "read port"  # of a memory that sends words; levels: the address
    WRITE = "write port"  # operands: the data, and perhaps the bits to write
    AND = "AND or OR"  # of any number of operands
    XOR = "XOR"
    CHOICE = "choice"  # operands: the select, and what it takes for 0 and for 1
    SUM = "adder or comparator"  # level: the carry in; results: the total and the carries
    PRODUCT = "multiplier"  # levels: the other factor
    ALL = "reduction"  # its result is in the last slot that it reads
    PARITY = "parity"


class MemoryPorts(NamedTuple):
    """The ports of a memory in loops, which the netlist has as `columns` of one bit."""

    name: str
    frame: int  # of the words that it takes and sends, or 0 if it works on levels
    area: int  # in cells
    wait: int  # the slots that a read takes
    columns: tuple[str, ...]
    reads: Mapping[Bus, Literals]  # by address
    data: Literals
    enables: Literals


class Subject(NamedTuple):
    """What words are looked for in."""

    netlist: Netlist
    enables: Mapping[NodeId, NodeId]  # of the register bits whose clock is gated, by their state
    stores: tuple[MemoryPorts, ...] = ()


@dataclass(slots=True, eq=False)
class Word:
    """One operation on bundles, which can be built in either form."""

    kind: WordKind
    results: tuple[Bundle, ...]
    operands: tuple[Bundle, ...] = ()
    levels: tuple[Literal, ...] = ()
    span: Span | None = None
    name: str = ""  # of its register or memory
    owned: list[NodeId] = field(default_factory=list)  # the nodes that it computes


class Place(NamedTuple):
    """Where a word shows a node."""

    word: Word
    side: int
    slot: int
    negated: int


class Turned(NamedTuple):
    """Some slots of a bundle, which a result shows `late` slots earlier, perhaps backwards."""

    word: Word
    side: int
    late: int
    is_mirrored: bool
    slots: dict[int, int]  # with whether each is negated

    def source(self, slot: int) -> int:
        frame = len(self.word.results[self.side])
        return (~(slot - self.late) if self.is_mirrored else slot - self.late) % frame

    def shown(self, slot: int) -> Literal | None:
        return self.word.results[self.side][self.source(slot)]


@dataclass(slots=True)
class Pieces:
    """The parts of a bundle. They are put together under masks."""

    turned: list[Turned] = field(default_factory=list)
    extended: dict[int, list[int]] = field(default_factory=dict)  # a turned slot, and its copies
    repeated: dict[Literal, list[int]] = field(default_factory=dict)  # a level, and its slots
    packed: dict[int, Literal] = field(default_factory=dict)  # by slot
    constant: dict[int, int] = field(default_factory=dict)

    def levels(self) -> list[Literal]:
        return [*self.repeated, *self.packed.values()]


def varying(bundle: Iterable[Literal | None]) -> set[NodeId]:
    return {literal >> 1 for literal in bundle if literal is not None and literal > 1}


def opposite(bundle: Bundle) -> Bundle:
    return tuple(None if literal is None else literal ^ 1 for literal in bundle)


class WordGraph:
    """The words of a design, in frames of so many slots."""

    def __init__(self, frame: int) -> None:
        self.frame = frame
        self.all: list[Word] = []
        self.owners: dict[NodeId, Place] = {}

    def add(self, word: Word) -> None:
        """It owns those of its results that are neither its operands nor another word's."""
        given = varying((*word.levels, *(x for bundle in word.operands for x in bundle)))
        if word.kind in (WordKind.REGISTER, WordKind.SOURCE):
            given = set()
        for side, bundle in enumerate(word.results):
            for slot, literal in enumerate(bundle):
                node = (literal or 0) >> 1
                if literal and node and node not in given and node not in self.owners:
                    self.owners[node] = Place(word, side, slot, literal & 1)
                    word.owned.append(node)
        if word.owned or word.kind is WordKind.WRITE:
            self.all.append(word)

    def split(self, bundle: Bundle, is_serial: Callable[[Word], bool]) -> Pieces:
        """Take as much as pays from serial words, the longest stretch first."""
        pieces, left = Pieces(), dict[int, Literal]()
        for slot, literal in enumerate(bundle):
            if literal is not None:
                (left if literal > 1 else pieces.constant)[slot] = literal
        counts = Counter(left.values())
        while found := max(self._turns(bundle, left, is_serial), key=_length, default=None):
            single = [s for s in found.slots if s in left and counts[left[s]] < _LEAST_REPEATED]
            if len(single) < (_LEAST_TURNED if len(single) < len(left) or pieces.turned else 2):
                break
            pieces.turned.append(found)
            for slot in found.slots:
                left.pop(slot, None)
                pieces.constant.pop(slot, None)
        for slot in (slot for turned in pieces.turned for slot in turned.slots):
            end = slot + 1
            while left.get(end, -1) == bundle[slot]:
                end += 1
            if end > slot + 1 and not pieces.extended and not self._is_level(bundle[slot]):
                pieces.extended[slot] = [*range(slot + 1, end)]
                left = {at: literal for at, literal in left.items() if not slot < at < end}
        counts = Counter(left.values())
        for slot, literal in left.items():
            if counts[literal] >= _LEAST_REPEATED or len(counts) == 1:
                pieces.repeated.setdefault(literal, []).append(slot)
            else:
                pieces.packed[slot] = literal
        return pieces

    def _is_level(self, literal: Literal | None) -> bool:
        place = self.owners.get((literal or 0) >> 1)
        return place is None or place.word.kind is WordKind.SOURCE

    def _turns(
        self, bundle: Bundle, left: dict[int, Literal], is_serial: Callable[[Word], bool]
    ) -> Iterator[Turned]:
        votes, frame = Counter[tuple[Word, int, int, bool]](), self.frame
        for slot, literal in left.items():
            if (place := self.owners.get(literal >> 1)) and is_serial(place.word):
                votes[place.word, place.side, (slot - place.slot) % frame, False] += 1
                votes[place.word, place.side, (slot - ~place.slot) % frame, True] += 1
        least_mirrored = frame // 2 if frame.bit_count() == 1 else frame + 1
        for (word, side, late, is_mirrored), count in votes.most_common(_TURNS_TRIED):
            turned = Turned(word, side, late, is_mirrored, {})
            for slot, literal in left.items():
                if (there := turned.shown(slot)) is not None and there >> 1 == literal >> 1:
                    turned.slots[slot] = (there ^ literal) & 1
            flips = set(turned.slots.values())
            for slot, wanted in enumerate(bundle):  # constants that it happens to have already
                there = turned.shown(slot) if wanted in (0, 1) else None
                if wanted is not None and there in (0, 1) and {wanted ^ there} == flips:
                    turned.slots[slot] = wanted ^ there
            if count >= least_mirrored or not is_mirrored:
                yield turned


def _length(turned: Turned) -> int:
    return len(turned.slots)
