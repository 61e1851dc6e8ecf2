"""A circuit as the page reads it: ports, probes, the overlay and the source behind it.

What comes by the thousand is a flat list of numbers, with so many to a row.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Generic, TypeVar

from lifecircuit.circuit.critical import rest_of_the_time
from lifecircuit.circuit.model import Blueprint, Compiled, MemoryMap, PortMap, Probe
from lifecircuit.diagnostics import Span
from lifecircuit.engines.choose import choose_engine
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell, Pattern
from lifecircuit.netlist.nodes import Display, Memory, Netlist
from lifecircuit.netlist.quoting import quotable
from lifecircuit.present import rules
from lifecircuit.present.console import console_ports
from lifecircuit.present.plane import camel_case
from lifecircuit.present.regions import Region, least_scale
from lifecircuit.present.scene import Scene, build_scene
from lifecircuit.present.shapes import Point
from lifecircuit.run.running import RunningCircuit

_FIRST_LAP = 17 * PERIOD  # of the memories in `PortMap.words`
_PACE_WITH_KEYS = 4  # clock cycles a second

_Key = TypeVar("_Key", bound=Hashable)


class _Numbering(dict[_Key, int], Generic[_Key]):
    """Numbers things in the order in which they are first looked up."""

    def __missing__(self, key: _Key) -> int:
        return self.setdefault(key, len(self))


class _Places(_Numbering[tuple[str, int, str, str]]):
    """Lines of the source, once for each instance that they built."""

    def of(self, span: Span | None) -> int:
        if span is None:
            return -1
        span = quotable(span)
        return self[span.file, span.line, span.text, span.instance]


class _ProbeRows:
    """Rows of shape, x, y, phase, period and inversion, for `web/probes.js`."""

    def __init__(self) -> None:
        self.shapes = _Numbering[tuple[Cell, ...]]()
        self.rows: list[int] = []

    def add(self, probe: Probe, lap: int | None = None) -> int:
        left, top = probe.cells[0] if probe.cells else (0, 0)
        shape = self.shapes[tuple((x - left, y - top) for x, y in probe.cells)]
        row = shape, left, top, probe.phase, lap or probe.period, int(probe.inverted)
        self.rows += row
        return len(self.rows) // len(row) - 1

    def word(self, bits: Sequence[Probe | None], lap: int | None = None) -> list[int] | None:
        """None, unless optimisation has left every bit."""
        return [self.add(bit, lap) for bit in bits if bit] if all(bits) else None


def describe_design(subject: Compiled | Pattern) -> dict[str, Any]:
    if not isinstance(subject, Compiled):
        nothing = PortMap(PERIOD, 0, None, {}, {}), Netlist("", (), {}, {}), Blueprint()
        return describe_design(Compiled(subject, *nothing)) | {"settle": None, "settled": False}
    probes = _ProbeRows()
    return {
        **_ports(subject, probes),
        "memories": [_memory(subject, memory, probes) for memory in subject.netlist.memories],
        **_overlay(subject, build_scene(subject), probes),
        "probes": {"shapes": list(map(_flat, probes.shapes)), "rows": probes.rows},
    }


def _is_settled(compiled: Compiled) -> bool:
    """A file that has been run, or whose clock has yet to meet its inputs, may be in mid-change."""
    pattern, ports = compiled.pattern, compiled.ports
    if pattern.generation or ports.clock or not ports.inputs:
        return not (pattern.generation or any(ports.values.values()))
    # So may one in which a switch was flipped by hand.
    return not len(RunningCircuit(pattern, ports, choose_engine(pattern, ports.period)).unrest())


def _ports(compiled: Compiled, probes: _ProbeRows) -> dict[str, Any]:
    ports, netlist = compiled.ports, compiled.netlist

    def buses(named: Mapping[str, Sequence[Probe | None]]) -> list[dict[str, Any]]:
        return [
            _format(netlist, name) | {"bits": probes.word(bits)}
            for name, bits in named.items()
            if all(bits)
        ]

    console = (
        console_ports(netlist, list(ports.inputs), list(ports.outputs)) if ports.clock else None
    )
    return {
        "period": ports.period,
        "settle": ports.settle,
        "clock": ports.clock,
        "unproved": ports.unproved,
        "settled": _is_settled(compiled),
        "inputs": [
            _format(netlist, name)
            | {
                "bits": [_flat(switch.toggle) for switch in bits],
                "value": hex(ports.values.get(name, 0)),
            }
            for name, bits in ports.inputs.items()
        ],
        "outputs": buses(ports.outputs),
        "registers": buses(
            {
                name: bits
                for name, bits in ports.registers.items()
                if name not in ports.outputs and not netlist.word_named(name)
            }
        ),
        "displays": [
            {
                "output": display.output,
                "kind": display.kind,
                "columns": display.columns,
                "order": display.reading_order(len(ports.outputs[display.output])),
                "spells": display.spells,
                "hexadecimal": _in_hex(netlist, display),
            }
            for display in netlist.displays
        ],
        "console": console,
        "pace": netlist.pace or (None if console else _PACE_WITH_KEYS if netlist.keys else 1),
        "keys": [
            {"key": key.key, "port": list(ports.inputs).index(key.input), "value": hex(key.value)}
            for key in netlist.keys
        ],
    }


def _in_hex(netlist: Netlist, display: Display) -> bool:
    """The netlist does not name the base of its digits, but their gates have the `show` line."""
    spans = (netlist.nodes[bit].span for bit in netlist.outputs[display.output])
    asks = re.compile(rf"\bshow\s+{re.escape(display.spells)}\s+as\s+hex\b")
    return bool(display.spells) and any(span and asks.search(span.text) for span in spans)


def _format(netlist: Netlist, name: str) -> dict[str, Any]:
    shown = netlist.format(name)
    names = [[member, hex(code)] for member, code in shown.names]
    return {"name": name, "signed": shown.signed, "names": names, "element": shown.element}


def _memory(compiled: Compiled, memory: Memory, probes: _ProbeRows) -> dict[str, Any]:
    """A bank is the probes of its loops, and `group` says where in them its first words lie."""
    ports, depth = compiled.ports, len(memory.start)
    described = _format(compiled.netlist, memory.name) | {
        "width": memory.width,
        "depth": depth,
        "writable": bool(memory.writes),
        "columns": memory.screen,
    }
    if stored := ports.memories.get(memory.name):
        first_copy = stored.banks[: -(-depth // stored.bank_words)]
        return described | {
            **_placing(stored),
            "banks": [probes.word(loops, stored.lap) for loops in first_copy],
            "opens": stored.shown,
        }
    if not memory.writes:  # it was built as logic
        return described | {"fixed": list(map(hex, memory.start))}
    # It was built of registers or, by version 0.1, of loops with a probe for each word.
    names = [f"{memory.name}[{address}]" for address in range(depth)]
    words, lap = (ports.words, _FIRST_LAP) if names[0] in ports.words else (ports.registers, None)
    banks = [probes.word(words.get(name, (None,)), lap) for name in names]
    placing = {"bankWords": 1, "group": [[(bit, 0) for bit in range(memory.width)]], "stride": 0}
    return described | placing | {"banks": banks, "opens": ports.settle}


def _placing(stored: MemoryMap) -> dict[str, Any]:
    """A loop and a delay for each bit of the first words, until they repeat `stride` later.
    Each bank rotates those bits by its shift."""
    shifts, stored = stored.shifts, replace(stored, shifts=())
    loops = {probe.cells: (number, probe.phase) for number, probe in enumerate(stored.banks[0])}
    group: list[list[tuple[int, int]]] = []
    stride = 0
    for address in range(stored.bank_words):
        bits = stored.word(address)
        word = [(loops[bit.cells][0], bit.phase - loops[bit.cells][1]) for bit in bits]
        if group and word[0][0] == group[0][0][0]:
            stride = word[0][1] - group[0][0][1]
            break
        group.append(word)
    return {"bankWords": stored.bank_words, "group": group, "stride": stride, "shifts": shifts}


def _overlay(compiled: Compiled, scene: Scene, probes: _ProbeRows) -> dict[str, Any]:
    ports, blueprint = compiled.ports, compiled.blueprint
    places, words, hulls = _Places(), _Numbering[str](), _Numbering[tuple[Point, ...]]()
    homes = {
        id(blueprint.parts[member]): number
        for number, region in enumerate(scene.regions)
        for member in region.members
    }
    parts: list[float] = []
    for outline in scene.outlines:
        part = outline.part
        hull = hulls[tuple((x - part.x, y - part.y) for x, y in outline.points)]
        named = words[part.name], words[part.role], places.of(part.span), homes.get(id(part), -1)
        parts += hull, part.x, part.y, *named
    lanes: list[float] = []
    for beam in scene.beams:
        lanes += *beam.start, *beam.end, beam.count, probes.add(beam.probe), words[beam.signal]
    netlist = compiled.netlist
    declared = {("register", r.name): places.of(r.span) for r in netlist.registers}
    declared |= {("memory", m.name): places.of(m.span) for m in netlist.memories}
    for span in dict.fromkeys(node.span for node in netlist.nodes):
        places.of(span)
    return {
        "parts": parts,
        "hulls": list(map(_flat, hulls)),
        "lanes": lanes,
        "words": list(words),
        "regions": [
            _region(scene.regions, region)
            | {"declared": declared.get((region.owner.kind, region.owner.name), -1)}
            for region in scene.regions
        ],
        "path": [[places.of(span), time] for span, time in blueprint.critical_path],
        "route": blueprint.critical_route,
        "rest": rest_of_the_time(compiled),
        "places": list(places),
        "glows": [{"points": _flat(g.points), "probe": probes.add(g.probe)} for g in scene.glows],
        "terminals": [
            {
                "points": terminal.centre,
                "name": terminal.name,
                "port": list(ports.outputs if terminal.probe else ports.inputs).index(
                    terminal.port
                ),
                "bit": terminal.bit,
                "isInput": terminal.probe is None,
            }
            for terminal in scene.terminals
        ],
        "rules": _rules(scene),
    }


def _rules(scene: Scene) -> dict[str, Any]:
    return {
        "inks": list(map(_fields, rules.inks(scene))),
        "names": list(map(_fields, rules.names(scene))),
        "partName": _fields(rules.PART_NAME),
        "cellOpacity": rules.cell_opacity(scene),
        "outputZoom": rules.output_zoom(scene),
        "cellShare": rules.CELL_SHARE,
        "markerRadius": rules.MARKER_RADIUS,
        "plate": rules.PLATE,
        "outlineZoom": rules.OUTLINE_ZOOM,
        "gridZoom": rules.GRID_ZOOM,
        "longestName": rules.LONGEST_NAME,
        "mostNames": rules.MOST_NAMES,
    }


def _fields(rule: rules.Ink | rules.PlacedName) -> dict[str, Any]:
    return {camel_case(name): value for name, value in asdict(rule).items()}


def _region(regions: Sequence[Region], region: Region) -> dict[str, Any]:
    return {
        "kind": region.owner.kind,
        "name": region.owner.name,
        "shortName": region.short_name,
        "detail": region.detail,
        "parent": region.parent,
        "colour": region.colour,
        "loops": list(map(_flat, region.loops)),
        "size": region.size,
        "leastZoom": least_scale(regions, region),
    }


def _flat(points: Iterable[Point]) -> list[float]:
    return [coordinate for point in points for coordinate in point]
