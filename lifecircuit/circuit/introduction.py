"""The comments for people that open a compiled pattern."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sized

from lifecircuit.circuit.model import Compiled
from lifecircuit.library.catalogue import parts

TITLE = "A logic circuit for Conway's Life, compiled by lifecircuit:"
AUTHOR = "lifecircuit, from parts by the discoverers named below"
LINE_WIDTH = 76
_LISTED_PORTS = 12


def introduction(compiled: Compiled, embedded: bool = True) -> list[str]:
    """`embedded` says whether the port map follows, which lifecircuit's commands need."""
    ports = compiled.ports
    if ports.clock:
        timing = f"The clock ticks every {ports.clock} generations. Flip inputs at a multiple of it"
    else:
        timing = f"Flip inputs at a generation that is a multiple of {ports.period}"
    paragraphs = [
        f"Inputs: {_listed(ports.inputs)}.",
        f"Outputs: {_listed(ports.outputs)}.",
        "A stream of gliders is a 1 and no stream is a 0. Each input is a switch: an eater in "
        f"front of a gun. {timing}, and read the outputs {ports.settle} generations later.",
    ]
    if opened := [*ports.entries, *ports.exits]:
        names = _listed({name: "" for name in opened})
        paragraphs.append(f"These ports are instead lanes, open at the edge: {names}.")
    if ports.unproved:
        paragraphs.insert(0, "UNPROVED: the compiler did not prove this pattern right.")
    if embedded:
        paragraphs += [
            "To play with it, run: lifecircuit view FILE",
            "For the cells to flip and read, run: lifecircuit info FILE",
        ]
    # Indenting keeps a wrapped name from passing for a line of data or a viewer's directive.
    wrapped = (
        textwrap.wrap(text, LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for text in paragraphs + _credits(compiled)
    )
    title = f"{TITLE} {plain_name(compiled.netlist.name)}"
    return [title, *(line for lines in wrapped for line in lines)]


def plain_name(name: str, longest: int = 32) -> str:
    """A name cut down to characters that no viewer acts on."""
    unsafe = r"[^\w.\[\]-]|\[(?=\[)|(?<=\])\]|(?<=^www)\."  # copy.sh makes a link of www.NAME
    return re.sub(unsafe, "_", name[:longest], flags=re.ASCII | re.IGNORECASE) or "_"


def _listed(buses: Mapping[str, Sized]) -> str:
    names = [
        plain_name(name) + (f"[{len(bits)}]" if len(bits) > 1 else "")
        for name, bits in buses.items()
    ]
    if len(names) > _LISTED_PORTS:
        names[_LISTED_PORTS:] = [f"and {len(names) - _LISTED_PORTS} more"]
    return ", ".join(names) or "none"


def _credits(compiled: Compiled) -> list[str]:
    used = {placed.name for placed in compiled.blueprint.parts}
    families: dict[str, dict[str, None]] = {}
    for name, part in sorted(parts().items(), key=lambda item: item[0] != "gun"):
        if name in used:
            families.setdefault(part.credit, {})[re.sub(r"-e?\d+\w?$", "", name)] = None
    lines = [f"- {', '.join(names)}: {credit}." for credit, names in families.items()]
    return ["The parts, and who found them:", *lines] if lines else []
