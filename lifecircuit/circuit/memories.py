"""How a memory is built, in words."""

from __future__ import annotations

from lifecircuit.circuit.model import PortMap
from lifecircuit.netlist.nodes import Memory


def _kind(memory: Memory) -> str:
    return f"{len(memory.start):,} x {memory.width} {'RAM' if memory.writes else 'ROM'}"


def describe_screen(memory: Memory) -> str:
    rows = len(memory.start) * memory.width // memory.screen
    return f"{_kind(memory)} on a screen of {memory.screen} x {rows}"


def describe_expanded(memory: Memory) -> str:
    return f"{_kind(memory)} built from {'registers' if memory.writes else 'logic'}"


def describe_loops(memory: Memory, loops: int, lap: int, frame: int) -> str:
    """`lap` is in slots. Only an array has a `frame`."""
    where = f"{'an array of ' * bool(frame)}{loops:,} loop{'s' * (loops > 1)} of {lap:,} slots"
    return f"{_kind(memory)} stored as gliders in {where}"


def describe_built(memory: Memory, ports: PortMap) -> str:
    """As the port map has it, whichever version compiled it."""
    is_shown = memory.screen and f"{memory.name}[0]" in ports.registers
    if stored := ports.memories.get(memory.name):
        loops = describe_loops(
            memory, sum(map(len, stored.banks)), stored.lap // ports.period, stored.frame
        )
        return f"{describe_screen(memory)}; its reads use a copy, {loops}" if is_shown else loops
    if is_shown:
        return describe_screen(memory)
    if f"{memory.name}[0]" in ports.words:
        return f"{_kind(memory)} stored as gliders"
    return describe_expanded(memory)
