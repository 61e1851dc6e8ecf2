"""Damaged files are read or refused with a place; they never give a traceback."""

import json
import random
import re

import pytest

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.export import WRITERS
from lifecircuit.frontend.load import load_design
from lifecircuit.netlist.validate import validate
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.script import run_script

ROUNDS = 300
CHIP = """CHIP Top { IN a[2], b; OUT out[16], y; PARTS: /* c */
    PC(in[0..1]=a, inc=true, load=k, out=out, out[3]=m); Nand(a=m, b=b, out=k, out=y); }"""
GATES = {
    "ports": {
        "clk": {"direction": "input", "bits": [2]},
        "a": {"direction": "input", "bits": [3, 4]},
        "y": {"direction": "output", "bits": [6, "1"]},
    },
    "cells": {
        "g": {
            "type": "$_NAND_",
            "attributes": {"src": "a.v:3.1-3.9"},
            "port_directions": {"A": "input", "B": "input", "Y": "output"},
            "connections": {"A": [3], "B": [6], "Y": [5]},
        },
        "f": {"type": "$_DFFE_PN_", "connections": {"C": [2], "D": [5], "E": [4], "Q": [6]}},
    },
    "netnames": {"state": {"bits": [6], "attributes": {"init": "1"}}},
}
SAMPLES = {
    "a.aag": b"aag 7 2 1 2 4\n2\n4\n6 8 1\n6\n7\n8 4 10\n10 13 15\n12 2 6\n14 3 7\n"
    b"i0 a[1]\nl0 q\nc\n",
    "a.aig": b"aig 5 2 1 1 2\n10 1\n9\n\x02\x02\x01\x06i0 a\no0 y\n",
    "a.blif": b""".model m\n.inputs a[0] c\n.outputs y\n.latch k y re c 1\n.subckt n p=a[0] q=y r=k
        .end\n.model n\n.inputs p \\\n q\n.outputs r\n.names p q r\n1- 0\n01 0\n.exdc\n.end\n""",
    "a.hdl": CHIP.encode(),
    "a.json": json.dumps({"modules": {"m": GATES}}).encode(),
    "a.tst": b"""load Top.hdl, output-list time%S1.4.1 out%D1.6.1 PC[]%X1.4.1 a[1] k;
        set a %B10, repeat 2 { tick, output, tock; } while time < 4 { ticktock; } echo "x";""",
}
SCRAPS = [b"0", b"1", b"-1", b"9" * 30, b"[]", b"{}", b'""', b"null", b"1.5", b"\0", b"\xff", b"\n"]
SCRAPS += ["٣".encode(), "²".encode(), b'"\\ud800"', b"true", b"/*", b"\\"]


def damaged(data, rng):
    pieces = re.findall(rb'"[^"]*"|\w+|.', data, re.DOTALL)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        new = rng.choice([rng.choice(SCRAPS), rng.choice(pieces), rng.randbytes(1), b""])
        pieces[at : at + rng.choice([0, 1, 1, 1, 3])] = [new]
    return b"".join(pieces)


def use(path):
    if path.suffix == ".tst":
        run_script(path, LogicBench)
        return
    netlist = load_design(path).netlist
    validate(netlist)
    for writer in WRITERS.values():
        writer(netlist)


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(write, monkeypatch, name):
    monkeypatch.setattr("lifecircuit.testbench.script.MAX_COMMANDS", 100)
    monkeypatch.setattr("lifecircuit.frontend.extras.find_spec", lambda name: None)
    write("Top.hdl", CHIP)
    use(write(name, SAMPLES[name]))
    rng, refused = random.Random(name), 0
    for _ in range(ROUNDS):
        try:
            use(write(name, damaged(SAMPLES[name], rng)))
        except LifeCircuitError as error:
            assert error.spans
            assert str(error).encode()
            refused += 1
    assert ROUNDS / 2 < refused < ROUNDS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"modules":\n {', "broken JSON"),
        ("[" * 100_000, "not a Yosys netlist"),
        ("9" * 5000, "not a Yosys netlist"),
        ('{"format": 1}', "not a Yosys netlist"),
        ('{"modules": {}}', "no module"),
        (json.dumps({"modules": {"m": GATES}}).replace("input", "INPUT"), "the direction"),
        (json.dumps({"modules": {"m": GATES}}).replace('"B": [6], ', ""), "pin B"),
        (json.dumps({"modules": {"m": GATES}}).replace('"1"]', '"z"]'), "tri-state"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_json(refusal, text, cause):
    assert cause in refusal("bad.json", text).message
