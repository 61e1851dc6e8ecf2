"""`console`: the ports through which the top module prints bytes and takes them."""

from __future__ import annotations

from collections.abc import Mapping

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.habits import CONSOLE
from lifecircuit.frontend.hdl.values import BusValue, count_bits
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.nodes import BYTE, Keyboard, Printer


def declare_console(
    builder: Builder,
    node: tree.ConsolePort,
    inputs: Mapping[str, BusValue],
    outputs: Mapping[str, BusValue],
    top: bool,
) -> None:
    """Every module's console is checked, but only the top one's is joined to a terminal."""
    way = node.way.text
    if (way, bool(node.ready)) not in (("output", False), ("input", True)):
        raise LifeCircuitError("this is no form of `console`", node.span, CONSOLE)
    ports = inputs if node.ready else outputs
    names = _port(node.byte, ports, way, BYTE), _port(node.valid, ports, way, 1)
    ready = node.ready and _port(node.ready, outputs, "output", 1)
    if not top:
        return
    if builder.keyboard if ready else builder.printer:
        raise LifeCircuitError(f"the console has two {way}s", node.span, "remove one")
    if ready:
        builder.keyboard = Keyboard(*names, ready)
    else:
        builder.printer = Printer(*names)


def _port(name: tree.Identifier, ports: Mapping[str, BusValue], kind: str, width: int) -> str:
    if name.text not in ports:
        hint = suggestion(name.text, ports, f"add it to the module's {kind}s")
        raise LifeCircuitError(f"`{name.text}` is not an {kind}", name.span, hint)
    if (actual := len(ports[name.text].bits)) != width:
        raise LifeCircuitError(
            f"`{name.text}` is {count_bits(actual)} wide",
            name.span,
            f"the console needs {count_bits(width)} here",
        )
    return name.text
