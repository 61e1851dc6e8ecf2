"""The design as it was last saved: its faults, its logic at once, and later its cells."""

from __future__ import annotations

import threading
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.files import Stamp, noting_reads, stamp_of
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.options import Options
from lifecircuit.run.signals import checked_inputs
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.watch.layout import LayoutJob

_SECONDS_BETWEEN_LOOKS = 0.1
_MOST_WARNINGS = 20


class Session:
    """`follow` runs in the main thread. The server's threads call the other methods."""

    def __init__(
        self, load: Callable[[], Netlist], options: Options, values: Mapping[str, int | str]
    ) -> None:
        self._load, self._options, self._given = load, options, values
        self._lock = threading.Lock()
        self._stamps: dict[Path, Stamp] = {}
        self._layout: LayoutJob | None = None
        self._bench: LogicBench | None = None  # of the last version that could be read
        self._version = 0  # counts those
        self._error, self._warnings = "", list[str]()
        self._inputs: dict[str, int] = {}  # also of ports that have gone, and may come back
        self._page, self._page_version = "", 0

    def follow(self) -> None:
        """Until the process is interrupted."""
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if any(stamp_of(path) != stamp for path, stamp in self._stamps.items()):
                self.read()

    def close(self) -> None:
        if self._layout:
            self._layout.cancel()

    def read(self) -> None:
        netlist, error = None, ""
        with noting_reads() as stamps, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", LifeCircuitWarning)
            try:
                netlist = self._load()
            except LifeCircuitError as fault:
                error = fault.report()
        # A file that is still missing will show as a change in its folder.
        folders = {path.parent: stamp_of(path.parent) for path in stamps if error}
        self._stamps = stamps | folders
        self.close()
        with self._lock:
            self._error = error
            self._warnings = list(dict.fromkeys(str(each.message) for each in caught))
            if netlist:
                self._begin(netlist)

    def _begin(self, netlist: Netlist) -> None:
        self._version += 1
        self._bench = LogicBench(netlist)
        for name, value in self._given.items():
            try:
                self._set(name, value)
            except LifeCircuitError as error:
                self._warnings.append(f"--set: {error.message}")
        self._given = {}
        self._bench.set(**self._fitted())
        self._layout = LayoutJob(netlist, self._options, partial(self._laid_out, self._version))

    def _laid_out(self, version: int, result: str | LifeCircuitError) -> None:
        with self._lock:
            if version != self._version:
                return
            if isinstance(result, str):
                self._page, self._page_version = result, version
            else:
                self._error = result.report()

    def _set(self, name: str, value: int | str) -> None:
        assert self._bench
        self._inputs |= checked_inputs(self._bench.netlist, {name: value})

    def _fitted(self) -> dict[str, int]:
        """An input that has become narrower keeps its low bits."""
        assert self._bench
        inputs = self._bench.netlist.inputs
        return {name: self._inputs.get(name, 0) % (1 << len(bus)) for name, bus in inputs.items()}

    def page(self) -> str:
        return self._page

    def command(self, values: Mapping[str, int | str], action: str) -> None:
        """Set some inputs of the logic, and then perhaps `tick` or `reset` it."""
        with self._lock:
            if self._bench:
                for name in values.keys() & self._bench.netlist.inputs.keys():
                    self._set(name, values[name])
                if action == "reset":
                    self._bench.reset()
                self._bench.set(**self._fitted())
                if action == "tick":
                    self._bench.tick()

    def state(self) -> dict[str, Any]:
        with self._lock:
            state: dict[str, Any] = {
                "version": self._version,
                "cells": self._page_version,
                "error": self._error,
                "warnings": self._warnings[:_MOST_WARNINGS],
            }
            if not (bench := self._bench):
                return state | {"inputs": [], "outputs": [], "cycle": None}
            netlist = bench.netlist

            def row(name: str, bus: Sequence[int], bits: int) -> dict[str, object]:
                text = netlist.format(name).text(bits, len(bus))
                return {"name": name, "width": len(bus), "bits": str(bits), "text": text}

            given = self._fitted()
            return state | {
                "name": netlist.name,
                "inputs": [row(name, bus, given[name]) for name, bus in netlist.inputs.items()],
                "outputs": [
                    row(name, bus, bench.bits(name))
                    for name, bus in netlist.outputs.items()
                    if not netlist.only_spells(name)
                ],
                "cycle": bench.cycle if netlist.is_sequential else None,
            }
