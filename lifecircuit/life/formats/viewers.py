"""Files that a viewer would run otherwise than we read them.

Plain patterns are read leniently. One with a port map gets proofs and verdicts, and those must be
about what Golly or LifeViewer would run.
"""

from __future__ import annotations

import re

from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.life.formats.text import TextFile, is_rule_line, parse_rule

_PORT_MAP = re.compile(r"^[^\S\n]*#\w lc:", re.MULTILINE)
_COMMENT = re.compile(r"^([^\S\n]*+)(#.*)", re.MULTILINE)
_GOLLY_LINE = {"rle": 20_000, "mc": 10_000}  # it reads the rest of a longer line as a new one
_CLEAN_START = re.compile(r"\[M2\]|(?:(?:#(?!P |Life).*)?\n)*+x[ \t]*=[^$!\n]*\n")
_SCRIPT = re.compile(r"\[\[\s(.*?)(?:\s\]\]|\Z)", re.DOTALL)
_CHANGES_CELLS = re.compile(r'"[^"\n]*"|(?<!\S)(KILLGLIDERS|RANDOMIZE|PASTE)(?!\S)', re.IGNORECASE)


def check_as_viewed(data: bytes, source: TextFile) -> None:
    text = source.text
    if not _PORT_MAP.search(text):
        return
    kind = "mc" if re.match(r"\s*\[M2\]", text) else "rle"
    start = _CLEAN_START.match(text)
    for found in _COMMENT.finditer(text):
        indent, line = found[1], found[2].rstrip()
        if len(found[0].encode(errors="replace")) > _GOLLY_LINE[kind]:
            raise _refusal("Golly would read the end of this long comment as cells", source, found)
        if (
            indent
            and start
            and found.start() >= start.end()
            and "!" not in text[start.end() : found.start()]
        ):
            raise _refusal("Golly would read this indented comment as cells", source, found)
        if line.startswith("#R" if kind == "mc" else "#r"):
            parse_rule("".join(line[2:].split()[:1]), source.span(found.start()))
        elif line.startswith("#R") and is_rule_line(f"#r{line[2:]}", "#r"):  # copy.sh's spelling
            parse_rule(line[2:].split()[0], source.span(found.start()))
    _check_scripts(source)
    if not start or data[:1] not in b"#x[\r\n":
        warn(
            "Golly will misread the start of this file",
            source.span(0),
            "save it as ASCII, with only `#` lines before the header, and the cells below it",
        )


def _check_scripts(source: TextFile) -> None:
    """Pasting with XOR is how LifeViewer flips inputs, so that alone may stay."""
    flips = re.search(r"(?i)\sPASTEMODE\s+XOR\s", source.text)
    for script in _SCRIPT.finditer(source.text):
        for found in _CHANGES_CELLS.finditer(source.text, *script.span(1)):
            if found[1] and not (flips and found[1].upper() == "PASTE"):
                raise _refusal(f"LifeViewer's {found[1]} would change the cells", source, found)


def _refusal(cause: str, source: TextFile, found: re.Match[str]) -> LifeCircuitError:
    return LifeCircuitError(cause, source.span(found.start()), "remove it")
