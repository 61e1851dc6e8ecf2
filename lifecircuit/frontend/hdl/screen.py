"""`show MEMORY as screen`: a memory as a raster."""

from __future__ import annotations

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.values import Mem
from lifecircuit.netlist.validate import screen_fault


def show_screen(evaluator: Evaluator, node: tree.Show, top: bool) -> None:
    """Every module's is checked, but only the top one's is built."""
    memory = evaluator.scope.look_up(node.output, "declare it as a `mem`").value
    if not isinstance(memory, Mem):
        hint = "declare it as `mem NAME[rows][columns]`, or show an output `as pixels(columns)`"
        raise LifeCircuitError(f"`{node.output.text}` is not a memory", node.output.span, hint)
    if node.corner:
        hint = "leave out `from`: its first word is at the top, with bit 0 on the left"
        raise LifeCircuitError("a screen cannot start in another corner", node.corner.span, hint)
    columns = evaluator.integer(node.columns) if node.columns else memory.width
    if fault := screen_fault(memory.words, memory.width, columns):
        raise LifeCircuitError(f"`{node.output.text}` cannot be a screen", node.span, fault)
    if top:
        evaluator.context.builder.span = node.span
        evaluator.context.builder.screen(memory.name, columns)
