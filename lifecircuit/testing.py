"""A pytest plugin. Load it with `pytest_plugins = ["lifecircuit.testing"]`."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import pytest

from lifecircuit import api
from lifecircuit.frontend.load import Paths
from lifecircuit.testbench.bench import Bench

_QUICK: dict[str, Any] = {"verify": False, "bare": True, "effort": "low"}
_READING = ("text", "top", "defines", "include")


@pytest.fixture(scope="session", params=["logic", "cells"])
def life_bench(request: pytest.FixtureRequest) -> Callable[..., Bench]:
    """Make a fresh bench from the arguments of `lifecircuit.compile`.

    The test runs twice: on the logic, then on the cells. Each design is compiled once a session.
    """
    circuits: dict[str, api.Circuit] = {}

    def make(source: Paths | None = None, **settings: Any) -> Bench:
        if request.param == "logic":
            return api.logic_bench(source, **{k: v for k, v in settings.items() if k in _READING})
        key = repr((os.getcwd(), source, sorted(settings.items())))
        if key not in circuits:
            circuits[key] = api.compile(source, **{**_QUICK, **settings})
        return circuits[key].bench()

    return make
