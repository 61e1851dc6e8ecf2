"""A circuit as the page reads it: ports, probes, the overlay and the source behind it.

What comes by the thousand is a flat list of numbers, with so many to a row.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any, Generic, TypeVar

from lifecircuit.circuit.model import Blueprint, Compiled, PortMap, Probe
from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell, Pattern
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.present.regions import Region, least_scale
from lifecircuit.present.scene import Scene, build_scene, read_levels, stretch_count
from lifecircuit.present.shapes import Point, lane_ends
from lifecircuit.run.running import RunningCircuit

_FIRST_LAP = 17 * PERIOD  # of the memories in `PortMap.words`
_LONGEST_LINE = 200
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
        file, text = PureWindowsPath(span.file).name, span.text.strip()[:_LONGEST_LINE].strip()
        return self[file, span.line, text, span.instance]


def describe_design(subject: Compiled | Pattern) -> dict[str, Any]:
    if not isinstance(subject, Compiled):
        nothing = PortMap(PERIOD, 0, None, {}, {}), Netlist("", (), {}, {}), Blueprint()
        return describe_design(Compiled(subject, *nothing)) | {"settle": None, "settled": False}
    ports, scene = subject.ports, build_scene(subject)
    # The page draws with the first of these, which it finds by their places in the list.
    probes = [glow.probe for glow in scene.glows] + [stretch.probe for stretch in scene.stretches]
    described = _ports(subject, probes)
    levels = {}
    if probes:
        levels = dict(read_levels(RunningCircuit(subject.pattern, ports, "bitparallel"), probes))
    described["memories"] = [
        _memory(subject, memory, probes) for memory in subject.netlist.memories
    ]
    return (
        described
        | _overlay(subject, scene)
        | {
            "probes": _pack_probes(probes),
            "levels": [int(levels.get(probe, False)) for probe in probes],
            "firstLaneProbe": len(scene.glows),
            "drawnProbes": len(scene.glows) + len(scene.stretches),
        }
    )


def _ports(compiled: Compiled, probes: list[Probe]) -> dict[str, Any]:
    ports, netlist = compiled.ports, compiled.netlist

    def buses(named: Mapping[str, Sequence[Probe | None]]) -> list[dict[str, Any]]:
        """Those of which optimisation has left every bit."""
        return [
            _format(netlist, name) | {"bits": [_add(probes, probe) for probe in bits if probe]}
            for name, bits in named.items()
            if all(bits)
        ]

    return {
        "period": ports.period,
        "settle": ports.settle,
        "clock": ports.clock,
        # A file that has been run, or whose clock has yet to meet its inputs, may be in mid-change.
        "settled": not (
            compiled.pattern.generation or (ports.clock and any(ports.values.values()))
        ),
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
            }
            for display in netlist.displays
        ],
        "pace": netlist.pace or (_PACE_WITH_KEYS if netlist.keys else 1),
        "keys": [
            {"key": key.key, "port": list(ports.inputs).index(key.input), "value": hex(key.value)}
            for key in netlist.keys
        ],
    }


def _format(netlist: Netlist, name: str) -> dict[str, Any]:
    shown = netlist.format(name)
    names = [[member, hex(code)] for member, code in shown.names]
    return {"name": name, "signed": shown.signed, "names": names, "element": shown.element}


def _memory(compiled: Compiled, memory: Memory, probes: list[Probe]) -> dict[str, Any]:
    """Each slot of a lap lists the bits that pass in it, as rows of address, bit and probe."""
    ports = compiled.ports
    slots: dict[int, list[int]] = {}
    stored, numbers, unseen = ports.memories.get(memory.name), _Numbering[Probe](), []
    looped = f"{memory.name}[0]" in ports.words  # if not, nor stored, it is built of registers
    for address in range(len(memory.start) if memory.writes else 0):
        name = f"{memory.name}[{address}]"
        if stored:
            bits: Sequence[Probe | None] = stored.word(address)
        else:
            bits = ports.words.get(name) or ports.registers.get(name) or (None,)
        if not all(bits):
            unseen.append(address)
        for bit, probe in enumerate(bits):
            if probe:
                slot, phase = divmod(probe.phase, PERIOD)
                row = address, bit, len(probes) + numbers[replace(probe, phase=phase)]
                slots.setdefault(slot, []).extend(row)
    probes += numbers
    return _format(compiled.netlist, memory.name) | {
        "width": memory.width,
        "start": [hex(word) for word in memory.start],
        "writable": bool(memory.writes),
        "unseen": unseen,
        "lap": stored.lap if stored else _FIRST_LAP if looped else PERIOD,
        "opens": stored.shown if stored else ports.settle,
        "slots": sorted(slots.items()),
    }


def _overlay(compiled: Compiled, scene: Scene) -> dict[str, Any]:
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
    for lane in blueprint.lanes:
        lanes += *_flat(lane_ends(lane)), stretch_count(lane), words[lane.signal]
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
        "places": list(places),
        "glows": [{"points": _flat(glow.points)} for glow in scene.glows],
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
        "labels": [{"points": [label.x, label.y], "text": label.text} for label in scene.labels],
        "lettered": scene.lettered,
    }


def _region(regions: Sequence[Region], region: Region) -> dict[str, Any]:
    return {
        "kind": region.owner.kind,
        "name": region.owner.name,
        "shortName": region.short_name,
        "detail": region.detail,
        "parent": region.parent,
        "colour": region.colour,
        "loops": list(map(_flat, region.loops)),
        "anchors": region.anchors,
        "top": region.top,
        "size": region.size,
        "isLandmark": region.is_landmark,
        "leastZoom": least_scale(regions, region),
    }


def _add(probes: list[Probe], probe: Probe) -> int:
    probes.append(probe)
    return len(probes) - 1


def _pack_probes(probes: Iterable[Probe]) -> dict[str, Any]:
    """Rows of shape, x, y, phase and inversion."""
    shapes = _Numbering[tuple[Cell, ...]]()
    rows: list[int] = []
    for probe in probes:
        left, top = probe.cells[0] if probe.cells else (0, 0)
        shape = shapes[tuple((x - left, y - top) for x, y in probe.cells)]
        rows += shape, left, top, probe.phase, int(probe.inverted)
    return {"shapes": list(map(_flat, shapes)), "rows": rows}


def _flat(points: Iterable[Point]) -> list[float]:
    return [coordinate for point in points for coordinate in point]
