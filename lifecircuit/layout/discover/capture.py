"""Turns a finished draft into a block, and works out its delays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np

from lifecircuit.layout.db.claims import free_run
from lifecircuit.layout.discover.beam import Beam, Beginning, Stand, clearances
from lifecircuit.library.block import Block, Delay, Member, Port, Step
from lifecircuit.library.tracing import End, exact_delays, inner_flights, state_probe
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.network import Link, Role

_LEAST_PROBED_RUN = 8
_LEAST_CLEARANCE, _AMPLE_CLEARANCE = 80, 200  # units of free lane at the ends of a row


class Capture:
    """The `arriving` and `leaving` wires become ports.

    Each wire of a row is cut after so many of its turns; the rest are the next block's.
    """

    def __init__(
        self, beam: Beam, draft: Beginning, arriving: Sequence[int], leaving: Sequence[int],
        cuts: Mapping[int, int],
    ) -> None:  # fmt: skip
        self._network, self._variants = beam.network, beam.catalogue.variants
        self._members: list[Member] = []
        nodes = {node: self._add(spot) for node, spot in sorted(draft.spots.items())}
        # Of each wire: the outputs along it and the inputs, in the polarity of its source.
        self._legs: list[list[Port]] = []
        entries: list[list[Port]] = []
        for index, wire in enumerate(self._network.wires):
            legs = [nodes[wire.source][beam.pin(index, 1)]] if wire.source in nodes else []
            entries.append([])
            for number, (variant, u, v, time) in enumerate(draft.turns.get(index, ())):
                if number >= cuts.get(index, number + 1):
                    u, v = u - draft.step[0], v - draft.step[1]
                    time -= draft.step[2] + PERIOD * wire.shift
                entry, leg = self._add(Stand(variant, u, v, time))
                entries[-1].append(entry.flipped(legs[-1].inverted))
                legs.append(leg.flipped(legs[-1].inverted))
            if wire.sink in nodes:
                entries[-1].append(nodes[wire.sink][beam.pin(index, -1)].flipped(wire.negated))
            self._legs.append(legs)
        inputs = [entries[wire][cuts.get(wire, 0)] for wire in arriving]
        outputs = []
        for pin, index in enumerate(leaving):
            negated = self._network.wires[index].negated
            if pin < len(cuts):
                index, inputs[pin] = arriving[pin], inputs[pin].flipped(negated)
            outputs.append(self._legs[index][cuts.get(index, 0)].flipped(negated))
        step = Step(*draft.step) if cuts else None
        self.block = Block(tuple(self._members), tuple(inputs), tuple(outputs), step=step)

    def _add(self, spot: Stand) -> list[Port]:
        variant, first = self._variants[spot.variant], len(self._members)
        self._members += variant.members(*spot[1:])
        ports = *variant.block.inputs, *variant.block.outputs
        return [port._replace(member=first + port.member) for port in ports]

    def timed(self) -> Block | None:
        """With its delays by all paths, and the state of any loop, if there is room to watch it."""
        block, wires, legs = self.block, self._network.wires, self._legs
        for index in (n for n, wire in enumerate(wires) if wire.link is Link.CLOSING):
            runs = {f.source: free_run(block.members, f)[1] for f in inner_flights(block)}
            source = self._network.nodes[wires[index].source]
            stems = source.inputs if source.role is Role.SPLIT else []
            around = [leg.flipped(wires[n].negated) for n in stems for leg in legs[n]] + legs[index]
            around = [leg.flipped(wires[index].negated and not stems) for leg in around]
            block = replace(block, state=max(around, key=lambda leg: runs[leg[:2]]))
            if max(runs[leg[:2]] for leg in around) < _LEAST_PROBED_RUN:
                return None
        ends = (own[-1:] for w, own in zip(wires, legs, strict=True) if w.link is not Link.PLAIN)
        cuts = {leg[:2] for own in ends for leg in own}
        block = replace(block, delays=tuple(path_delays(block, cuts)))
        return _through_loop(block) if any(w.link is Link.SAMPLED for w in wires) else block


def exact_block(
    beam: Beam, draft: Beginning, arriving: Sequence[int], leaving: Sequence[int]
) -> Block | None:
    """A row is cut where wires reach its ends most easily, unless that is nowhere."""
    wires = beam.row.wires
    options = product(*(range(len(draft.turns[wire]) + 1) for wire in wires))
    cuts = (dict(zip(wires, option, strict=True)) for option in options)
    blocks = [Capture(beam, draft, arriving, leaving, cut).block for cut in cuts]
    if wires:
        free = np.minimum(clearances(blocks, len(wires)), _AMPLE_CLEARANCE)
        if not (fits := free.min(axis=1) >= _LEAST_CLEARANCE).any():
            return None
        blocks = [blocks[np.argmax(fits * free.sum(axis=1))]]
    return replace(blocks[0], delays=exact_delays(blocks[0]))


def centred(block: Block) -> Block:
    x, y = (np.mean([(member.x, member.y) for member in block.members], axis=0) // -1).tolist()
    early = -min(member.time for member in block.members) // PERIOD * PERIOD
    members = tuple(member.transformed(0, int(x), int(y), early) for member in block.members)
    return replace(block, members=members)


def _through_loop(block: Block) -> Block:
    """A port's window reaches what it reads by way of the loop, whose lap the layout adds."""
    window, *_, old = (block.members[port.member].input(port.number) for port in block.inputs)
    later, new = old.time - window.time, len(block.outputs) - 1
    added = (
        Delay(0, side, least + later, most + later)
        for pin, side, least, most in block.delays
        if pin == len(block.inputs) - 1 and side != new
    )
    return replace(block, delays=(*block.delays, *added))


def path_delays(block: Block, cuts: set[End]) -> Iterator[Delay]:
    """Walk from each input, by every path that does not pass one of the `cuts`."""
    graph: nx.DiGraph[tuple[str, int, int]] = nx.DiGraph()
    members, flights = block.members, inner_flights(block)
    sources = [flight.source for flight in flights] + [port[:2] for port in block.outputs]
    for sink in [flight.sink for flight in flights] + [port[:2] for port in block.inputs]:
        for source in (source for source in sources if source[0] == sink[0]):
            through = members[sink[0]].output(source[1]).time - members[sink[0]].input(sink[1]).time
            graph.add_edge(("in", *sink), ("out", *source), time=through)
    for source, sink, _, length in (flight for flight in flights if flight.source not in cuts):
        graph.add_edge(("out", *source), ("in", *sink), time=PACE * length)
    ends = [(port, 0) for port in block.outputs]
    if state := block.state:
        ends.append(
            (state, state_probe(block).time - members[state.member].output(state.number).time)
        )
    for pin, start in enumerate(block.inputs):
        for side, (end, further) in enumerate(ends):
            paths = nx.all_simple_paths(graph, ("in", *start[:2]), ("out", *end[:2]))
            times = [nx.path_weight(graph, path, "time") + further for path in paths]
            if times:
                yield Delay(pin, side, int(min(times)), int(max(times)))
