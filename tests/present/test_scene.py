from dataclasses import replace

import pytest

from lifecircuit.circuit.model import Blueprint, Lane, PlacedPart
from lifecircuit.library.catalogue import parts
from lifecircuit.library.lamps import lamp_cells
from lifecircuit.life.gliders import Glider, transform_cells
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.present.scene import build_scene
from lifecircuit.run.running import RunningCircuit


def levels_of(circuit, probes, generations=0):
    running = RunningCircuit(circuit.pattern, circuit.ports, "reference")
    running.advance(generations)
    levels = running.read(probes)
    return [levels[probe] for probe in probes]


@pytest.mark.parametrize("heading", range(4))
def test_a_glider_lights_the_stretch_that_it_is_passing(compiled, heading):
    start = Glider(heading, 7, -4 + heading // 2, 3 * heading)
    blueprint = Blueprint(lanes=(Lane(start, 180),))
    circuit = replace(compiled("not"), pattern=Pattern(start.cells()), blueprint=blueprint)
    stretches = build_scene(circuit).stretches
    probes = [stretch.probe for stretch in stretches]
    assert levels_of(circuit, probes) == [True, False, False]
    assert levels_of(circuit, probes, 131) == [False, True, False]
    middle = (as_cells(probes[1].cells) + 0.5).mean(axis=0)
    ends = zip(stretches[1].start, stretches[1].end, strict=True)
    assert [(first + last) / 2 for first, last in ends] == pytest.approx(middle, abs=1.5)


@pytest.mark.parametrize("name", ["lamp", "segment"])
@pytest.mark.parametrize("lit", [True, False])
def test_a_lamp_glows_only_when_lit(compiled, name, lit):
    cells = transform_cells(lamp_cells(parts()[name], lit, -47), 3, 500, -20)
    blueprint = Blueprint(parts=(PlacedPart(name, 3, 500, -20, 47),))
    circuit = replace(compiled("not"), pattern=Pattern(cells), blueprint=blueprint)
    (glow,) = build_scene(circuit).glows
    assert levels_of(circuit, [glow.probe]) == [lit]
