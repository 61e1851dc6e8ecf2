"""A console's ports by number, for the page and for Golly's script."""

from __future__ import annotations

from collections.abc import Sequence

from lifecircuit.netlist.nodes import Netlist


def console_ports(
    netlist: Netlist, inputs: Sequence[str], outputs: Sequence[str], first: int = 0
) -> dict[str, dict[str, int]] | None:
    """Where they come among these inputs and outputs, counting from `first`."""
    sides = {}
    if printer := netlist.printer:
        sides["printer"] = {
            "byte": outputs.index(printer.byte) + first,
            "strobe": outputs.index(printer.strobe) + first,
        }
    if keyboard := netlist.keyboard:
        sides["keyboard"] = {
            "byte": inputs.index(keyboard.byte) + first,
            "valid": inputs.index(keyboard.valid) + first,
            "ready": outputs.index(keyboard.ready) + first,
        }
    return sides or None
