"""What a written file may quote of its source: lines of code, with no comment and no folder."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PureWindowsPath

from lifecircuit.diagnostics import Span
from lifecircuit.files import VERILOG_SUFFIXES

_LONGEST_LINE = 200
_STRING = r"""(?P<text>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|".*"""  # one that is not closed goes
_SLASHES = r"//.*|/\*.*?(?:\*/|$)"
# A file's name does not always tell its language, so every kind of comment goes from each.
_COMMENTS = re.compile(rf"{_STRING}|{_SLASHES}|#.*")
_CODE_COMMENTS = re.compile(rf"{_STRING}|{_SLASHES}|#(?! *\(|[0-9]).*")  # not parameters or delays
_CODE_SUFFIXES = (".hdl", *VERILOG_SUFFIXES)
_END_OF_EARLIER_COMMENT = re.compile(r"(?:(?!/\*).)*\*/")
_FOLDERS = re.compile(r'(?<=^")(?:.+/|/(?=[^"])|[A-Za-z]:.*\\|.*\\(?=.*\.\w+"$))')


def quotable(span: Span) -> Span:
    """`span` as patterns and pages carry it. It tells nothing of the author's machine or notes."""
    file = PureWindowsPath(span.file)  # which splits at both kinds of slash
    text, comments = (
        span.text,
        _CODE_COMMENTS if file.suffix.lower() in _CODE_SUFFIXES else _COMMENTS,
    )
    if earlier := _END_OF_EARLIER_COMMENT.match(text):
        # After `//` or `#`, one line alone does not show which side of `*/` is the comment.
        text = "" if re.search("//|#", earlier[0]) else text[earlier.end() :]
    code = comments.sub(_without_private_text, text)
    return replace(span, file=file.name, text=code.strip()[:_LONGEST_LINE].rstrip())


def _without_private_text(found: re.Match[str]) -> str:
    return _FOLDERS.sub("", found[0]) if found["text"] else " "
