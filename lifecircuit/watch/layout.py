"""Lays a design out in a process of its own, so that the next edit can cut it short."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.options import Options

_LONGEST_SECONDS = 3600  # several times the longest layout that has been measured


class LayoutJob:
    """Unless it is cancelled, calls `done` from another thread with the page or with an error."""

    def __init__(
        self, netlist: Netlist, options: Options, done: Callable[[str | LifeCircuitError], None]
    ) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._cancelled = False
        job = pickle.dumps((netlist, options))
        self._waiter = threading.Thread(target=self._wait, args=(job, done))
        self._waiter.start()

    def _wait(self, job: bytes, done: Callable[[str | LifeCircuitError], None]) -> None:
        stopped = LifeCircuitError("the layout stopped", hint="`lifecircuit compile` says why")
        try:
            result, _ = self._process.communicate(job, _LONGEST_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            result, _ = self._process.communicate()
            message = f"the layout was given up after {_LONGEST_SECONDS // 60} minutes"
            stopped = LifeCircuitError(message, hint="`lifecircuit compile` has no such limit")
        if not self._cancelled:
            done(stopped if self._process.returncode else pickle.loads(result))

    def cancel(self) -> None:
        self._cancelled = True
        self._process.terminate()


def _page(netlist: Netlist, options: Options) -> str | LifeCircuitError:
    from lifecircuit import api
    from lifecircuit.present.page import page_html

    try:
        machine = api.build_machine(netlist, options)
        api.prove_fresh(machine)
        return page_html(machine.compiled, netlist.name)
    except LifeCircuitError as error:
        return LifeCircuitError(error.message, error.spans, error.hint)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that its own helpers end too
    pickle.dump(_page(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
