"""Sets up each try, and ranks what the tries find."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from inspect import signature
from random import Random

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.choices import choose_blocks
from lifecircuit.layout.db.claims import entrance, exit_of
from lifecircuit.layout.discover.beam import AREA_COST, OPEN_ENDS, Beam, Row
from lifecircuit.layout.discover.capture import Capture, centred, exact_block, path_delays
from lifecircuit.layout.discover.latches import gated_latches, latches
from lifecircuit.layout.discover.recipes import RECIPES, SERIAL
from lifecircuit.library.block import Block, Port
from lifecircuit.library.blocks import GATED_LATCH, LATCH, LOOP, RING
from lifecircuit.library.rings import least_lap, resized, windings
from lifecircuit.library.spiral import WINDINGS, coil
from lifecircuit.library.tracing import exact_delays
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.network import EXACT_FRAME, Network, Role
from lifecircuit.mapping.serial.blocks import ROW_SHIFTS

_LATCHES = {LATCH: latches, GATED_LATCH: gated_latches}
_COILED = RING, LOOP
NAMES = [*_LATCHES, *RECIPES, *_COILED]
# The range of a row's step, in units.
_PITCHES = {"packer": (60, 90), "unpacker": (120, 160), "multiplier": (290, 380)}
_SLOWEST = 8 * PERIOD  # from one block of a row to the next
_NEAR_END = 20  # the u up to which a coil's first and last lanes are straight
_FINALISTS = 8


def _input(builder: NetworkBuilder) -> Signal:
    return builder.output_of(builder.node(Role.INPUT))


def _finished(builder: NetworkBuilder, outputs: Iterable[Signal], is_exact: bool) -> Network:
    for signal in outputs:
        builder.connect(signal, builder.node(Role.OUTPUT))
    network = builder.finish()
    for wire in network.wires if is_exact else ():
        wire.frame = EXACT_FRAME
    return network


def _of_recipe(name: str, seed: int, width: int) -> list[Block]:
    """In a row, the wire from each of the first inputs begins at the output that it comes from."""
    builder, recipe, shifts = NetworkBuilder(), RECIPES[name], ROW_SHIFTS.get(name, ())
    inputs = [_input(builder) for _ in range(len(signature(recipe).parameters) - 1)]
    network = _finished(builder, recipe(builder, *inputs), name in SERIAL)
    arriving = [node.outputs[0] for node in network.nodes if node.role is Role.INPUT]
    leaving = [node.inputs[0] for node in network.nodes if node.role is Role.OUTPUT]
    for pin, shift in enumerate(shifts):
        wire, last = network.wires[arriving[pin]], network.wires[leaving[pin]]
        wire.source, wire.output, wire.shift = last.source, last.output, shift
        wire.negated ^= last.negated
        network.nodes[last.source].outputs[last.output] = arriving[pin]
    catalogue, row = Catalogue(), Row()
    first = next(n for n, node in enumerate(network.nodes) if node.role not in OPEN_ENDS)
    if shifts:
        pitch = Random(seed).randint(*_PITCHES[name]) // 2 * 2
        wires = arriving[len(shifts) - 1 :: -1]
        first = network.wires[wires[0]].sink
        marker = network.nodes[first].inputs[: bool(network.nodes[first].block)]  # of an adder
        row = Row(wires, pitch, _SLOWEST, marker)
    beam = Beam(network, catalogue, choose_blocks(network, catalogue), row, seed)
    drafts = beam.search(first, width)[:_FINALISTS]
    if name in SERIAL:
        found = [exact_block(beam, draft, arriving, leaving) for draft in drafts]
    else:
        found = [Capture(beam, draft, arriving, leaving, {}).timed() for draft in drafts]
    return [centred(block) for block in found if block]


def _coiled(name: str, seed: int, width: int) -> list[Block]:
    """A ring or a loop: a long spiral, whose near end is to be closed."""
    builder, spiral = NetworkBuilder(), coil(WINDINGS[seed % len(WINDINGS)])
    ends = entrance(spiral.members[0], 0), exit_of(spiral.members[-1], 0)
    runs = [glider.i - _NEAR_END for glider in ends]
    node = builder.node(Role.GATE)  # the first, so that its members keep their numbers
    again, shown = builder.split(builder.output_of(node))
    if name == LOOP:
        writer = builder.block("writer", [_input(builder), _input(builder), again])
        again = builder.output_of(writer)
    builder.connect(again, node)
    network, catalogue = _finished(builder, [shown], True), Catalogue()
    network.wires[network.nodes[node + 1].outputs[0]].frame = 1  # any lap will do
    choices = [catalogue.add_extended(spiral, runs), *choose_blocks(network, catalogue)[1:]]
    beam = Beam(network, catalogue, choices, Row(), seed)
    arriving = [node.outputs[0] for node in network.nodes if node.role is Role.INPUT]
    leaving = [node.inputs[0] for node in network.nodes if node.role is Role.OUTPUT]
    drafts, state = beam.search(0, width)[:_FINALISTS], Port(*spiral.outputs[0])
    blocks = (replace(Capture(beam, d, arriving, leaving, {}).block, state=state) for d in drafts)
    return [replace(block, delays=exact_delays(block)) for block in blocks]


def _cost(name: str, block: Block) -> float:
    """Its parts and lanes, its box, and its delay from the fastest input to the last output."""
    if name in _COILED:
        block = resized(block, least_lap(block))
    catalogue = Catalogue()
    variant = catalogue.add([block], [0]).start
    (along, across), step = catalogue.sides[variant], block.step
    area = abs(step.u) * across + abs(step.v) * along if step else along * across
    delays = (delay.most for delay in block.delays if delay.output == len(block.outputs) - 1)
    delay = step.time if step else min(delays, default=0)
    return float(catalogue.tables()[2]["cost"][variant] + AREA_COST * area + delay)


def discover(name: str, seeds: Iterable[int], width: int) -> list[Block]:
    """The best block of each try. A latch's loop is too tight for that, so all are listed."""
    if name in _LATCHES:
        return [replace(b, delays=tuple(path_delays(b, set()))) for b in _LATCHES[name]()]
    tries = ((_coiled if name in _COILED else _of_recipe)(name, seed, width) for seed in seeds)
    return [min(found, key=lambda block: _cost(name, block)) for found in tries if found]


def best_of(name: str, blocks: Iterable[Block], keep: int) -> dict[Block, float]:
    """The cheapest, with their costs. Rings and loops keep so many for each number of windings."""
    costs = {block: _cost(name, block) for block in blocks}
    kinds = defaultdict(list)
    for block in sorted(costs, key=costs.__getitem__):
        kinds[windings(block) if name in _COILED else 0].append(block)
    return {block: costs[block] for kind in sorted(kinds) for block in kinds[kind][:keep]}
