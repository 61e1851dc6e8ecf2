"""Opens some ports of a mapped network to the outside, as lanes that keep in step."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import networkx as nx

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import (
    EXACT_FRAME,
    Catching,
    Link,
    Network,
    Node,
    Opening,
    Pin,
    Role,
    Wire,
)
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.options import Side, Stream

MAX_LANES = 256
_USUAL_LINE = 6  # slots, until a placement tells more


def check_streams(netlist: Netlist, streams: Sequence[Stream]) -> None:
    ports, seen = {**netlist.inputs, **netlist.outputs}, set[str]()
    for stream in streams:
        if stream.name not in ports:
            hint = suggestion(stream.name, ports, f"the ports are: {', '.join(ports)}")
            if stream.name.rpartition(":")[0] in ports:
                hint = f"the sides are: {', '.join(get_args(Side))}"
            raise LifeCircuitError(f"there is no port `{stream.name}` to open", hint=hint)
        if stream.name in seen:
            raise LifeCircuitError(f"`{stream.name}` is opened twice", hint="name it once")
        if stream.pulse and not netlist.is_sequential:
            raise LifeCircuitError(
                f"`{netlist.name}` has no register or RAM, and so no clock for pulses",
                hint="use --stream, or keep a value in a `reg`",
            )
        if netlist.screen and (stream.pulse or stream.side == "left"):
            raise LifeCircuitError(
                f"`{stream.name}` cannot be opened in this way beside a screen",
                hint="use --stream, at any side but the left",
            )
        seen.add(stream.name)
    if (lanes := sum(len(ports[name]) for name in seen)) > MAX_LANES:
        hint = f"at most {MAX_LANES} can be laid out"
        raise LifeCircuitError(f"the design would have {lanes:,} open lanes", hint=hint)


def is_timed(netlist: Netlist, streams: Sequence[Stream]) -> bool:
    """Whether the very slot counts in which a glider comes in."""
    catches = any(stream.pulse and stream.name in netlist.inputs for stream in streams)
    return catches or _is_pipeline(netlist, streams)


def _is_pipeline(netlist: Netlist, streams: Sequence[Stream]) -> bool:
    """Whether gliders of different slots bring different questions, which must not mix."""
    names = {stream.name for stream in streams}
    both = names & netlist.inputs.keys() and names & netlist.outputs.keys()
    return bool(both) and not netlist.is_sequential


@dataclass(frozen=True, slots=True)
class OpenMapper(Mapper):
    def cover(self, blocks: Collection[str] = (), period: int = 0, dividers: int = 0) -> Network:
        exact = _is_pipeline(self.source, self.options.streams)
        # The ways through a block differ in length.
        network = Mapper.cover(self, () if exact else blocks, period, dividers)
        _list_openings(network, self.options.streams)
        if exact:
            network.abreast = _nodes(network, is_input=True)
            network.answers = _keep_in_step(network, network.abreast, _nodes(network, False))
        elif any(opening.pulse for opening in network.openings):
            _add_pulses(network)
        return network


def _list_openings(network: Network, streams: Sequence[Stream]) -> None:
    """In the order of the design's ports. By default they keep away from banks and screens."""
    banked = network.screen or any(node.is_beside for node in network.nodes)
    sides = ("top", "bottom") if banked else ("left", "right")
    for ports, usual in zip((network.inputs, network.outputs), sides, strict=True):
        for name, nodes in ports.items():
            for stream in (stream for stream in streams if stream.name == name):
                side, is_input = stream.side or usual, ports is network.inputs
                network.openings.append(Opening(name, is_input, side, stream.pulse, list(nodes)))


def _nodes(network: Network, is_input: bool, pulses: bool = False) -> list[int]:
    chosen = (o for o in network.openings if (o.is_input, o.pulse) == (is_input, pulses))
    return [node for opening in chosen for node in opening.nodes]


def _keep_in_step(
    network: Network, starts: Sequence[int], ends: Sequence[int], abreast: bool = True
) -> list[int]:
    """Put a delay line on each wire of every meeting of streams, up to the `ends`.

    Those may be kept `abreast`, as if they met. Returns the ones that the streams reach.
    """
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from([*starts, *ends])
    graph.add_edges_from((w.source, w.sink) for w in network.wires if w.link is Link.PLAIN)
    reached = set(starts).union(*nx.bfs_layers(graph, list(starts)))
    needed = set(ends).union(*nx.bfs_layers(graph.reverse(copy=False), list(ends)))
    # The placer may hang any reader of a tree from any of its splitters.
    trees = {w.tree for w in network.wires if w.source in reached and w.sink in needed}
    for wire in network.wires:
        if wire.tree in trees and wire.source in reached:
            wire.frame = EXACT_FRAME
    meeting = reached & needed

    def pad(wires: Iterable[int]) -> None:
        streams = [wire for wire in wires if network.wires[wire].source in meeting]
        if len(streams) > 1:
            network.stages.append([_delay(network, wire) for wire in streams])

    for node in nx.lexicographical_topological_sort(graph.subgraph(meeting)):
        pad(network.nodes[node].inputs)
    if abreast:
        pad(network.nodes[end].inputs[0] for end in ends)
    return [end for end in ends if end in reached]


