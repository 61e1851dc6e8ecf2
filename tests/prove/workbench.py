"""Placing parts by hand."""

from dataclasses import replace

import numpy as np

from lifecircuit.circuit.model import Blueprint, Compiled, PlacedPart, PortMap, Probe, Switch
from lifecircuit.engines import create_engine
from lifecircuit.engines.reference import step
from lifecircuit.frontend.load import parse_design
from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Pattern, as_cells, symmetric_difference
from lifecircuit.machine.machine import Machine

EAST = Glider(0, 0, 0, 0)


def as_tuples(cells):
    return tuple(map(tuple, cells.tolist()))


class Workbench:
    """Streams are Gliders. Parts start idle, and `build` runs Life until they have settled."""

    def __init__(self):
        self.placed, self.inputs, self.outputs = [], {}, {}

    def fit(self, name, port, stream):
        """Place a part so that `port` is the stream. Return its ports, inputs first."""
        part = parts()[name]
        ports = [*part.inputs, *(output.glider for output in part.outputs)]
        for symmetry in range(8):
            turned = ports[port].transformed(symmetry)
            di, dj = stream.i - turned.i, stream.j - turned.j
            if turned.heading == stream.heading and (di + dj) % 2 == 0:
                x, y, time = (di + dj) // 2, (di - dj) // 2, stream.time - turned.time
                self.placed.append(PlacedPart(name, symmetry, x, y, time % PERIOD))
                return [glider.transformed(symmetry, x, y).delayed(time) for glider in ports]
        raise AssertionError("one of two mirror images always fits")

    def gun(self, stream, back=40):
        self.fit("gun", 0, stream.ahead(-back))

    def eat(self, stream, distance=40):
        self.fit("eater", 0, stream.ahead(distance))

    def input(self, name, stream, back=40, phase=60):
        """A gun and a switch that gliders reach `phase` generations into a slot."""
        at = stream.ahead(-back - (stream.time - 2 * back - phase) % PERIOD // 2)
        self.gun(at)
        self.eat(at, 0)
        self.inputs[name] = (Switch(as_tuples(self.cells_of(self.placed[-1]))),)

    def output(self, name, stream):
        at = stream.ahead(30 + (-stream.time - 60) % PERIOD // 2)
        self.outputs[name] = (Probe(as_tuples(at.cells((at.time + 1) // PERIOD * PERIOD))),)
        self.eat(at, 12)

    def cells_of(self, placed):
        part = parts()[placed.name]
        cells, age = part.cells, -placed.time % part.period
        for _ in range(age):
            cells = step(cells)
        return transform_cells(cells, placed.symmetry, placed.x, placed.y)

    def build(self, source=None, settle=10 * PERIOD, extra=()):
        cells = np.concatenate([*map(self.cells_of, self.placed), as_cells(extra)])
        engine = create_engine(Pattern(symmetric_difference(cells)), "bitparallel")
        engine.advance(settle)
        ports = PortMap(PERIOD, settle, None, self.inputs, self.outputs)
        netlist = parse_design(source or "module none(a) -> (y) { y = a; }").netlist
        pattern = replace(engine.pattern(), generation=0)
        return Compiled(pattern, ports, netlist, Blueprint(tuple(self.placed)))


def around(bench, name, time):
    """One part with a switch or a gun on each input, and a probe on each output."""
    part = parts()[name]
    ports = bench.fit(name, 0, Glider(time % 4, time // 4 % 2, 0, time))
    for side, stream in enumerate(ports[: len(part.inputs)]):
        if part.needs_a and side == 0:
            bench.gun(stream, 60)
        else:
            bench.input("ab"[side], stream, 200 - 130 * side)
    for number, stream in enumerate(ports[len(part.inputs) :]):
        # Staggered, because a fork's outputs run side by side.
        bench.output(f"y{number}", stream.ahead(10 + 60 * number))
    return bench.build()


def check_rules(compiled):
    """The network of gates that the cells will always act as. Raises Violation."""
    return Machine(compiled).network
