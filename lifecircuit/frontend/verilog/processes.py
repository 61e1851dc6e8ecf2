"""The kinds of process, and what the assignments of each become."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import zip_longest

from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.clock import ClockPin, latch_error
from lifecircuit.frontend.verilog import words
from lifecircuit.frontend.verilog.branches import Assigned, overlaid, unassigned
from lifecircuit.frontend.verilog.design import SlangDesign
from lifecircuit.frontend.verilog.draft import Bit, Bits, X, Z
from lifecircuit.frontend.verilog.statements import VerilogStatements
from lifecircuit.frontend.verilog.uses import Uses
from lifecircuit.frontend.verilog.variables import Variable, VariableWord
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.masks import MaskedWrite
from lifecircuit.netlist.nodes import Bus, NodeId, Op


class Process(VerilogStatements):
    def __init__(self, design: SlangDesign, instance: str, condition: NodeId = ONE) -> None:
        super().__init__(design, instance, condition)
        self.places: dict[VariableWord, Span] = {}  # where each word is first assigned

    def before(self, word: VariableWord) -> Bits:
        """What a word shows until this process assigns it."""
        return word.read()

    def overlay(self, word: VariableWord, offset: int, assigned: Assigned) -> Bits:
        """Bits that some paths have assigned, and others not."""
        old = self.before(word)[offset:]
        return tuple(map(self.draft.either, assigned.enables, old, assigned.bits))

    def load(self, word: VariableWord, offset: int, width: int) -> Bits:
        assigned, end = self.branches.assigned.get((word, False)), offset + width
        if assigned and (word.variable.is_local or set(assigned.enables[offset:end]) == {ONE}):
            return assigned.bits[offset:end]
        if assigned:
            return self.overlay(word, offset, Assigned(*(row[offset:end] for row in assigned)))
        if not word.variable.is_local:
            return self.before(word)[offset:end]
        error = LifeCircuitError(
            f"`{word.name}` would keep its value from one call to the next",
            word.variable.span,
            "assign it before it is read, or declare the function or task `automatic`",
        )
        return tuple(self.draft.fault(error) for _ in range(width))

    def store(self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool) -> None:
        variable, new = word.variable, Assigned(mask, bits)
        if variable.is_local and later:
            message = f"`<=` assigns `{word.name}`, which lives only during a call"
            raise LifeCircuitError(message, self.draft.span, "use `=`")
        if not variable.is_local:
            self.places.setdefault(word, self.draft.span or variable.span)
        if len(bits) < variable.width or set(mask) != {ONE}:
            old = self.branches.assigned.get((word, later)) or unassigned(variable.width)
            new = overlaid(self.draft, old, offset, new)
        self.branches.put((word, later), new)

    def load_memory(self, memory: Variable, address: Bus) -> Bus:
        return self.draft.read(memory.name, address)

    def store_memory(self, memory: Variable, write: MaskedWrite, later: bool) -> None:
        raise LifeCircuitError(
            f"the memory `{memory.name}` is written while an asynchronous reset is on",
            self.draft.span,
            "write it only at the clock's edge",
        )

    def known(self, symbol: ast.ValueSymbol) -> int | None:
        variable = self.variable(symbol)
        if not (variable.is_local or variable.word(0) in self.places):
            return None
        return words.number(self.whole(variable))

    def results(self) -> Iterator[tuple[VariableWord, Assigned]]:
        """What the process leaves in each word. `<=` takes effect after `=`."""
        for word in self.places:
            now, later = (
                self.branches.assigned.get((word, is_later)) for is_later in (False, True)
            )
            if result := overlaid(self.draft, now, 0, later) if now and later else now or later:
                yield word, result


class Continuous(Process):
    """An `assign`, a gate or the connection of a port."""

    def store(self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool) -> None:
        if word.variable.is_local:
            return super().store(word, offset, bits, mask, later)
        span = self.draft.span or word.variable.span
        if self.branches.path != ONE or set(mask) != {ONE}:
            raise latch_error(word.name, span)
        for column, bit in enumerate(bits, offset):
            word.drive(column, bit, span)


class Combinational(Process):
    takes_promises = True

    def build(self, body: ast.Statement) -> None:
        self.run(body)
        for word, assigned in self.results():
            for column, bit in enumerate(self._unlatched(word, assigned)):
                if assigned.enables[column] != ZERO:
                    word.drive(column, bit, self.places[word])

    def store(self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool) -> None:
        is_first = (word, later) not in self.branches.assigned
        if not (is_first and bits == word.stand_in[offset : offset + len(bits)]):  # as in `y = y`
            super().store(word, offset, bits, mask, later)

    def overlay(self, word: VariableWord, offset: int, assigned: Assigned) -> Bits:
        bits = self._unlatched(word, assigned)
        if ZERO not in assigned.enables:
            return bits
        columns = zip(assigned.enables, self.before(word)[offset:], bits, strict=False)
        return tuple(old if enable == ZERO else new for enable, old, new in columns)

    def _unlatched(self, word: VariableWord, assigned: Assigned) -> Bits:
        draft, doubtful = self.draft, set(assigned.enables) - {ZERO, ONE}
        latched = {
            on for on in sorted(doubtful) if not draft.never(self.branches.path, draft.not_(on))
        }
        if not latched:
            return assigned.bits
        error = latch_error(word.name, self.places[word])
        return tuple(
            draft.fault(error) if on in latched else bit for on, bit in zip(*assigned, strict=True)
        )


class ClockedProcess(Process):
    """Of several edges, the one whose signal the block does not read is the clock.

    The others are asynchronous resets. What the block assigns while one is on shows at once, and is
    stored at the next edge.
    """

    def __init__(self, design: SlangDesign, instance: str) -> None:
        super().__init__(design, instance)
        self._writes: list[tuple[bool, Variable, MaskedWrite, Span | None]] = []
        self._seen: set[int] = set()

    def build(self, events: list[ast.SignalEventControl], body: ast.Statement) -> None:
        draft, span = self.draft, self.span(events[0])
        signals = [self.levels(event.expr)[0] for event in events]
        self._seen.clear()
        self.run(body)
        results = dict(self.results())
        owners = [word.name for word in results] + [write[1].name for write in self._writes]
        if not owners:
            return
        edges = [(s, e) for s, e in zip(signals, events, strict=True) if s not in (ZERO, ONE)]
        seen = {self._origin(draft.level(bit)) for bit in self._seen}
        clocks = [edge for edge in edges if self._origin(edge[0]) not in seen]
        clocks = clocks or edges[: len(edges) == len(events)]
        if clocks[1:] or any(event.edge == ast.EdgeKind.BothEdges for event in events):
            raise LifeCircuitError(
                f"two clocks or mixed edges drive `{owners[0]}`",
                span,
                "use one edge of one clock; test an asynchronous reset in the block's first `if`",
            )
        resets = {
            signal if event.edge == ast.EdgeKind.PosEdge else draft.not_(signal): event
            for signal, event in zip(signals, events, strict=True)
            if not (clocks and event is clocks[0][1]) and (signal > ONE or clocks)
        }
        reset = draft.reduce(Op.OR, resets)
        for signal, event in clocks:
            draft.span, wire = span, draft.wire(self._name(event))
            draft.drive(wire, signal)
            draft.clock_pins.append(
                ClockPin(owners[0], wire, event.edge == ast.EdgeKind.PosEdge, span)
            )
        ticks = ONE if clocks else reset
        held = {word: self._flip_flops(word, assigned, ticks) for word, assigned in results.items()}
        forced = (
            _Reset(self.design, self.instance, reset, held).build(body) if reset != ZERO else {}
        )
        for word, bits in held.items():
            draft.span = self.places[word]
            for column, bit in bits.items():
                if word in forced:
                    enable = draft.and_(reset, forced[word].enables[column])
                    bit = draft.either(enable, bit, draft.level(forced[word].bits[column]))
                word.drive(column, bit, self.places[word])
        for signal, event in resets.items():
            draft.last_checks.append(partial(self._check_reset, signal, event, forced))
        self._write_memories(ticks)

    def load(self, word: VariableWord, offset: int, width: int) -> Bits:
        bits = super().load(word, offset, width)
        self._seen.update(bits)
        return bits

    def store(self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool) -> None:
        if min(bits) < X and not self.spelt_z:  # a register that is loaded from a bus holds 0
            bits = self.draft.levels(bits)
        super().store(word, offset, bits, mask, later)

    def load_memory(self, memory: Variable, address: Bus) -> Bus:
        draft, bits = self.draft, super().load_memory(memory, address)
        for later, written, write, _ in self._writes:
            if written is memory and not later:
                pairs = zip_longest(address, write.address, fillvalue=ZERO)
                hit = draft.and_(write.enable, words.equal(draft, *zip(*pairs, strict=True)))
                bits = tuple(
                    map(draft.mux, (draft.and_(hit, on) for on in write.mask), bits, write.data)
                )
        return bits

    def store_memory(self, memory: Variable, write: MaskedWrite, later: bool) -> None:
        write = write._replace(enable=self.branches.path)
        self._writes.append((later, memory, write, self.draft.span))

    def _origin(self, node: NodeId) -> NodeId:
        gate = self.draft.nodes[node]
        return self._origin(gate.inputs[0]) if gate.op is Op.NOT else node

    def _name(self, event: ast.SignalEventControl) -> str:
        return next(map(self.design.name, Uses(event.expr).mentions), "a signal")

    def _flip_flops(self, word: VariableWord, assigned: Assigned, ticks: NodeId) -> dict[int, Bit]:
        """What each bit that the block assigns is holding. A z needs a flip-flop of its own."""
        draft, held = self.draft, {}
        for column, (enable, bit) in enumerate(zip(*assigned, strict=True)):
            if enable != ZERO:
                draft.span, enable = self.places[word], draft.and_(enable, ticks)
                state, off = word.state[column], ZERO
                word.following[column] = draft.mux(enable, state, draft.level(bit))
                if draft.off(bit) != ZERO:
                    name = draft.unique(f"{word.bit_name(column)}.z")
                    (off,) = draft.register(name, 1, word.start[column] == Z)
                    draft.set_next(name, [draft.mux(enable, off, draft.off(bit))])
                held[column] = draft.floating(state, off)
        return held

    def _write_memories(self, ticks: NodeId) -> None:
        draft = self.draft
        for _, memory, write, draft.span in sorted(self._writes, key=lambda write: write[0]):
            lanes = list(dict.fromkeys(write.mask))
            enable = draft.reduce(Op.AND, (write.enable, ticks, draft.reduce(Op.OR, lanes)))
            if enable != ZERO:
                mask = write.mask if lanes[1:] else None
                draft.write(memory.name, enable, write.address, write.data, mask)

    def _check_reset(
        self, signal: NodeId, event: ast.SignalEventControl, forced: Mapping[VariableWord, Assigned]
    ) -> None:
        cone = self.draft.cone([signal]) if forced else set()
        for word, assigned in forced.items():
            if any(
                on != ZERO and bit in cone
                for on, bit in zip(assigned.enables, word.state, strict=True)
            ):
                raise LifeCircuitError(
                    f"the asynchronous reset `{self._name(event)}` depends on `{word.name}`, "
                    "which it resets",
                    self.span(event),
                    "use a clocked reset: take it out of `always @(...)`, "
                    "and test for the value before",
                )


class _Reset(Process):
    """A clocked block once more, along only the paths that it takes while a reset is on."""

    def __init__(
        self,
        design: SlangDesign,
        instance: str,
        reset: NodeId,
        held: Mapping[VariableWord, Mapping[int, Bit]],
    ) -> None:
        super().__init__(design, instance, reset)
        self._held = held
        self._loading: dict[Variable, Span | None] = {}

    def build(self, body: ast.Statement) -> dict[VariableWord, Assigned]:
        self.run(body)
        for variable, span in self._loading.items():
            warn(
                f"the asynchronous reset of `{variable.name}` loads a signal, and follows it "
                "for as long as it is on",
                span,
                "a simulator loads it only at the edges",
            )
        return dict(self.results())

    def decided(self, condition: NodeId) -> NodeId:
        draft, path = self.draft, self.branches.path
        if condition <= ONE or draft.never(path, condition):
            return condition if condition <= ONE else ZERO
        return ONE if draft.never(path, draft.not_(condition)) else condition

    def before(self, word: VariableWord) -> Bits:
        held = self._held.get(word, {})
        return tuple(held.get(column, bit) for column, bit in enumerate(word.read()))

    def store(self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool) -> None:
        held = self._held.get(word)
        if held and any(bit > ONE and bit != held.get(i) for i, bit in enumerate(bits, offset)):
            self._loading.setdefault(word.variable, self.draft.span)
        super().store(word, offset, bits, mask, later)
