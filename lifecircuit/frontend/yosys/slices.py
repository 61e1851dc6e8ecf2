"""Assignments to a slice, whose right side Yosys sizes wrongly, rewritten so that it cannot.

In `m[a][7:0] <= x + y` it drops the carry and the sign. Older versions also take the right side of
`r[i] <= x / y` for unsigned. And `r[i -: 4] <= x` writes nothing if an unsigned `i` is below 3,
while `m[i] <= x` takes a negative `i` for a positive one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\\S++|[=!]==?|[-+*/%&|^>]=|<<+=|>>+=|<?=|[\[\]{}();]")
_TARGET = re.compile(r"(?<![\w$.`])([A-Za-z_][\w$]*+)\s*+((?:\[_*+\]\s*+)++)\Z")
_NOT_PROCEDURAL = re.compile(
    r"\b(?:assign|wire|reg|logic|integer|int|bit|byte|parameter|localparam|defparam|define)\b"
)
_SIGNED_DECLARATION = re.compile(r"\b(signed|integer|int|byte)\b([^;()]*)")
_DELAY = re.compile(r"\s*(?:#\s*(?:\([^()]*\)|[\w.`]+))?")
_COLON = re.compile(r"([-+]?:)")
_WORD = re.compile(r"[\w$]+")
_LOOK_BACK = 400


def size_slice_writes(text: str, code: str) -> str:
    """`code` is `text` with its comments and strings blanked. Lines keep their numbers."""
    signed, narrow = {"$signed"}, {"$signed"}  # an integer is too wide to wrap into a memory
    for kind, names in _SIGNED_DECLARATION.findall(code):
        words = {word for word in _WORD.findall(_masked(names)) if word.strip("_0123456789")}
        signed |= words
        narrow |= words if kind in ("signed", "byte") else set()
    pieces, done = [], 0
    for start, sign, end in _assignments(code):
        start = max(start, sign.start() - _LOOK_BACK)
        before = code[start : sign.start()]
        target = before.rstrip().endswith("]") and _TARGET.search(_masked(before))
        if not target or _NOT_PROCEDURAL.search(before.rpartition(")")[2]):
            continue
        value_at = sign.end() + len(next(_DELAY.finditer(code, sign.end()))[0])
        value, left = _masked(code[value_at:end]), " ".join(before[target.start() :].split())
        may_be_signed = "'s" in value.lower() or signed.intersection(_WORD.findall(value))
        is_variable = re.search(r"\[.*[A-Za-z_]", left)
        for bracket in re.finditer(r"\[(_*)\]", target[2]):
            first, last = (start + target.start(2) + edge for edge in bracket.span(1))
            index, moves, *_ = (*_COLON.split(_masked(code[first:last])), "")
            if moves in ("+:", "-:") or (not moves and narrow.intersection(_WORD.findall(index))):
                last = first + len(index)
                pieces += [text[done:first], _widened(text[first:last], code[first:last], moves)]
                done = last
        if "'{" not in value and (target[2].count("[") > 1 or (is_variable and may_be_signed)):
            # The unused branch lends the value the slice's width, and leaves its sign alone.
            pieces += [text[done:value_at], " $unsigned(1'b1 ? (", text[value_at:end]]
            pieces.append(f") : $signed({{$bits({{{left}}}){{1'b0}}}}))")
            done = end
    return "".join([*pieces, text[done:]])


def _widened(text: str, code: str, moves: str) -> str:
    """An index as a signed number of the same value, with room to lie out of range."""
    index = " ".join(code.split())
    # The first test is constant, and tells whether the index is signed.
    negative = f"(1'b1 ? 1'sb1 : ({index})) < 0 && $signed({index}) < 0"
    return f"$signed({{{{{1 if moves else 32}{{{negative}}}}}, {text}}})"


def _assignments(code: str) -> Iterator[tuple[int, re.Match[str], int]]:
    """The start, the first `=` or `<=` outside all brackets, and the end of each statement."""
    depth, start, sign = 0, 0, None
    for token in _TOKEN.finditer(code):
        if token[0] in "([{)]}":
            depth = max(depth + (1 if token[0] in "([{" else -1), 0)
        elif depth == 0 and token[0] == ";":
            if sign:
                yield start, sign, token.start()
            start, sign = token.end(), None
        elif depth == 0 and token[0] in ("=", "<="):
            sign = sign or token


def _masked(code: str) -> str:
    """With underscores for whatever is inside square brackets."""
    depth, marks = 0, []
    for mark in code:
        depth -= mark == "]" and depth > 0
        marks.append("_" if depth else mark)
        depth += mark == "["
    return "".join(marks)
