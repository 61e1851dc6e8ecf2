"""What a process has assigned so far, on all its paths at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

from lifecircuit.frontend.verilog.draft import Bits, NetlistDraft, X
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, NodeId, Op

_Key = TypeVar("_Key", bound=Hashable)


class Assigned(NamedTuple):
    """For each bit of a word: whether it has been assigned, and if so, what."""

    enables: Bus
    bits: Bits


def unassigned(width: int) -> Assigned:
    return Assigned((ZERO,) * width, (X,) * width)


def overlaid(draft: NetlistDraft, old: Assigned, offset: int, new: Assigned) -> Assigned:
    end = offset + len(new.bits)
    if set(new.enables) != {ONE}:
        new = Assigned(
            tuple(map(draft.or_, old.enables[offset:end], new.enables)),
            tuple(map(draft.either, new.enables, old.bits[offset:end], new.bits)),
        )
    return Assigned(*(was[:offset] + now + was[end:] for was, now in zip(old, new, strict=True)))


class Branches(Generic[_Key]):
    def __init__(self, draft: NetlistDraft, condition: NodeId = ONE) -> None:
        self._draft = draft
        self.assigned: dict[_Key, Assigned] = {}
        self._paths = [condition]
        self._replaced: list[dict[_Key, Assigned | None]] = [{}]  # by each open branch

    @property
    def path(self) -> NodeId:
        """Whether the process gets here."""
        return self._paths[-1]

    def put(self, key: _Key, value: Assigned) -> None:
        self._replaced[-1].setdefault(key, self.assigned.get(key))
        self.assigned[key] = value

    def forget(self, key: _Key) -> None:
        """Drop what was first assigned in the present branch."""
        self.assigned.pop(key, None)
        self._replaced[-1].pop(key, None)

    @contextmanager
    def branch(self, condition: NodeId) -> Iterator[dict[_Key, Assigned]]:
        """What is assigned within is taken back afterwards, and left in the dictionary."""
        self._paths.append(self._draft.and_(self.path, condition))
        self._replaced.append({})
        changes: dict[_Key, Assigned] = {}
        yield changes
        self._paths.pop()
        for key, old in self._replaced.pop().items():
            changes[key] = self.assigned.pop(key)
            if old:
                self.assigned[key] = old

    def merge(
        self,
        branches: Sequence[tuple[NodeId, dict[_Key, Assigned]]],
        is_full: bool = False,
        is_promised: bool = False,
    ) -> None:
        """At most one condition is on. One always is if `is_full`, or is said to if promised."""
        draft = self._draft
        changed: dict[_Key, list[tuple[NodeId, Assigned]]] = {}
        for condition, changes in branches:
            for key, value in changes.items():
                changed.setdefault(key, []).append((condition, value))
        for key, choices in changed.items():
            conditions, values = (list(column) for column in zip(*choices, strict=True))
            old = self.assigned.get(key) or unassigned(len(values[0].bits))
            everywhere = len(choices) == len(branches)
            if everywhere and is_promised and not isinstance(key, int):
                old = old._replace(enables=tuple(X if on == ZERO else on for on in old.enables))
            if not (everywhere and is_full):
                rest = draft.not_(draft.reduce(Op.OR, conditions))
                conditions, values = [*conditions, rest], [*values, old]
            self.put(
                key,
                Assigned(*(self._chosen(conditions, rows) for rows in zip(*values, strict=True))),
            )

    def _chosen(self, conditions: list[NodeId], rows: Sequence[Bits]) -> Bits:
        columns = list(zip(*rows, strict=True))
        chosen = {
            column: self._draft.choose(conditions, column) for column in dict.fromkeys(columns)
        }
        return tuple(map(chosen.__getitem__, columns))
