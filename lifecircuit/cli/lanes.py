"""Open lanes, in words that let a person paste something onto them."""

from __future__ import annotations

from lifecircuit.circuit.edges import OpenLane, open_lanes
from lifecircuit.circuit.model import PortMap
from lifecircuit.cli.output import print_table, say
from lifecircuit.library.rigs import SLOT_CELLS

_HEADINGS = {"SE": "south-east", "NW": "north-west"}


def print_lanes(ports: PortMap) -> None:
    lanes = list(open_lanes(ports))
    if not lanes:
        return
    say()
    print_table(
        ["lane", "name", "side", "heading", "x", "y", "gliders"],
        (_row(one, ports) for one in lanes),
    )
    say(
        f"\nAt every multiple of {ports.period} generations, a 1 is this glider, "
        "with the top left of its square at x, y:"
    )
    for heading, lane in {lane.heading: lane for lane in lanes}.items():
        (left, top), way = _corner(lane), "+" if lane.way > 0 else "-"
        rows = [
            "".join(".O"[(left + x, top + y) in lane.glider] for x in range(3)) for y in range(3)
        ]
        say(f"\n  {rows[0]}   {heading}: it flies {_HEADINGS[heading]}.")
        say(f"  {rows[1]}   A slot later it is at x {way} {SLOT_CELLS}, y {way} {SLOT_CELLS}.")
        say(f"  {rows[2]}")
    say(
        "\nTo feed an input, paste a gun or an output so that such a glider lands on that place,\n"
        "or a whole number of slots before it. Paste at a multiple of "
        f"{ports.clock or ports.period:,} generations."
    )


def _corner(lane: OpenLane) -> tuple[int, int]:
    return min(x for x, _ in lane.glider), min(y for _, y in lane.glider)


def _row(lane: OpenLane, ports: PortMap) -> list[object]:
    latency, pulse = f"{lane.edge.latency:,} generations", lane.edge.pulse
    if not ports.clock:
        timing = "one in each slot" if lane.is_input else f"{latency} after the inputs"
    elif lane.is_input:
        timing = "any in a cycle counts in the next" if pulse else "all through a cycle"
    else:
        timing = f"one, {latency} into a cycle" if pulse else f"from {latency} into a cycle"
    kind = "input" if lane.is_input else "output"
    return [kind, lane.label, lane.edge.side, lane.heading, *_corner(lane), timing]
