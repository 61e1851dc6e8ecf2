"""A zip file that Golly opens as a pattern with a script to work its switches."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import printable
from lifecircuit.life.pattern import Pattern
from lifecircuit.present.console import console_ports
from lifecircuit.present.lifeviewer import Demo, annotated_rle


def golly_bundle(compiled: Compiled, stored: Pattern, demo: Demo = ()) -> bytes:
    """`stored` is the pattern with its port map in its comments."""
    stem = re.sub(r"\W", "_", compiled.netlist.name[:40], flags=re.ASCII) or "circuit"
    members = {
        f"{stem}.rle": annotated_rle(stored, compiled, demo),
        f"{stem}.lua": _script(compiled).encode(),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # with a fixed date, so that the bytes repeat
            member.create_system, member.external_attr = 3, 0o100644 << 16  # a plain Unix file
            bundle.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _script(compiled: Compiled) -> str:
    ports, netlist = compiled.ports, compiled.netlist

    def port(name: str) -> dict[str, object]:
        form = netlist.format(name)
        return {"name": name, "signed": form.signed and not form.element}

    live = set(map(tuple, compiled.pattern.cells.tolist()))
    inputs = [
        {
            **port(name),
            "bits": [
                {
                    "cells": [number for cell in switch.toggle for number in cell],
                    "when_alive": (ports.values.get(name, 0) >> index & 1)
                    ^ (not live.issuperset(switch.toggle)),
                }
                for index, switch in enumerate(switches)
            ],
        }
        for name, switches in ports.inputs.items()
    ]
    shown = [name for name in ports.outputs if not netlist.only_spells(name)]
    outputs = [
        {
            **port(name),
            "bits": [{"cells": [n for cell in p.cells for n in cell]} for p in ports.outputs[name]],
        }
        for name in shown
    ]
    timing = {"period": ports.period, "settle": ports.settle, "clock": ports.clock}
    console = console_ports(netlist, list(ports.inputs), shown, first=1) or {}
    circuit = _lua({**timing, **console, "inputs": inputs, "outputs": outputs})
    body = Path(__file__).with_name("switchboard.lua").read_text(encoding="utf-8")
    return f"local circuit = {circuit}\n\n{body}"


def _lua(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ", ".join(map(_lua, value)) + "}"
    if isinstance(value, str):
        data = printable(value).replace("\n", " ").encode()
        return '"' + re.sub(rb"\W", lambda byte: b"\\%03d" % byte[0][0], data).decode() + '"'
    return "nil" if value is None else str(value).lower()
