"""The critical path as it is reported: its lines, and what else fills the clock cycle."""

from __future__ import annotations

from lifecircuit.circuit.model import Compiled

# What adds to the path, and what is taken off it when the same cause gives time.
_CAUSES = {
    "write": ("a lap of the memory, in which it is written",) * 2,
    "pulse": (
        "the clock's pulse, which reaches the end before the start",
        "the clock's pulse, which reaches the end after the start",
    ),
    "start": (
        "the clock's pulse, on its way to the start",
        "the clock's pulse, which starts the path before the cycle begins",
    ),
    "ports": (
        "time for inputs to arrive and outputs to show",
        "the output may show after the next cycle has begun",
    ),
    "rounding": ("rounding up to the clock that was built",) * 2,
}
_UNKNOWN = "the pulse, writes, ports and rounding, which the file does not give apart"


def rest_of_the_time(compiled: Compiled) -> list[tuple[str, int]]:
    """Causes and generations, which bring the path's total to the clock or the settling time."""
    ports, blueprint = compiled.ports, compiled.blueprint
    if not blueprint.critical_path:
        return []
    rest = [(_CAUSES[key][n < 0], n) for key, n in blueprint.critical_rest if key in _CAUSES]
    missing = (ports.clock or ports.settle) - blueprint.critical_path[-1][1]
    missing -= sum(generations for _, generations in rest)
    rest.append((_UNKNOWN if ports.clock else _CAUSES["ports"][0], missing))
    return [(cause, generations) for cause, generations in rest if generations]
