"""`show`, `key` and `pace`: how the top module's ports meet a person."""

from __future__ import annotations

from collections.abc import Mapping

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.digits import decimal_digits, hex_digits
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.screen import show_screen
from lifecircuit.frontend.hdl.values import BusValue, Number, fit_number, is_signed
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.nodes import CORNERS, Display, Key
from lifecircuit.netlist.validate import MAX_PACE, SEGMENTS

_MOST_DECIMAL_BITS = 64
_NAMED_KEYS = {
    "left": "ArrowLeft",
    "right": "ArrowRight",
    "up": "ArrowUp",
    "down": "ArrowDown",
    "space": " ",
    "enter": "Enter",
}


def show(evaluator: Evaluator, node: tree.Show, outputs: Mapping[str, BusValue], top: bool) -> None:
    """Every module's displays are checked, but only the top one has a panel."""
    name, builder = node.output.text, evaluator.context.builder
    if node.kind.text == "screen":
        show_screen(evaluator, node, top)
        return
    if name not in outputs:
        hint = suggestion(name, outputs, "only outputs can be shown, and a memory `as screen`")
        raise LifeCircuitError(f"`{name}` is not an output", node.output.span, hint)
    display = _display(evaluator, node, outputs[name])
    if not top:
        return
    if any(name in (other.output, other.spells) for other in builder.displays):
        raise LifeCircuitError(f"`{name}` is shown twice", node.span, "remove one `show`")
    if display.spells:
        builder.span = node.span
        value, in_hex = outputs[name], node.kind.text == "hex"
        digits = hex_digits(builder, value.bits) if in_hex else decimal_digits(builder, value)
        builder.output(display.output, digits)
    builder.displays.append(display)


def bind_keys(
    evaluator: Evaluator, node: tree.KeyBinding, inputs: Mapping[str, BusValue], top: bool
) -> None:
    name, builder = node.input.text, evaluator.context.builder
    if name not in inputs:
        hint = suggestion(name, inputs, "a key can set only an input")
        raise LifeCircuitError(f"`{name}` is not an input", node.input.span, hint)
    number = evaluator.number(node.value) if node.value else Number(1)
    port = inputs[name]
    value = fit_number(number, len(port.bits), f"`{name}`", node.span, is_signed(port))
    for written in node.keys:
        key = _NAMED_KEYS.get(written.lower().removeprefix("arrow"), written.lower())
        if key not in _NAMED_KEYS.values() and not (len(key) == 1 and key.isprintable()):
            hint = f"give one character, or one of {', '.join(_NAMED_KEYS)}"
            raise LifeCircuitError(f"there is no key `{written[:40]}`", node.span, hint)
        if top and any(other.key == key for other in builder.keys):
            raise LifeCircuitError(f"the key `{written}` is bound twice", node.span, "remove one")
        if top:
            builder.keys.append(Key(key, name, value))


def set_pace(evaluator: Evaluator, node: tree.Pace, top: bool) -> None:
    cycles, builder = evaluator.integer(node.cycles), evaluator.context.builder
    if not 1 <= cycles <= MAX_PACE:
        hint = f"give from 1 to {MAX_PACE:,} clock cycles a second"
        raise LifeCircuitError("the page cannot play at this pace", node.span, hint)
    if top and builder.pace:
        raise LifeCircuitError("the pace is given twice", node.span, "remove one")
    if top:
        builder.pace = cycles


def _display(evaluator: Evaluator, node: tree.Show, output: BusValue) -> Display:
    name, width, kind = node.output.text, len(output.bits), node.kind.text
    bare = node.columns is None and node.corner is None
    if kind in ("decimal", "hex") and bare:
        if kind == "decimal" and width > _MOST_DECIMAL_BITS:
            raise LifeCircuitError(
                f"a decimal display takes at most {_MOST_DECIMAL_BITS} bits",
                node.span,
                "show a narrower output, or show it `as hex`",
            )
        return Display(f"{name}.digits", "segments", spells=name)
    if kind == "segments" and bare:
        unit, columns = SEGMENTS, 0
        hint = "a digit is 7 bits: make them with `segments(value)`, or show it `as decimal`"
    elif kind == "pixels":
        default = output.stride if output.stride > 1 else width
        unit = columns = evaluator.integer(node.columns) if node.columns else default
        hint = "every row must be full"
    else:
        hint = "write `decimal`, `hex`, `segments`, `pixels(columns)` or `screen`"
        raise LifeCircuitError("there is no such display", node.kind.span, hint)
    if unit < 1 or width % unit:
        raise LifeCircuitError(
            f"the {width} bits of `{name}` do not divide into groups of {unit}", node.span, hint
        )
    if node.corner and node.corner.text not in CORNERS:
        hint = f"bit 0 can be at {', '.join(CORNERS)}"
        raise LifeCircuitError(f"there is no corner `{node.corner.text}`", node.corner.span, hint)
    return Display(name, kind, columns, node.corner.text if node.corner else CORNERS[0])
