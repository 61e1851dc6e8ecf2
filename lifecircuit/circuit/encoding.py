"""The port map as a JSON value. `schemas` says how to store a new field."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, field

from lifecircuit.circuit.edges import open_lanes
from lifecircuit.circuit.model import Edge, MemoryMap, PortMap, Probe, Switch
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell
from lifecircuit.schemas import LARGEST, Count, Number, Record, checked, plain, recast

DESCRIPTION_FORMAT = 1  # of `describe_ports`, whose keys are only ever added to
_MAX_SWITCH_CELLS = 64
_GLIDER_CELLS = 5
_LONGEST_LAP = 1 << 12  # slots

T = TypeVar("T")
_Generations = Annotated[Count, Meta(multiple_of=PERIOD)]
_Lap = Annotated[int, Meta(ge=PERIOD, le=PERIOD * _LONGEST_LAP, multiple_of=PERIOD)]
# Coordinates are flat lists, because LifeViewer takes `[[` for the start of a script.
_FlatCells = list[Number]


class _Switch(Record):
    toggle: Annotated[_FlatCells, Meta(max_length=2 * _MAX_SWITCH_CELLS)]


class _Probe(Record):
    cells: _FlatCells = field(name="probe")
    inverted: bool = False
    phase: Count = 0
    period: _Lap = PERIOD


class _Bank(Record):
    bits: list[_Probe]


class _MemoryMap(Record):
    lap: _Lap
    bank_words: Annotated[int, Meta(ge=1)]
    banks: list[_Bank]
    markers: list[_Probe]
    shown: Number
    frame: Count = 0
    shifts: tuple[Count, ...] = ()


class _Edge(Record):
    side: Literal["left", "right", "top", "bottom"]
    gliders: list[_Probe]
    pulse: bool = False
    latency: _Generations = 0
    fed: Annotated[int, Meta(ge=0)] = 0


class _Ports(Record):
    period: Annotated[int, Meta(ge=PERIOD, le=PERIOD)]
    settle: _Generations
    clock: _Generations | None
    inputs: dict[str, tuple[_Switch, ...]]
    outputs: dict[str, tuple[_Probe, ...]]
    registers: dict[str, tuple[_Probe | None, ...]] = field(default_factory=dict)
    signals: dict[str, tuple[_Probe | None, ...]] = field(default_factory=dict)
    words: dict[str, tuple[_Probe | None, ...]] = field(default_factory=dict)
    memories: dict[str, _MemoryMap] = field(default_factory=dict)
    frame: Annotated[int, Meta(ge=PERIOD, le=LARGEST, multiple_of=PERIOD)] = PERIOD
    entries: dict[str, _Edge] = field(default_factory=dict)
    exits: dict[str, _Edge] = field(default_factory=dict)
    late: dict[str, _Generations] = field(default_factory=dict)
    unproved: bool = False


def describe_ports(ports: PortMap) -> dict[str, Any]:
    """The documented form of the port map, as `info --json` prints it."""

    def internal(probe: Probe | None) -> dict[str, Any] | None:
        if probe is None:
            return None
        entry = {"probe": _pairs(probe.cells), "inverted": probe.inverted, "phase": probe.phase}
        return entry if probe.period == PERIOD else entry | {"period": probe.period}

    described: dict[str, Any] = {
        "format": DESCRIPTION_FORMAT,
        "period": ports.repeats,
        "settle": ports.settle,
        "clock": ports.clock,
        "inputs": _each_bit(ports.inputs, lambda switch: {"toggle": _pairs(switch.toggle)}, list),
        "outputs": _each_bit(ports.outputs, lambda probe: {"probe": _pairs(probe.cells)}, list),
        "registers": _each_bit(ports.registers, internal, list),
        "signals": _each_bit(ports.signals, internal, list),
        "values": {name: ports.values.get(name, 0) for name in ports.inputs},
        "frame": ports.frame,
        "late": dict(ports.late),
        "unproved": ports.unproved,
    }
    for lane in open_lanes(ports):
        edge, (kind, key) = (
            lane.edge,
            ("inputs", "entry") if lane.is_input else ("outputs", "probe"),
        )
        bit: dict[str, Any] = {key: _pairs(lane.glider), "heading": lane.heading, "side": edge.side}
        bit |= {"pulse": edge.pulse} | ({} if lane.is_input else {"latency": edge.latency})
        described[kind][lane.name][lane.bit] = bit
    return described


def encode_ports(ports: PortMap) -> dict[str, Any]:
    """The inputs' values are left out: only the cells tell them."""

    def switch(bit: Switch) -> _Switch:
        return recast(bit, _Switch, toggle=_flat(bit.toggle))

    def probe(bit: Probe | None) -> Any:
        return bit and _Probe(_flat(bit.cells), bool(bit.inverted), int(bit.phase), bit.period)

    def memory(entry: MemoryMap) -> _MemoryMap:
        banks = [_Bank(list(map(probe, bank))) for bank in entry.banks]
        return recast(entry, _MemoryMap, banks=banks, markers=list(map(probe, entry.markers)))

    def edge(port: Edge) -> _Edge:
        return recast(port, _Edge, gliders=[_Probe(_flat(cells)) for cells in port.gliders])

    stored = recast(
        ports,
        _Ports,
        entries={
            name: edge(replace(port, fed=ports.values.get(name, 0)))
            for name, port in ports.entries.items()
        },
        exits={name: edge(port) for name, port in ports.exits.items()},
        inputs=_each_bit(ports.inputs, switch),
        outputs=_each_bit(ports.outputs, probe),
        registers=_each_bit(ports.registers, probe),
        signals=_each_bit(ports.signals, probe),
        words=_each_bit(ports.words, probe),
        memories={name: memory(entry) for name, entry in ports.memories.items()},
    )
    return plain(stored)


