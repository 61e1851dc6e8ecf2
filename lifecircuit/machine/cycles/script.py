"""Generated code as JavaScript, for the page."""

from __future__ import annotations

from collections.abc import Iterator

from lifecircuit.machine.cycles.code import Code, Function
from lifecircuit.machine.cycles.instructions import spelt

_TEMPLATES = {
    "load": "const {r}=s[{0}]",
    "store": "s[{0}]={1}",
    "and": "const {r}={0}&{1}",
    "or": "const {r}={0}|{1}",
    "xor": "const {r}={0}^{1}",
    "add": "const {r}={0}+{1}|0",
    "subtract": "const {r}={0}-{1}|0",
    "multiply": "const {r}=Math.imul({0},{1})",
    "left": "const {r}={0}<<{1}",
    "right": "const {r}={0}>>>{1}|0",
    "below": "const {r}={0}>>>0<{1}>>>0|0",
}
_TEMPLATES |= {"fetch": _TEMPLATES["load"], "put": _TEMPLATES["store"]}


def script(code: Code) -> str:
    """It defines `cycleCode(array)`, which gives `look` and `tick` on that Int32Array."""
    lines = ["globalThis.cycleCode=(s)=>{"]
    for name, functions in (("look", code.look), ("tick", code.tick)):
        for number, function in enumerate(functions):
            lines.append(f"function {name}{number}(){{{';'.join(_body(function))}}}")
        calls = ";".join(f"{name}{number}()" for number in range(len(functions)))
        lines.append(f"function {name}(){{{calls}}}")
    return "\n".join([*lines, "return {look,tick}};\n"])


def _body(function: Function) -> Iterator[str]:
    names: dict[int, str] = {}
    for line, (result, instruction) in enumerate(function):
        if instruction.op == "constant":
            names[result] = f"({(instruction.arguments[0] ^ 1 << 31) - (1 << 31)})"
        else:
            names[result] = f"v{line}"
            yield _TEMPLATES[instruction.op].format(*spelt(instruction, names), r=f"v{line}")
