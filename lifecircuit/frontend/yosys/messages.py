"""Yosys's errors and warnings, in the user's terms and at the user's lines."""

from __future__ import annotations

import re
from collections.abc import Mapping

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.clock import latch_error
from lifecircuit.frontend.yosys.modules import Source
from lifecircuit.frontend.yosys.program import YosysError, in_users_terms
from lifecircuit.frontend.yosys.staging import Staging

_WARNING = re.compile(r"^(?:(\S+:[0-9]+)\S*: )?Warning: (.*)", re.MULTILINE)
_TRAILING_PLACES = re.compile(r"(?:\.? See | at | \()?(\S+\.v:[0-9]+)[-.0-9]*\)?,?")
# Things that are dealt with after Yosys has spoken, and get messages of their own if need be.
_DEALT_WITH = re.compile(
    r"Yosys has only limited support for tri-state|Async reset value|Complex async reset"
    r"|Latch inferred"
)
_DOTTED = re.compile(r"Identifier `([^`]*\.[^`]*)` is implicitly declared")
_UNPACKED = re.compile(r"Replacing memory \\?(\S+) with list of registers")


def pass_on_warnings(log: str, sources: Mapping[str, Source], file: Span) -> None:
    warnings: list[tuple[str, Span]] = []
    for place, text in dict.fromkeys(_WARNING.findall(log)):
        if _DEALT_WITH.match(text):
            continue
        staged, _, line = (place or next(iter(_TRAILING_PLACES.findall(text)), "")).partition(":")
        span = sources[staged].span(int(line)) if staged in sources else file
        message = in_users_terms(_TRAILING_PLACES.sub("", text), sources)
        if (found := _DOTTED.match(message)) and f"\\{found[1]}" not in span.text:  # not escaped
            raise LifeCircuitError(
                f"`{found[1]}` reaches into another module, or names nothing",
                span,
                "pass the signal through a port, and give it its start value in its own module",
            )
        warnings.append((message, span))
    for message, span in warnings:
        if found := _UNPACKED.match(message):
            warn(
                f"the array `{found[1]}` is built from registers or wires, not as a memory",
                span,
                "a memory is written only by `<=` at a clock edge, at a variable address, and has "
                "no asynchronous reset",
            )
        else:
            warn(message[:1].lower() + message[1:], span, "Yosys's warning")


def explained(
    error: YosysError, top: str, defines: Mapping[str, int | str], staging: Staging
) -> LifeCircuitError:
    """Add the places and hints that Yosys leaves out."""
    names = re.findall("`([^`]*)`", error.message)
    if found := re.match(r"Can.?n?o?t open (?:include )?file `(.*?)`", error.message):
        places = [
            source.span(number)
            for source in staging.sources.values()
            for number, line in enumerate(source.lines, 1)
            if f'"{found[1]}"' in line
        ]
        return LifeCircuitError(
            f"cannot find `{found[1]}`", places[:1] or error.spans, "give its folder with -I"
        )
    if found := re.match(r"Latch inferred for signal `[^`]*\\([^` ]*)", error.message):
        assigned = staging.find(rf"(?<![\w$]){re.escape(found[1])}\s*(?:\[.*\]\s*)?<?=(?!=)")
        place = error.spans[0]
        return latch_error(found[1], assigned if assigned and not place.line else place)
    if error.message.startswith("Multiple edge sensitive events"):
        return LifeCircuitError(
            f"two clocks or mixed edges drive `{next(iter(names), 'a register')}`",
            error.spans,
            "use one edge of one clock; test an asynchronous reset in the block's first `if`",
        )
    if "is not part of the design" in error.message:
        return LifeCircuitError(
            f"there is no module `{names[0]}`",
            staging.find(rf"(?<![\w$]){re.escape(names[0])}(?![\w$])") or error.spans,
            "name the file that defines it too",
        )
    if found := re.search(r"have a port named '(.*)'", error.message):
        connected = staging.find(rf"\.\s*{re.escape(found[1])}\s*\(")
        return LifeCircuitError(error.message, connected or error.spans, "check the port's name")
    for name in defines:
        if re.search(rf"(defparam|parameter named) [`']{re.escape(name)}[`']", error.message):
            return LifeCircuitError(
                f"`{name}` is neither a parameter of `{top}` nor a macro that it uses",
                Span(error.spans[0].file),
                "check the name given to -D",
            )
    return error
