"""What a written file may quote of its source: lines of code, with no comment and no folder."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PureWindowsPath

from lifecircuit.diagnostics import Span

_LONGEST_LINE = 200
_STRING = r'"[^"]*"?'
_SLASH_COMMENTS = re.compile(rf"{_STRING}|//.*|/\*.*?(?:\*/|$)")
_HASH_COMMENTS = re.compile(rf"{_STRING}|#.*|//.*")
_SLASH_SUFFIXES = (".hdl", ".v", ".sv", ".vh", ".svh")  # where `#` is code
_END_OF_EARLIER_COMMENT = re.compile(r"(?:(?!/\*).)*\*/")
_FOLDERS = re.compile(r'(?<=^")(?:.+/|/(?=[^"])|[A-Za-z]:.*\\|.*\\(?=.*\.\w+"$))')


def quotable(span: Span) -> Span:
    """`span` as patterns and pages carry it. It tells nothing of the author's machine or notes."""
    file = PureWindowsPath(span.file)  # which splits at both kinds of slash
    text, comments = span.text, _HASH_COMMENTS
    if file.suffix.lower() in _SLASH_SUFFIXES:
        comments = _SLASH_COMMENTS
        if earlier := _END_OF_EARLIER_COMMENT.match(text):
            # After `//`, one line alone does not show which side of `*/` is the comment.
            text = "" if "//" in earlier[0] else text[earlier.end() :]
    code = comments.sub(_without_private_text, text)
    return replace(span, file=file.name, text=code.strip()[:_LONGEST_LINE].rstrip())


def _without_private_text(found: re.Match[str]) -> str:
    return _FOLDERS.sub("", found[0]) if found[0].startswith('"') else " "