def _add(network: Network, role: Role, like: int, name: str = "") -> int:
    model = network.nodes[like]
    network.nodes.append(Node(role, name, model.span, owner=model.owner))
    return len(network.nodes) - 1


def _connect(network: Network, wire: Wire) -> int:
    """Add a wire that is a fan-out tree of its own."""
    index, wire.tree = len(network.wires), max(other.tree for other in network.wires) + 1
    network.wires.append(wire)
    network.nodes[wire.source].outputs[wire.output] = index
    network.nodes[wire.sink].inputs.append(index)
    return index


def _interpose(network: Network, index: int, role: Role, name: str = "") -> int:
    """End a wire at a new node, whose first output goes on to where it ended."""
    wire = network.wires[index]
    node, inputs = _add(network, role, wire.sink, name), network.nodes[wire.sink].inputs
    _connect(network, replace(wire, source=node, output=0))
    inputs[inputs.index(index)] = inputs.pop()
    wire.sink, wire.negated, wire.link, wire.shift = node, False, Link.PLAIN, 0
    network.nodes[node].inputs.append(index)
    return node


def _delay(network: Network, wire: int) -> int:
    line = _interpose(network, wire, Role.DELAY, "padding")
    network.nodes[line].slots = _USUAL_LINE
    return line


def _copies(network: Network, source: int, output: int, count: int) -> list[Pin]:
    """So many pins that carry what one does, exactly."""
    pins = [(source, output)]
    while len(pins) < count:
        splitter = _add(network, Role.SPLIT, source)
        _connect(network, Wire(splitter, *pins.pop(0), frame=EXACT_FRAME))
        pins += [(splitter, 0), (splitter, 1)]
    return pins


def _strobe(network: Network) -> int:
    """A gate whose output 1 sends one glider in each cycle: the first of the clock's pulse."""
    clock = network.clock
    assert clock is not None
    _, pulse = sorted(network.nodes[clock.node].outputs.items())[clock.side]
    tap = _interpose(network, pulse, Role.SPLIT)
    network.nodes[tap].span, network.nodes[tap].owner = None, network.nodes[clock.node].owner
    splitter, gate = _add(network, Role.SPLIT, tap), _add(network, Role.GATE, tap, "strobe")
    _connect(network, Wire(splitter, tap, 1))
    for late in (0, 1):
        _connect(network, Wire(gate, splitter, late, frame=EXACT_FRAME, shift=late))
    return gate


def _add_pulses(network: Network) -> None:
    strobe = _strobe(network)
    entries, levels = (_nodes(network, is_input, pulses=True) for is_input in (True, False))
    strobes = iter(_copies(network, strobe, 1, len(levels) + bool(entries)))
    for opening in (o for o in network.openings if o.pulse and not o.is_input):
        for bit, level in enumerate(opening.nodes):
            opening.nodes[bit] = _let_out(network, level, next(strobes))
    if entries:
        wait = _add(network, Role.DELAY, strobe, "strobe")
        network.nodes[wait].slots = _USUAL_LINE
        _connect(network, Wire(wait, *next(strobes), frame=EXACT_FRAME))
        strobes = iter(_copies(network, wait, 0, 2 * len(entries)))
        clearers, samplers = zip(*(_catch(network, e, strobes) for e in entries), strict=True)
        network.catching = Catching(strobe, wait, clearers[0])
        network.abreast = [network.wires[network.nodes[wait].outputs[0]].sink, *entries]
        _keep_in_step(network, network.abreast, samplers, abreast=False)
    _keep_in_step(network, [strobe], _nodes(network, is_input=False, pulses=True))


def _let_out(network: Network, level: int, strobe: Pin) -> int:
    """The steady output stays inside, for benches and viewers. Returns the end of the pulses."""
    name, wire = network.nodes[level].name, network.nodes[level].inputs[0]
    negated, copy = network.wires[wire].negated, _interpose(network, wire, Role.SPLIT)
    gate, end = (
        _add(network, Role.GATE, level, f"pulse {name}"),
        _add(network, Role.OUTPUT, level, name),
    )
    _connect(network, Wire(gate, *strobe))
    _connect(network, Wire(gate, copy, 1, negated, Link.SAMPLED))
    _connect(network, Wire(end, gate, 3))
    return end


def _catch(network: Network, entry: int, strobes: Iterator[Pin]) -> tuple[int, int]:
    """One latch notes any glider. As a cycle starts, the strobe clears it and moves it to another.

    Returns the gate before each latch.
    """
    name = f"catcher {network.nodes[entry].name}"
    clearer, first, sampler, second = (
        _add(network, role, entry, name) for role in (Role.GATE, Role.BLOCK) * 2
    )
    network.nodes[first].block = network.nodes[second].block = "latch"
    readers = network.nodes[second].outputs[0] = network.nodes[entry].outputs[0]
    network.wires[readers].source = second
    one, other = _copies(network, entry, 0, 2)
    for wire in (
        Wire(clearer, *next(strobes)),
        Wire(clearer, *one),
        Wire(first, clearer, 1),  # never together with a glider that sets it
        Wire(first, *other),
        Wire(sampler, *next(strobes)),
        Wire(sampler, first, 0, shift=1),
        Wire(second, sampler, 1, frame=EXACT_FRAME),
        Wire(second, sampler, 3, frame=EXACT_FRAME),
    ):
        _connect(network, wire)
    return clearer, sampler
