"""Generated code against the plain simulator, on the processor and under node."""

import json
import re
import shutil
import subprocess
from random import Random

import pytest

from lifecircuit.frontend.load import load_design, parse_design
from lifecircuit.machine.cycles import code
from lifecircuit.machine.cycles.script import script
from lifecircuit.machine.cycles.stepper import Stepper
from lifecircuit.memory.random import random_memory
from lifecircuit.netlist.random import random_netlist
from lifecircuit.netlist.simulate import Simulator

WIDE = """module wide(far[40], x[70], write) -> (y[70], less, sum[41]) {
    mem words[5][70] = [1, 2, 3];
    reg total[70] = 5;
    address = far[39] ? far : far[2:0];
    if (write) words[address] <= x + total;
    total <= (total << 3) - words[address];
    y = write ? total : words[far[2:0]];
    less = x[20:0] < total[20:0];
    sum = far + x[69:30];
}"""
COUNTER = "module counter(go) -> (n[10]) { reg n; if (go) n <= n == 999 ? 0 : n + 1; }"


def designs(checkout):
    yield parse_design(WIDE).netlist
    yield load_design([checkout / "examples/riscv/riscv.hdl"]).netlist
    yield from (random_netlist(seed, 60, 5) for seed in range(3))
    yield from map(random_memory, range(6))


def play(netlist, cycles=40):
    """Random inputs for each cycle, and all that the simulator then shows."""
    draw, simulator = Random(0), Simulator(netlist)
    names = [*netlist.outputs, *(register.name for register in netlist.registers)]
    for _ in range(cycles):
        inputs = {name: draw.getrandbits(len(bus)) for name, bus in netlist.inputs.items()}
        for name, value in inputs.items():
            simulator.set(name, value)
        yield inputs, {name: simulator.get(name) for name in names}
        simulator.tick()


@pytest.mark.parametrize("longest", [code._LONGEST_FUNCTION, 50])
def test_the_stepper_follows_the_simulator(checkout, monkeypatch, longest):
    monkeypatch.setattr(code, "_LONGEST_FUNCTION", longest)
    for netlist in designs(checkout):
        stepper = Stepper(netlist)
        for inputs, shown in play(netlist):
            stepper.set(inputs)
            assert {name: stepper.get(name) for name in shown} == shown
            stepper.seek(stepper.cycle + 1)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_script_follows_the_simulator(checkout):
    lines, wanted = ["const seen = [];"], []
    for netlist in designs(checkout):
        made = code.generate(netlist)
        start = made.vector.start().tolist()
        lines += [script(made), f"{{const s = new Int32Array({made.size}); s.set({start});"]
        lines.append("const {look, tick} = cycleCode(s);")
        for inputs, shown in play(netlist):
            for name, value in inputs.items():
                words = enumerate(made.vector.inputs[name].words)
                lines += [f"s[{word}] = {value >> 32 * n & 0xFFFFFFFF};" for n, word in words]
            lines.append("look();")
            for name, value in shown.items():
                for n, word in enumerate(made.field(name).words):
                    lines.append(f"seen.push(s[{word}] >>> 0);")
                    wanted.append(value >> 32 * n & 0xFFFFFFFF)
            lines.append("tick();")
        lines.append("}")
    text = "\n".join([*lines, "console.log(JSON.stringify(seen))"])
    assert json.loads(subprocess.check_output(["node"], input=text, text=True)) == wanted


def test_no_text_of_the_design_is_in_the_code():
    words = set(re.findall("[A-Za-z]+", script(code.generate(parse_design(WIDE).netlist))))
    language = {"globalThis", "function", "const", "return", "Math", "imul"}
    assert words - language == {"cycleCode", "look", "tick", "s", "v"}


def test_whole_rounds_are_skipped():
    stepper = Stepper(parse_design(COUNTER).netlist)
    stepper.set({"go": 1})
    stepper.seek(10**30 + 7)
    assert (stepper.cycle, stepper.get("n")) == (10**30 + 7, 7)
