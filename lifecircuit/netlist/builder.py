"""The way that front ends make a netlist."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.gates import ONE, Gates
from lifecircuit.netlist.masks import MaskedWrite, joined, whole_word
from lifecircuit.netlist.nodes import (
    Bus,
    Display,
    Key,
    Keyboard,
    Memory,
    Netlist,
    NodeId,
    Op,
    Printer,
    ReadPort,
    Register,
    WritePort,
)
from lifecircuit.netlist.rewrite import remove_dead_logic
from lifecircuit.netlist.wires import NamedWire, resolve_wires

MAX_WIDTH = 4096
MAX_MEMORY_BITS = 1 << 20


class Builder(Gates):
    """Gates with ports, state and wires. Set `span` before each step; call `finish` last."""

    def __init__(self, name: str, *, fold: bool = True) -> None:
        super().__init__(fold=fold)
        self.name = name
        self.wires: dict[NodeId, NamedWire] = {}
        self.displays: list[Display] = []
        self.formats: dict[str, Format] = {}
        self.keys: list[Key] = []
        self.pace = 0
        self.printer: Printer | None = None
        self.keyboard: Keyboard | None = None
        self.instance = ""  # if set, it goes into the position of everything that is made
        self._placed: dict[tuple[Span, str], Span] = {}
        self._inputs: dict[str, Bus] = {}
        self._outputs: dict[str, Bus] = {}
        self._signals: dict[str, Bus] = {}
        self._registers: dict[str, Register] = {}
        self._memories: dict[str, Memory] = {}
        self._reads: dict[str, dict[Bus, Bus]] = {}
        self._writes: dict[str, list[tuple[MaskedWrite, Span | None]]] = {}

    def position(self) -> Span | None:
        if not (self.instance and self.span):
            return self.span
        key = self.span, self.instance
        if key not in self._placed:
            self._placed[key] = replace(self.span, instance=self.instance)
        return self._placed[key]

    def input(self, name: str, width: int = 1) -> Bus:
        self._check_new("input", name, name in self._inputs, width)
        self._inputs[name] = tuple(self.add(Op.INPUT) for _ in range(width))
        return self._inputs[name]

    def output(self, name: str, bus: Sequence[NodeId]) -> None:
        self._check_new("output", name, name in self._outputs, len(bus))
        self._outputs[name] = tuple(bus)

    def signal(self, name: str, bus: Sequence[NodeId]) -> None:
        """Name some bits for waveforms and viewers."""
        self._signals[name] = tuple(bus)

    def wire(self, name: str) -> NodeId:
        """A bit that gates may read now, and that `drive` connects later."""
        node = self.add(Op.INPUT)  # only holds the place; `finish` removes it
        self.wires[node] = NamedWire(name, self.span)
        return node

    def drive(self, node: NodeId, source: NodeId) -> None:
        wire = self.wires[node]
        if wire.source is not None:
            raise LifeCircuitError(
                f"`{wire.name}` has two drivers",
                [span for span in dict.fromkeys((wire.span, self.span)) if span],
                "give it a value in one place only",
            )
        wire.source, wire.span = source, self.span

    def register(self, name: str, width: int = 1, start: int = 0) -> Bus:
        """Return the state of a new register, which keeps its value until `set_next`."""
        self._check_new("register", name, name in self._registers, width)
        state = tuple(self.add(Op.STATE) for _ in range(width))
        self._registers[name] = Register(name, state, state, start, self.position())
        return state

    def set_next(self, name: str, bus: Sequence[NodeId]) -> None:
        self._registers[name] = replace(self._registers[name], next=tuple(bus))

    def memory(self, name: str, width: int, start: Sequence[int], stored: bool = False) -> None:
        self._check_new("memory", name, name in self._memories, width)
        self._memories[name] = Memory(
            name, width, tuple(start), span=self.position(), stored=stored
        )
        self._reads[name], self._writes[name] = {}, []

    def screen(self, name: str, columns: int) -> None:
        """Show a memory as a raster."""
        if any(memory.screen for memory in self._memories.values()):
            raise LifeCircuitError("a design can have only one screen", self.span, "remove one")
        self._memories[name] = replace(self._memories[name], screen=columns)

    def read(self, name: str, address: Sequence[NodeId]) -> Bus:
        """Reads of one memory at the same address share a port."""
        ports, address = self._reads[name], tuple(address)
        if address not in ports:
            width = self._memories[name].width
            ports[address] = tuple(self.add(Op.READ, address) for _ in range(width))
        return ports[address]

    def write(
        self,
        name: str,
        enable: NodeId,
        address: Sequence[NodeId],
        data: Sequence[NodeId],
        mask: Sequence[NodeId] | None = None,
    ) -> None:
        """`mask` has a node for each bit of the word; a bit is written only while its node is on.

        A later write wins. Masked writes that follow each other at one address share a port.
        """
        writes = self._writes[name]
        write = MaskedWrite(enable, tuple(address), tuple(data), tuple(mask or [ONE] * len(data)))
        last = writes[-1][0] if writes else None
        if last and last.address == write.address and not (last.is_whole and write.is_whole):
            write = joined(self, writes.pop()[0], write)
        writes.append((write, self.position()))

    def finish(self) -> Netlist:
        """Connect the wires, put the gates in order and remove dead logic."""
        return remove_dead_logic(self.connect())

    def connect(self) -> Netlist:
        """As `finish`, but keep the dead logic, so that every named wire can be watched."""
        self.instance = ""
        writes = {name: self._write_ports(name) for name in self._memories}
        memories = tuple(
            replace(
                memory,
                reads=tuple(ReadPort(*port) for port in self._reads[name].items()),
                writes=writes[name],
            )
            for name, memory in self._memories.items()
        )
        for memory in (memory for memory in memories if memory.screen and not memory.writes):
            hint = f"draw on it with `{memory.name}[row] <= pixels;`"
            raise LifeCircuitError(
                f"the screen `{memory.name}` is never written", memory.span, hint
            )
        netlist = Netlist(
            self.name,
            tuple(self.nodes),
            self._inputs,
            self._outputs,
            tuple(self._registers.values()),
            memories,
            self._signals,
            tuple(self.displays),
            self.formats,
            tuple(self.keys),
            self.pace,
            operations=tuple(self.operations),
            printer=self.printer,
            keyboard=self.keyboard,
        )
        return resolve_wires(netlist, self.wires, self.fold) if self.wires else netlist

    def _write_ports(self, name: str) -> tuple[WritePort, ...]:
        ports: list[WritePort] = []
        for write, span in self._writes[name]:
            self.span = span
            ports.append(whole_word(self, write, ports, partial(self.read, name)))
        return tuple(ports)

    def _check_new(self, kind: str, name: str, taken: bool, width: int) -> None:
        if taken:
            raise LifeCircuitError(
                f"the {kind} `{name}` is declared twice", self.span, "rename or remove one"
            )
        self.check_width(kind, name, width)

    def check_width(self, kind: str, name: str, width: int) -> None:
        if not 1 <= width <= MAX_WIDTH:
            raise LifeCircuitError(
                f"the {kind} `{name}` is {width} bits wide",
                self.span,
                f"use a width from 1 to {MAX_WIDTH}",
            )
