"""Letting tests reach inside the cells: extra outputs to read wires, extra inputs to set state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lifecircuit.netlist.gates import Gates
from lifecircuit.netlist.nodes import Bus, Memory, Netlist, NodeId, Op, WritePort
from lifecircuit.netlist.rewrite import remove_dead_logic
from lifecircuit.netlist.tables import decode
from lifecircuit.netlist.testcases import Case, Design
from lifecircuit.netlist.writes import merge_writes
from lifecircuit.run.signals import Signals
from lifecircuit.testbench.bench import Bench

# While `_WHICH` is n > 0, a clock edge loads the nth target and changes nothing else.
_WHICH, _ADDRESS, _VALUE = "set:which", "set:address", "set:value"


class Harness:
    """`netlist` is the design as it stands if the tests keep to its ports."""

    def __init__(self, design: Design, cases: Sequence[Case]) -> None:
        self.design = whole = design.observable
        signals = Signals(whole)
        ports = {*whole.inputs, *whole.outputs}
        named = [signals.find(name) for case in cases for name in case.reads if name not in ports]
        settings = (step.setting for case in cases for step in case.steps)
        loaded = (signals.find(s.name) for s in settings if s and s.name not in whole.inputs)
        self.targets = list(dict.fromkeys(n.word[0].name if n.word else n.name for n in loaded))
        buses = {**whole.signals, **signals.states}
        shown = {each.name: buses[each.name] for each in named if not each.word}
        self.netlist = design.netlist
        if shown or self.targets:
            opened = replace(whole, outputs={**whole.outputs, **shown})
            self.netlist = merge_writes(remove_dead_logic(_loadable(opened, self.targets)))


class HarnessBench(Bench):
    """Drives the design through a bench over its harness."""

    def __init__(self, harness: Harness, inner: Bench) -> None:
        super().__init__(harness.design)
        self._targets, self._inner = harness.targets, inner

    @property
    def generation(self) -> int | None:
        return self._inner.generation

    def settle(self) -> None:
        self._inner.set(**self._inputs)
        self._inner.settle()

    def _read(self, name: str) -> int:
        return self._inner.bits(name)

    def _force(self, name: str, bits: int) -> None:
        word = self._signals.find(name).word
        values = {_WHICH: self._targets.index(word[0].name if word else name) + 1, _VALUE: bits}
        self._inner.set(**values, **({_ADDRESS: word[1]} if word else {}))
        self._inner._advance(1)
        self._inner.set(_WHICH, 0)

    def cycles_until(self, formula: Netlist, most: int) -> int:
        self.settle()
        return self._inner.cycles_until(formula, most)

    def _quiet_cycles(self, outputs: Sequence[str], most: int) -> int:
        self.settle()
        return self._inner._quiet_cycles(outputs, most)

    def _tick(self, cycles: int) -> None:
        self.settle()
        self._inner._advance(cycles)

    def _restart(self) -> None:
        self._inner.reset()


def _loadable(netlist: Netlist, targets: Sequence[str]) -> Netlist:
    if not targets:
        return netlist
    gates = Gates()
    gates.nodes = list(netlist.nodes)
    memories = [memory for memory in netlist.memories if memory.name in targets]
    widths = [len(r.state) for r in netlist.registers if r.name in targets]
    sizes = {
        _WHICH: len(targets).bit_length(),
        _ADDRESS: max((len(memory.start).bit_length() for memory in memories), default=0),
        _VALUE: max(widths + [memory.width for memory in memories]),
    }
    added = {name: tuple(gates.add(Op.INPUT) for _ in range(n)) for name, n in sizes.items() if n}
    running = decode(gates, added[_WHICH], 0)
    chosen = {name: decode(gates, added[_WHICH], index + 1) for index, name in enumerate(targets)}

    def pick(select: NodeId, low: Bus, high: Bus) -> Bus:
        return tuple(gates.mux(select, a, b) for a, b in zip(low, high, strict=False))

    def memory_with_loader(memory: Memory) -> Memory:
        writes = [replace(p, enable=gates.and_(running, p.enable)) for p in memory.writes]
        if memory.name in chosen:
            address = added[_ADDRESS][: max((len(memory.start) - 1).bit_length(), 1)]
            writes.append(WritePort(chosen[memory.name], address, added[_VALUE][: memory.width]))
        return replace(memory, writes=tuple(writes))

    registers = []
    for r in netlist.registers:
        held = pick(chosen[r.name], r.state, added[_VALUE]) if r.name in chosen else r.state
        registers.append(replace(r, next=pick(running, held, r.next)))
    loaders = tuple(map(memory_with_loader, netlist.memories))
    return replace(
        netlist,
        nodes=tuple(gates.nodes),
        inputs={**netlist.inputs, **added},
        registers=tuple(registers),
        memories=loaders,
    )