def decode_ports(data: Any) -> PortMap:
    """Undo `encode_ports`. Raises ValueError on any fault."""
    stored = checked(data, _Ports)
    if stored.clock is not None and stored.clock < max(stored.settle, 1):
        raise ValueError("the clock is shorter than the time to settle")

    def switch(bit: _Switch) -> Switch:
        return recast(bit, Switch, toggle=_cells(bit.toggle))

    def probe(bit: _Probe | None, lap: int | None = PERIOD) -> Any:
        if bit and lap and bit.phase >= max(lap, bit.period):
            raise ValueError("a probe's phase is out of range")
        return bit and Probe(_cells(bit.cells), bit.inverted, bit.phase, bit.period)

    def memory(entry: _MemoryMap) -> MemoryMap:
        if entry.bank_words & entry.bank_words - 1 or entry.bank_words > entry.lap // PERIOD:
            raise ValueError("a memory's banks have an impossible length")
        if len(entry.shifts) not in (0, len(entry.banks)):
            raise ValueError("a memory has not one shift for each bank")
        if any(shift >= entry.frame for shift in entry.shifts):
            raise ValueError("a bank's shift is out of range")
        banks = tuple(tuple(probe(bit, entry.lap) for bit in bank.bits) for bank in entry.banks)
        markers = tuple(probe(bit, entry.lap) for bit in entry.markers)
        return recast(entry, MemoryMap, banks=banks, markers=markers)

    def edge(port: _Edge, bits: Sized) -> Edge:
        gliders = tuple(_cells(bit.cells) for bit in port.gliders)
        if list(map(len, gliders)) != [_GLIDER_CELLS] * len(bits) or not gliders:
            raise ValueError("an open port has not one glider for each bit")
        return recast(port, Edge, gliders=gliders)

    return recast(
        stored,
        PortMap,
        entries={n: edge(port, stored.inputs.get(n, ())) for n, port in stored.entries.items()},
        exits={n: edge(port, stored.outputs.get(n, ())) for n, port in stored.exits.items()},
        inputs=_each_bit(stored.inputs, switch),
        outputs=_each_bit(stored.outputs, lambda bit: Probe(_cells(bit.cells))),
        registers=_each_bit(stored.registers, probe),
        signals=_each_bit(stored.signals, probe),
        words=_each_bit(stored.words, lambda bit: probe(bit, None)),
        memories={name: memory(entry) for name, entry in stored.memories.items()},
    )


def _each_bit(
    buses: Mapping[str, tuple[T, ...]], convert: Callable[[T], Any], kind: type = tuple
) -> dict[str, Any]:
    return {name: kind(map(convert, bits)) for name, bits in buses.items()}


def _pairs(cells: tuple[Cell, ...]) -> list[list[int]]:
    return [[int(x), int(y)] for x, y in cells]


def _flat(cells: tuple[Cell, ...]) -> list[int]:
    return [int(number) for cell in cells for number in cell]


def _cells(flat: list[int]) -> tuple[Cell, ...]:
    cells = tuple(zip(flat[::2], flat[1::2], strict=False))
    if len(flat) != 2 * len(set(cells)):
        raise ValueError("a list of cells is uneven or repeats a cell")
    return cells
