"""Files and objects that are no source, and the way in for each."""

from __future__ import annotations

import re

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import (
    PATTERN_SUFFIXES,
    PYTHON_SUFFIXES,
    VHDL_SUFFIXES,
    WORKBOOK_SUFFIXES,
)

_FROM_AMARANTH = "amaranth.back.rtlil.convert(design)"
_BY_SUFFIX = {
    (".tst",): ("a test script", "give it alone to `lifecircuit test`, or name its chip"),
    (".circ",): ("a Logisim project", "export it as Verilog, with FPGA > Synthesize & Download"),
    (".dig",): (
        "a Digital circuit",
        "export it as Verilog, with File > Export > Export to Verilog",
    ),
    (".hack",): ("a Hack program", "give it to a chip with -D ROM32K=FILE"),
    PATTERN_SUFFIXES: (
        "a Life pattern",
        "name its source; `verify` and `prove` take a pattern first",
    ),
    WORKBOOK_SUFFIXES: ("a workbook", "save the truth table as CSV"),
    VHDL_SUFFIXES: (
        "VHDL",
        "turn it into Verilog: `ghdl --synth --out=verilog FILE -e ENTITY > design.v`; "
        "avoid GHDL 2.0, which drops `when others` and so changes the logic",
    ),
    PYTHON_SUFFIXES: (
        "Python",
        f"for Amaranth, save the text of `{_FROM_AMARANTH}` as design.il; "
        "from Migen or MyHDL, write Verilog",
    ),
}
_OPENINGS: dict[tuple[str, ...], str] = {
    VHDL_SUFFIXES: r"(?i)\A(?:\s++|--[^\n]*+)*+(?:library\s+\w+\s*;|entity\s+\w+\s+is\b)",
    PYTHON_SUFFIXES: r"\A(?:\s++|#[^\n]*+)*+(?:from|import) (?:amaranth|migen|myhdl)\b",
}


def refuse_file(name: str, text: str) -> None:
    """A file of the wrong kind would otherwise be refused for its syntax."""
    for suffixes, (kind, hint) in _BY_SUFFIX.items():
        opening = _OPENINGS.get(suffixes)
        if name.lower().endswith(suffixes) or (opening and re.search(opening, text)):
            what = "which is not read" if opening else "not a design"
            raise LifeCircuitError(f"this is {kind}, {what}", Span(name), hint)


def object_error(thing: object, wanted: str) -> LifeCircuitError:
    """For what a caller gave in place of a file name or of text."""
    kind = thing if isinstance(thing, type) else type(thing)
    what, hint = f"an object of the class `{kind.__name__}`", ""
    if hasattr(kind, "elaborate"):
        what, hint = f"the Amaranth design `{kind.__name__}`", f"pass text={_FROM_AMARANTH}"
    elif hasattr(kind, "to_csv"):
        hint = "save it with to_csv(), with a column headed `->` after the inputs"
    elif kind.__name__ == "Circuit":
        hint = "it is compiled already: use its bench(), graph() or save()"
    elif isinstance(thing, bytes):
        what, hint = "bytes", "decode it, or save it as a file"
    elif hasattr(thing, "read"):
        what, hint = "an open file", "pass its name, or text=file.read()"
    elif callable(thing):
        what = "a Python class" if thing is kind else "a Python function"
    hint = hint or 'name a source file, or pass its text, as in text="y = a & b;"'
    return LifeCircuitError(f"this is {what}, not {wanted}", hint=hint)
