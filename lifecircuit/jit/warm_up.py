"""A first compile's kernels, compiled on two cores.

numba compiles one kernel at a time in a process. So when one stage finds its kernels missing, a
second process runs a later stage's `rehearsal` module, which leaves its kernels in the cache.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import subprocess
import sys

from lifecircuit import jit

_NEXT_STAGE = {"optimise": "layout.route", "layout.route": "engines"}  # by package
_KEPT = "slides"  # a module that the first process compiles, while it would wait for the moves

_helpers: dict[str, subprocess.Popen[bytes]] = {}


def use_spare_core() -> None:
    allowed = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
    if len(allowed) > 1:
        jit.is_coming = _is_coming


def _is_coming(module: str) -> bool:
    stage, _, name = module.removeprefix("lifecircuit.").rpartition(".")
    if (following := _NEXT_STAGE.get(stage)) and following not in _helpers:
        with contextlib.suppress(OSError):  # then this process compiles them all
            _helpers[following] = _start(following)
    return stage in _helpers and _helpers[stage].poll() is None and name != _KEPT


def _start(stage: str) -> subprocess.Popen[bytes]:
    helper = subprocess.Popen(
        [sys.executable, "-P", "-m", f"lifecircuit.{stage}.rehearsal"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    atexit.register(helper.wait)
    atexit.register(helper.kill)
    return helper
