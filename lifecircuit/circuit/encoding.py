"""The port map and the blueprint as JSON values. Decoding raises ValueError on any fault."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import PureWindowsPath
from typing import Any, TypeVar, get_args, get_type_hints

from lifecircuit.circuit.model import (
    Blueprint,
    Label,
    Lane,
    MemoryMap,
    Owner,
    PlacedPart,
    PortMap,
    Probe,
    Switch,
)
from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import HEADING_STEPS, PERIOD, SYMMETRIES, Glider
from lifecircuit.life.pattern import Cell

FORMAT = 1
_MAX_SWITCH_CELLS = 64
_LARGEST = 1 << 48  # coordinates and times stay far inside 64 bits
_LONGEST_LINE = 200
_LONGEST_LAP = 1 << 12  # slots

T = TypeVar("T")


def describe_ports(ports: PortMap) -> dict[str, Any]:
    """The documented form of the port map, as `info --json` prints it."""

    def internal(probe: Probe | None) -> dict[str, Any] | None:
        if probe is None:
            return None
        return {"probe": _pairs(probe.cells), "inverted": probe.inverted, "phase": probe.phase}

    return {
        "format": FORMAT,
        "period": ports.period,
        "settle": ports.settle,
        "clock": ports.clock,
        "inputs": _each_bit(ports.inputs, lambda switch: {"toggle": _pairs(switch.toggle)}),
        "outputs": _each_bit(ports.outputs, lambda probe: {"probe": _pairs(probe.cells)}),
        "registers": _each_bit(ports.registers, internal),
        "signals": _each_bit(ports.signals, internal),
        "values": {name: ports.values.get(name, 0) for name in ports.inputs},
    }


def encode_ports(ports: PortMap) -> dict[str, Any]:
    """Coordinates are flat lists, because LifeViewer takes `[[` for the start of a script."""

    def probe(bit: Probe | None) -> dict[str, Any] | None:
        if bit is None:
            return None
        extras = {"inverted": bool(bit.inverted), "phase": int(bit.phase)}
        return {"probe": _flat(bit.cells)} | {key: value for key, value in extras.items() if value}

    return {
        "period": int(ports.period),
        "settle": int(ports.settle),
        "clock": ports.clock and int(ports.clock),
        "values": {
            name: hex(ports.values[name]) for name in ports.inputs if ports.values.get(name)
        },
        "inputs": _each_bit(ports.inputs, lambda switch: {"toggle": _flat(switch.toggle)}),
        "outputs": _each_bit(ports.outputs, probe),
        "registers": _each_bit(ports.registers, probe),
        "signals": _each_bit(ports.signals, probe),
        "words": _each_bit(ports.words, probe),
        "memories": {
            name: {
                "lap": int(memory.lap),
                "bank_words": memory.bank_words,
                "banks": [{"bits": list(map(probe, bank))} for bank in memory.banks],
                "markers": list(map(probe, memory.markers)),
                "shown": int(memory.shown),
            }
            for name, memory in ports.memories.items()
        },
    }


def decode_ports(data: Any) -> PortMap:
    period = _number(_field(data, "period"), "period", PERIOD, PERIOD)
    settle = _number(_field(data, "settle"), "settle", 0)
    clock = _field(data, "clock")
    if settle % period:
        raise ValueError("settle is not a multiple of the period")
    if clock is not None and _number(clock, "clock", max(settle, 1)) % period:
        raise ValueError("clock is not a multiple of the period")

    def switch(bit: Any) -> Switch:
        cells = _cells(_field(bit, "toggle"))
        if len(cells) > _MAX_SWITCH_CELLS:
            raise ValueError(f"a switch has more than {_MAX_SWITCH_CELLS} cells")
        return Switch(cells)

    def output(bit: Any) -> Probe:
        return Probe(_cells(_field(bit, "probe")))

    def internal(bit: Any, latest: int = period - 1) -> Probe | None:
        if bit is None:
            return None
        cells = _cells(_field(bit, "probe"))
        inverted = _typed(bit.get("inverted", False), bool, "inverted")
        return Probe(cells, inverted, _number(bit.get("phase", 0), "phase", 0, latest))

    def buses(key: str, decode: Callable[[Any], T]) -> dict[str, tuple[T, ...]]:
        return {
            name: tuple(map(decode, _typed(bits, list, f"`{name}`")))
            for name, bits in _typed(_field(data, key), dict, key).items()
        }

    inputs = buses("inputs", switch)
    values = {}
    for name, text in _typed(_field(data, "values"), dict, "values").items():
        values[name] = int(_typed(text, str, "a value"), 16)
        if name not in inputs or values[name] >> len(inputs[name]):
            raise ValueError(f"the value of `{name}` fits no input")
    probes = buses("outputs", output), buses("registers", internal), buses("signals", internal)
    words = buses("words", lambda bit: internal(bit, _LARGEST))

    def on_loops(bits: Any, lap: int) -> tuple[Probe, ...]:
        probes = [internal(bit, lap - 1) for bit in _typed(bits, list, "a memory's probes")]
        return tuple(_typed(probe, Probe, "a memory's probe") for probe in probes)

    def memory(entry: Any) -> MemoryMap:
        lap = _number(_field(entry, "lap"), "lap", period, period * _LONGEST_LAP)
        size = _number(_field(entry, "bank_words"), "bank_words", 1, lap // period)
        if lap % period or size & size - 1:
            raise ValueError("a memory's lap or its banks have an impossible length")
        rows = _typed(_field(entry, "banks"), list, "banks")
        banks = tuple(on_loops(_field(row, "bits"), lap) for row in rows)
        markers = on_loops(_field(entry, "markers"), lap)
        shown = _number(_field(entry, "shown"), "shown", -_LARGEST)
        return MemoryMap(lap, size, banks, markers, shown)

    stored = _typed(data.get("memories", {}), dict, "memories")
    memories = {name: memory(entry) for name, entry in stored.items()}
    return PortMap(period, settle, clock, inputs, *probes, values, words, memories)


def encode_blueprint(blueprint: Blueprint) -> dict[str, Any]:
    spans: dict[Span, int] = {}

    def place(span: Span | None) -> int | None:
        return None if span is None else spans.setdefault(span, len(spans))

    owners: dict[Owner | None, int] = {None: 0}

    def stream(lane: Lane) -> list[int]:
        start = lane.start
        return [*map(int, (start.heading, start.i, start.j, start.time, lane.length))]

    return {
        "parts": [
            [p.name, *map(int, (p.symmetry, p.x, p.y, p.time)), p.role, place(p.span)]
            for p in blueprint.parts
        ],
        "lanes": [[*stream(lane), lane.signal] for lane in blueprint.lanes],
        "labels": [[label.text, int(label.x), int(label.y)] for label in blueprint.labels],
        "critical_path": [[place(span), int(time)] for span, time in blueprint.critical_path],
        # No folders, so that the bytes tell nothing of a machine. Both slashes split these paths.
        "spans": [
            [PureWindowsPath(span.file).name, span.line, span.column, span.text[:_LONGEST_LINE]]
            for span in spans
        ],
        "instances": [span.instance for span in spans],
        "owned": [owners.setdefault(part.owner, len(owners)) for part in blueprint.parts],
        "owners": [[owner.kind, owner.name] for owner in owners if owner],
    }


def decode_blueprint(data: Any) -> Blueprint:
    def rows(key: str, *kinds: type | None) -> list[list[Any]]:
        for row in _typed(_field(data, key), list, key):
            if len(_typed(row, list, key)) != len(kinds):
                raise ValueError(f"a row of {key} has the wrong length")
            for value, kind in zip(row, kinds, strict=True):
                if kind is int:
                    _number(value, f"a number in {key}")
                elif kind:
                    _typed(value, kind, f"a field of {key}")
        return data[key]

    spans = [Span(*row) for row in rows("spans", str, int, int, str)]

    owners: list[Owner | None] = [None] * len(rows("parts", str, int, int, int, int, str, None))
    if "owners" in data:
        instances = _typed(_field(data, "instances"), list, "instances")
        spans = [
            Span(span.file, span.line, span.column, span.text, _typed(name, str, "an instance"))
            for span, name in zip(spans, instances, strict=True)
        ]
        known = [None, *(Owner(*row) for row in rows("owners", str, str))]
        if any(o and o.kind not in get_args(get_type_hints(Owner)["kind"]) for o in known):
            raise ValueError("an owner is of no known kind")
        owned = _typed(_field(data, "owned"), list, "owned")
        owners = [known[_number(index, "an owner", 0, len(known) - 1)] for index in owned]

    def place(index: Any) -> Span:
        return spans[_number(index, "a source position", 0, len(spans) - 1)]

    def part(row: list[Any], owner: Owner | None) -> PlacedPart:
        name, symmetry, x, y, time, role, at = row
        _number(symmetry, "a symmetry", 0, len(SYMMETRIES) - 1)
        return PlacedPart(
            name, symmetry, x, y, time, role, None if at is None else place(at), owner
        )

    def lane(heading: int, i: int, j: int, time: int, length: int, signal: str) -> Lane:
        _number(heading, "a heading", 0, len(HEADING_STEPS) - 1)
        return Lane(Glider(heading, i, j, time), length, signal)

    return Blueprint(
        tuple(part(*pair) for pair in zip(data["parts"], owners, strict=True)),
        tuple(lane(*row) for row in rows("lanes", int, int, int, int, int, str)),
        tuple(Label(*row) for row in rows("labels", str, int, int)),
        tuple((place(at), time) for at, time in rows("critical_path", int, int)),
    )


def _each_bit(buses: Mapping[str, tuple[T, ...]], encode: Callable[[T], Any]) -> dict[str, Any]:
    return {name: [encode(bit) for bit in bits] for name, bits in buses.items()}


def _pairs(cells: tuple[Cell, ...]) -> list[list[int]]:
    return [[int(x), int(y)] for x, y in cells]


def _flat(cells: tuple[Cell, ...]) -> list[int]:
    return [int(number) for cell in cells for number in cell]


def _cells(flat: Any) -> tuple[Cell, ...]:
    numbers = [_number(value, "a coordinate") for value in _typed(flat, list, "a list of cells")]
    cells = tuple(zip(numbers[::2], numbers[1::2], strict=False))
    if len(numbers) != 2 * len(set(cells)):
        raise ValueError("a list of cells is uneven or repeats a cell")
    return cells


def _field(data: Any, key: str) -> Any:
    if not isinstance(data, dict) or key not in data:
        raise ValueError(f"`{key}` is missing")
    return data[key]


def _typed(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise ValueError(f"{what} has the wrong type")
    return value


def _number(value: Any, what: str, low: int = -_LARGEST, high: int = _LARGEST) -> int:
    if not low <= _typed(value, int, what) <= high:
        raise ValueError(f"{what} is out of range")
    return value
