"""Give the memories of a compiled pattern new contents, by adding and removing gliders.

Only the loops and the parts on them are redrawn. Lanes further on still carry what was read from
the old contents, which the clock period allows for: no read counts as done at generation 0.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import networkx as nx

from lifecircuit.circuit.model import Compiled, Probe
from lifecircuit.circuit.privacy import without_source_lines
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.images import read_image, split_load_address
from lifecircuit.library.board import unpack
from lifecircuit.life.gliders import PERIOD, transform_cells
from lifecircuit.life.pattern import Cells, symmetric_difference
from lifecircuit.machine.extract.lanes import gun_links
from lifecircuit.machine.extract.probes import ProbeFinder
from lifecircuit.machine.extract.rules import Extraction, check_rules, extract
from lifecircuit.machine.extract.sites import Link, Site
from lifecircuit.machine.extract.stages import Schedule, stages_at
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.behaviour import check_contents

Image = str | os.PathLike[str] | Iterable[int]  # a file, or the words from address 0 on
_ORIGINAL = "use the file that `compile` wrote"


def program(compiled: Compiled, images: Mapping[str, Image]) -> Compiled:
    """Words that an image leaves out become 0."""
    memories = {memory.name: memory for memory in compiled.netlist.memories}
    for name, image in images.items():
        memory = _stored(compiled, name)
        memories[name] = replace(memory, start=_words(memory, image))
    if generation := compiled.pattern.generation:
        message = f"only a pattern at generation 0 can be programmed, and this is at {generation:,}"
        raise LifeCircuitError(message, hint=_ORIGINAL)
    editor = _Editor(extract(compiled))
    for name in images:
        stored, words = compiled.ports.memories[name], memories[name].start
        for bank, probes in enumerate(stored.banks):
            own = words[bank * stored.bank_words :][: stored.bank_words]
            for bit, probe in enumerate(probes):
                editor.fill(probe, name, stored.lap // PERIOD, [word >> bit & 1 for word in own])
    cells = symmetric_difference(compiled.pattern.cells, *editor.flips())
    netlist = replace(compiled.netlist, memories=tuple(memories.values()))
    result = replace(compiled, pattern=replace(compiled.pattern, cells=cells), netlist=netlist)
    if fault := check_contents(check_rules(result), netlist):
        raise LifeCircuitError(
            f"the pattern does not take the new contents: {fault}", hint=_ORIGINAL
        )
    # Any line of the source may spell out the contents that are gone.
    pairs = zip(compiled.netlist.memories, netlist.memories, strict=True)
    is_lost = any(any(old.start) and old.start != new.start for old, new in pairs)
    return without_source_lines(result) if is_lost else result


def _stored(compiled: Compiled, name: str) -> Memory:
    memories = {memory.name: memory for memory in compiled.netlist.memories}
    if name not in memories:
        hint = f"its memories are: {', '.join(memories) or 'none'}"
        raise LifeCircuitError(f"the pattern has no memory `{name}`", hint=hint)
    if f"{name}[0]" in compiled.ports.words:
        message = "a pattern from lifecircuit 0.1 cannot be programmed"
        raise LifeCircuitError(message, hint="compile its source again")
    if name not in compiled.ports.memories:
        form = "registers" if memories[name].writes else "logic"
        raise LifeCircuitError(
            f"`{name}` is built from {form}, so its contents cannot be replaced",
            hint="declare it `stored mem` and compile again",
        )
    return memories[name]


def _words(memory: Memory, image: Image) -> tuple[int, ...]:
    depth = len(memory.start)
    if isinstance(image, str | os.PathLike):
        name, load = split_load_address(os.fspath(image))
        return tuple(read_image(Path(name), memory.width, depth, load=load))
    words: list[int] = []
    for word in map(operator.index, image):
        if len(words) == depth:
            raise LifeCircuitError(f"there are more words than the {depth:,} of `{memory.name}`")
        if not 0 <= word < 1 << memory.width:
            fault = f"{word} does not fit its {memory.width} bits"
            raise LifeCircuitError(f"`{memory.name}[{len(words)}]`: {fault}")
        words.append(word)
    return (*words, *[0] * (depth - len(words)))


@cache
def _own_cells(schedule: Schedule, clock: int) -> dict[int, int]:
    return {stage.mask: stage.own for stage in stages_at(schedule, clock)}


class _Editor:
    """Changes to what the lanes hold, and to what each part did in the slot before generation 0."""

    def __init__(self, found: Extraction):
        self._found = found
        self._finder = ProbeFinder(found.sites, found.links, found.decoration)
        self._graph: nx.DiGraph[Link] = nx.DiGraph()
        self._graph.add_weighted_edges_from(
            (link, onward, len(link.contents))
            for link in found.links
            for onward in link.sink.outputs.values()
        )
        self._contents: dict[Link, list[bool]] = {}
        self._masks: dict[Site, int] = {}

    def _loop(self, first: Link, lap: int) -> list[Link] | None:
        """Any other way round, such as through a reader and back, is longer."""
        if first not in self._graph:
            return None
        lags, paths = nx.single_source_dijkstra(self._graph, first, cutoff=lap)
        assert isinstance(lags, dict) and isinstance(paths, dict)
        ends = (link for link in first.source.inputs.values() if link in lags)
        return next((paths[end] for end in ends if lags[end] + len(end.contents) == lap), None)

    def fill(self, probe: Probe, name: str, lap: int, bits: Sequence[int]) -> None:
        watched = self._finder.find(probe, name)
        if not watched or not (loop := self._loop(watched[0], lap)):
            raise LifeCircuitError(f"a probe of `{name}` is not on a loop", hint=_ORIGINAL)
        # The source of each lane sends word (t - offset) % lap in slot t.
        offset, inverted, lanes = probe.phase // PERIOD - watched[1], probe.inverted, []
        for link, onward in zip(loop, [*loop[1:], loop[0]], strict=True):
            lanes.append((link, offset, inverted))
            offset += len(link.contents)
            inverted ^= not onward.when >> link.input & 1
        changed = {}  # the new bit, by word
        for link, offset, inverted in lanes:
            for slot, full in enumerate(link.contents, -len(link.contents)):
                word = (slot - offset) % lap
                if word < len(bits) and bits[word] != full ^ inverted:
                    changed[word] = bool(bits[word])
                    self._send(link, slot, not full)
        for before, (link, offset, inverted) in zip([loop[-1], *loop], lanes, strict=False):
            for slot in (-2, -1):  # the design rules look so far back at a part's outputs
                if (word := (slot - offset) % lap) in changed:
                    sends = changed[word] ^ inverted
                    self._act(link.source, slot, link.when ^ (not sends) << before.input, link)

    def _send(self, link: Link, slot: int, full: bool) -> None:
        if -slot <= len(link.contents):
            self._contents.setdefault(link, list(link.contents))[slot] = full
        elif slot == -1:  # the next part has already acted on it
            others = self._found.stages[link.sink].mask & ~(1 << link.input)
            self._act(link.sink, slot, others | _guns(link.sink) | full << link.input)

    def _act(self, site: Site, slot: int, mask: int, done: Link | None = None) -> None:
        if slot == -1:
            self._masks[site] = mask
        for link in site.outputs.values():
            if link is not done:
                self._send(link, slot, link.when == mask)

    def flips(self) -> Iterator[Cells]:
        for link, contents in self._contents.items():
            for slot, (old, new) in enumerate(zip(link.contents, contents, strict=True)):
                if old != new and (age := PERIOD * (len(contents) - slot)) in link.window:
                    yield link.glider.cells(age)
        for site in {*self._masks, *(link.sink for link in self._contents)}:
            stage, opens = self._found.stages[site], site.schedule.opens
            mask = self._masks.get(site, stage.mask)
            if -site.origin >= opens:  # it has begun slot 0
                lanes = (self._contents.get(link, link.contents) for link in site.inputs.values())
                sides = zip(site.inputs, lanes, strict=True)
                mask = _guns(site) | sum(lane[0] << side for side, lane in sides if lane)
            own = _own_cells(site.schedule, opens + (-site.origin - opens) % PERIOD)[mask]
            yield transform_cells(unpack(own ^ stage.own), site.placed.symmetry, *site.place)


def _guns(site: Site) -> int:
    return sum(1 << side for side, link in site.inputs.items() if gun_links(link))
