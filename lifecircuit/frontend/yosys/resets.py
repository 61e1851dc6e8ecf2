"""Asynchronous resets, rebuilt as multiplexers around plain flip-flops.

A reset shows at once, and is stored at the next edge. Left to Yosys, one that covers only some
bits would become a loop, and one with no clocked assignment a latch.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.frontend.yosys.checks import inputs_of, live_nets, sources_of
from lifecircuit.frontend.yosys.draft import Draft, reconnect
from lifecircuit.frontend.yosys.modules import (
    BUFFER,
    CONSTANTS,
    STORED,
    Bit,
    Cell,
    is_named,
    number,
)
from lifecircuit.frontend.yosys.processes import RESET_RULE

_ASYNCHRONOUS = ("$adff", "$adffe", "$aldff", "$aldffe", "$dffsr", "$dffsre")
_CHOICES = ("$mux", "$pmux", BUFFER)


class _Rule(NamedTuple):
    signal: Bit
    when_high: bool
    value: Bit


def lower_resets(draft: Draft) -> None:
    markers = [cell for cell in draft.cells if cell.type == RESET_RULE]
    rules: dict[Bit, list[_Rule]] = {}  # by the bit that they force; a later one wins
    for cell in sorted(markers, key=lambda cell: number(cell.parameters["PRIORITY"])) + [
        cell for cell in draft.cells if cell.type in _ASYNCHRONOUS
    ]:
        for bit, rule in _rules(cell):
            rules.setdefault(bit, []).append(rule)
    if not rules:
        return
    draft.remove(markers)
    draft.survey()
    flip_flops = [cell for cell in draft.cells if rules.keys() & cell.pins.get("Q", ())]
    lowering = _Lowering(draft, rules)
    for cell in flip_flops:
        lowering.check(cell)
    for cell in flip_flops:
        lowering.rebuild(cell)
    draft.remove(flip_flops)
    lowering.name_states()
    draft.survey()


def _rules(cell: Cell) -> Iterator[tuple[Bit, _Rule]]:
    width = len(cell.pins["Q"])
    if "ARST" in cell.pins:
        value = number(cell.parameters.get("ARST_VALUE"))
        forces = {"ARST": tuple[Bit, ...](str(value >> column & 1) for column in range(width))}
    elif "ALOAD" in cell.pins:
        forces = {"ALOAD": cell.pin("AD", width)}
    else:
        forces = {"SET": ("1",) * width, "CLR": ("0",) * width}
    for pin, values in forces.items():
        signals = cell.pin(pin, width) if pin in ("SET", "CLR") else cell.pin(pin) * width
        when_high = bool(number(cell.parameters.get(f"{pin}_POLARITY")))
        for bit, signal, forced in zip(cell.pins["Q"], signals, values, strict=True):
            yield bit, _Rule(signal, when_high, forced)


class _Lowering:
    def __init__(self, draft: Draft, rules: dict[Bit, list[_Rule]]) -> None:
        self._draft, self._rules = draft, rules
        self._names = draft.module().bit_names()
        live = live_nets(draft.module())
        cells = (cell for cell in draft.cells if cell.type != BUFFER or cell.pin("Y")[0] in live)
        self._readers = Counter(bit for cell in cells for bit in inputs_of(cell))
        self._states: dict[Bit, Bit] = {}  # by the bit that shows them
        self._cones: dict[Bit, set[Bit]] = {}

    def check(self, cell: Cell) -> None:
        for bit in cell.pins["Q"]:
            name = self._names.get(bit, "a register").partition("[")[0]
            for signal, _, value in self._rules.get(bit, ()):
                if bit in self._cone(signal):
                    # Yosys may put a gate of its own between the named reset and the flip-flop.
                    cone, origin = self._cone(signal), self._draft.origin
                    between = [
                        net for net in self._names if origin(net) in cone - set(cell.pins["Q"])
                    ]
                    nearest = max(between, key=lambda net: len(self._cone(net)), default=None)
                    reset = "" if nearest is None else f" `{self._names[nearest]}`"
                    raise LifeCircuitError(
                        f"the asynchronous reset{reset} depends on `{name}`, which it resets",
                        cell.span,
                        "use a clocked reset: take it out of `always @(...)`, "
                        "and test for the value before",
                    )
                if self._draft.origin(value) not in (*CONSTANTS, bit):
                    warn(
                        f"the asynchronous reset of `{name}` loads a signal, and follows it for as "
                        "long as it is on",
                        cell.span,
                        "a simulator loads it only at the edges",
                    )

    def _cone(self, signal: Bit) -> set[Bit]:
        """The nets that `signal` follows within one cycle."""
        if signal not in self._cones:
            cone, pending = self._cones.setdefault(signal, set()), [signal]
            while pending:
                if (bit := pending.pop()) not in cone:
                    cone.add(bit)
                    pending += [rule.signal for rule in self._rules.get(bit, ())]
                    for cell, pin, column in self._draft.drivers.get(bit, ()):
                        pending += sources_of(cell, column) if pin == "Y" else ()
        return self._cones[signal]

    def rebuild(self, cell: Cell) -> None:
        draft, shown = self._draft, cell.pins["Q"]
        draft.span, states, following = cell.span, draft.nets(len(shown)), []
        for bit, state, new in zip(shown, states, cell.pin("D", len(shown)), strict=True):
            self._states[bit], now = state, state
            new = self._holding_state(new, bit, state)
            if "EN" in cell.pins:
                when_high = bool(number(cell.parameters.get("EN_POLARITY")))
                new = self._forced(state, _Rule(cell.pin("EN")[0], when_high, new))
            for rule in self._rules.get(bit, ()):
                if draft.origin(rule.value) == bit:  # the reset leaves this bit alone
                    rule = rule._replace(value=state)
                now, new = self._forced(now, rule), self._forced(new, rule)
            draft.assign((bit,), (now,))
            following.append(new)
        parameters = {"WIDTH": len(shown), "CLK_POLARITY": cell.parameters.get("CLK_POLARITY", 1)}
        draft.add("$dff", parameters, "Q", CLK=cell.pin("CLK"), D=tuple(following), Q=states)

    def _forced(self, otherwise: Bit, rule: _Rule) -> Bit:
        if otherwise == rule.value:
            return otherwise
        low, high = (otherwise, rule.value) if rule.when_high else (rule.value, otherwise)
        return self._draft.gate("MUX", S=rule.signal, A=low, B=high)

    def _holding_state(self, new: Bit, shown: Bit, state: Bit) -> Bit:
        """Where the block keeps the old value, let it keep the state, so Yosys sees an enable."""
        draft, pending = self._draft, [new]
        while pending:
            bit = pending.pop()
            drivers = draft.drivers.get(bit, ())
            if self._readers[bit] != 1 or bit in self._names or len(drivers) != 1:
                continue
            cell, _, column = drivers[0]
            for pin in "AB" if cell.type in _CHOICES else "":
                for index in range(column, len(cell.pins.get(pin, ())), len(cell.pins["Y"])):
                    if draft.origin(cell.pins[pin][index]) == shown:
                        reconnect(cell, pin, index, state)
                    else:
                        pending.append(cell.pins[pin][index])
        return state if draft.origin(new) == shown else new

    def name_states(self) -> None:
        """The states take over the start values, and get the names of the bits that show them."""
        for wire in list(self._draft.wires):
            if self._states.keys() & wire.bits and (wire.start or is_named(wire)):
                bits = tuple(self._states.get(bit, bit) for bit in wire.bits)
                self._draft.wires.append(replace(wire, name=wire.name + STORED, bits=bits))
