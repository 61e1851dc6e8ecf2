"""Compiled patterns in bgolly, which shares no code with our engines."""

import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest

from lifecircuit import api
from lifecircuit.frontend.load import load_design
from lifecircuit.life.formats import encode_pattern, read_pattern
from lifecircuit.life.pattern import Pattern, as_cells, symmetric_difference
from lifecircuit.netlist.testcases import Case, CaseStep
from lifecircuit.options import Options
from lifecircuit.prove.prover import prove
from lifecircuit.testbench.bench import LogicBench, input_bits, split_word
from lifecircuit.verify.simulation import ESCAPE_MARGIN

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bgolly"), reason="needs bgolly"),
]

TUTORIAL = ["not", "xor", "adder", "flip_flop", "loop_memory", "counter"]
SHOWPIECES = ["decimal_counter", "turing_machine"]


@pytest.fixture
def bgolly(tmp_path):
    def run(path, generations):
        """Only macrocell output keeps the position."""
        out = tmp_path / "out.mc"
        out.unlink(missing_ok=True)
        command = ["bgolly", "-a", "HashLife", "-M", "1000", "-q", "-q", "-m", str(generations)]
        subprocess.run([*command, "-o", out, path], check=True, capture_output=True)
        return read_pattern(out).cells

    return run


@pytest.fixture
def check(bgolly, tmp_path):
    """`check(circuit, case)` follows the port map, from the file that `compile` would write."""

    def advance(cells, generations):
        if not generations:
            return cells
        (tmp_path / "in.rle").write_bytes(encode_pattern(Pattern(cells), ".rle"))
        return bgolly(tmp_path / "in.rle", generations)

    def run(circuit, case):
        ports, box = circuit.ports, circuit.pattern.box
        api.save(circuit, tmp_path / "circuit.rle")
        cells, inputs = bgolly(tmp_path / "circuit.rle", 0), dict.fromkeys(ports.inputs, 0)
        for step in case.steps:
            for name, value in step.inputs.items():
                for bit, switch in enumerate(ports.inputs[name]):
                    if (value ^ inputs[name]) >> bit & 1:
                        cells = symmetric_difference(cells, as_cells(switch.toggle))
                inputs[name] = value
            if step.expected or not ports.clock:
                settled = advance(cells, ports.settle)
                alive = set(map(tuple, settled.tolist()))
                for name, value in step.expected.items():
                    bits = [alive.issuperset(probe.cells) for probe in ports.outputs[name]]
                    shown = sum(on << bit for bit, on in enumerate(bits))
                    assert shown == value, f"wrong `{name}` for {inputs} at {step.span}"
                overhang = max(abs(a - b) for a, b in zip(Pattern(settled).box, box, strict=True))
                assert overhang <= ESCAPE_MARGIN, "the pattern has left its box"
            cells = advance(cells, step.ticks * ports.clock) if ports.clock else settled

    return run


def from_logic(netlist, count=32):
    """Random inputs, with the outputs that the netlist gives for them."""
    bench, steps, random = LogicBench(netlist), [], Random(0)
    for _ in range(count):
        inputs = split_word(netlist, random.getrandbits(input_bits(netlist)))
        bench.set(**inputs)
        steps.append(CaseStep(inputs, {name: bench.get(name) for name in netlist.outputs}, 1))
        bench.tick()
    return Case("random", tuple(steps))


@pytest.mark.parametrize("design", ["full_adder", "adder8", "counter2"])
def test_random_inputs(compiled, check, design):
    check(compiled(design), from_logic(compiled(design).netlist))


def test_the_check_fails_on_a_broken_pattern(compiled, check):
    circuit = compiled("and")
    (switch,) = circuit.ports.inputs["a"]
    stuck = Pattern(symmetric_difference(circuit.pattern.cells, as_cells(switch.toggle)))
    with pytest.raises(AssertionError, match="wrong `y`"):
        check(replace(circuit, pattern=stuck), from_logic(circuit.netlist))
    glider = as_cells([(-20, -20), (-19, -20), (-18, -20), (-20, -19), (-19, -18)])
    leaky = Pattern(symmetric_difference(circuit.pattern.cells, glider))
    with pytest.raises(AssertionError, match="left its box"):
        check(replace(circuit, pattern=leaky), from_logic(circuit.netlist))


@pytest.mark.parametrize("name", TUTORIAL)
def test_examples_pass_their_tests(checkout, check, name):
    design = load_design(checkout / "examples" / f"{name}.hdl")
    circuit = api.build(design.netlist, Options(effort="low"))
    assert design.tests
    for case in design.tests:
        check(circuit, case)
    assert prove(circuit)


@pytest.mark.parametrize("name", SHOWPIECES)
def test_showpieces_run_to_their_end(checkout, check, name):
    """With their lamps and digits.

    bgolly forgets its cache at every stop, so it checks only the last step. The proof, and the
    same tests on the logic, cover the steps before.
    """
    design = load_design(checkout / "examples" / f"{name}.hdl")
    circuit = api.build(design.netlist, Options(effort="low"))
    verdict = prove(circuit)
    assert verdict, str(verdict)
    (case,) = design.tests
    last = max(index for index, step in enumerate(case.steps) if step.expected)
    run = CaseStep({}, {}, sum(step.ticks for step in case.steps[:last]))
    check(circuit, Case(case.name, (run, replace(case.steps[last], ticks=0))))
