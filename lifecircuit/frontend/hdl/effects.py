"""What a block of statements changes, and how blocks combine in sequence and by choice."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.arithmetic import one_of
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ONE, ZERO, extend
from lifecircuit.netlist.masks import MaskedWrite, joined
from lifecircuit.netlist.nodes import Bus, NodeId, Op


class Change(NamedTuple):
    """A bit takes the value `data` when `enable` is on."""

    enable: NodeId
    data: NodeId
    span: Span
    chosen: bool = False  # an `if` or a `match` made it


class Effects:
    """Enables count only the conditions inside the block."""

    def __init__(
        self, builder: Builder, names: Mapping[NodeId, str], outer: Effects | None = None
    ) -> None:
        self._builder, self._names, self._outer = builder, names, outer
        self.changes: dict[NodeId, Change] = {}  # by wire or register bit
        self.writes: dict[str, list[MaskedWrite]] = {}  # by memory
        self._optional = False
        self._reread: set[NodeId] = set()  # by the present statement

    def branch(self) -> Effects:
        return Effects(self._builder, self._names, self)

    def begin(self, optional: bool) -> None:
        """Start a statement. It is `optional` if other constants would have left it out."""
        self._optional = optional
        self._reread.clear()

    def so_far(self, bit: NodeId) -> NodeId | None:
        """The value of a wire bit after the statements so far, if they always give it one."""
        self._reread.add(bit)
        change = self.changes.get(bit)
        if change and change.enable == ONE:
            return change.data
        before = self._outer.so_far(bit) if self._outer else None
        if change is None or before is None:
            return before
        return self._builder.mux(change.enable, before, change.data)

    def change(self, bit: NodeId, change: Change) -> None:
        """A later change wins over an earlier one. One that makes the earlier useless is a slip."""
        earlier = self.changes.get(bit)
        if earlier and change.enable == ONE:
            wire = bit in self._builder.wires
            default = wire and change.chosen and not earlier.chosen
            if not (default or self._optional or bit in self._reread):
                raise LifeCircuitError(
                    f"`{self._names[bit]}` has two drivers",
                    list(dict.fromkeys([earlier.span, change.span])),
                    f"the later {'value' if wire else 'update'} always wins: "
                    "remove one, or put the later under an `if`",
                )
        elif earlier:
            with self._builder.folding():
                enable = self._builder.or_(earlier.enable, change.enable)
            data = self._builder.mux(change.enable, earlier.data, change.data)
            change = change._replace(enable=enable, data=data)
        self.changes[bit] = change

    def write(self, memory: str, port: MaskedWrite) -> None:
        ports = self.writes.setdefault(memory, [])
        if ports and ports[-1].address == port.address:
            port = joined(self._builder, ports.pop(), port)
        ports.append(port)

    def choose(self, branches: Sequence[tuple[NodeId, Effects]], complete: bool) -> None:
        """Add branches of which at most one is taken; exactly one, if they are `complete`."""
        everywhere = len(branches) if complete else None
        by_bit: dict[NodeId, list[tuple[NodeId, Change]]] = {}
        for taken, branch in branches:
            for bit, change in branch.changes.items():
                by_bit.setdefault(bit, []).append((taken, change))
        for bit, changes in by_bit.items():
            enable = self._enable([(taken, c.enable) for taken, c in changes], everywhere)
            data = one_of(self._builder, [(taken, c.data) for taken, c in changes])
            self.change(bit, Change(enable, data, changes[0][1].span, chosen=True))
        for memory in dict.fromkeys(name for _, branch in branches for name in branch.writes):
            # Branches exclude each other, so the first write of each can share a port, and so on.
            queues = [(taken, branch.writes.get(memory, [])) for taken, branch in branches]
            for turn in range(max(len(queue) for _, queue in queues)):
                ports = [(taken, queue[turn]) for taken, queue in queues if turn < len(queue)]
                enable = self._enable([(taken, p.enable) for taken, p in ports], everywhere)
                address = self._bus([(taken, p.address) for taken, p in ports])
                mask = self._bus([(taken, p.mask) for taken, p in ports])
                self.write(memory, MaskedWrite(enable, address, self._data(ports), mask))

    def _data(self, ports: Sequence[tuple[NodeId, MaskedWrite]]) -> Bus:
        """A branch has no say in a bit that it masks."""
        data = []
        for bit in range(len(ports[0][1].data)):
            choices = [(taken, p.data[bit]) for taken, p in ports if p.mask[bit] != ZERO]
            data.append(one_of(self._builder, choices) if choices else ZERO)
        return tuple(data)

    def _enable(self, choices: Sequence[tuple[NodeId, NodeId]], everywhere: int | None) -> NodeId:
        builder = self._builder
        with builder.folding():
            if len(choices) == everywhere:
                return one_of(builder, choices)
            return builder.reduce(Op.OR, [builder.and_(*choice) for choice in choices])

    def _bus(self, choices: Sequence[tuple[NodeId, Bus]]) -> Bus:
        width = max(len(bus) for _, bus in choices)
        return tuple(
            one_of(self._builder, [(taken, extend(bus, width)[bit]) for taken, bus in choices])
            for bit in range(width)
        )
