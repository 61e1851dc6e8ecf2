"""Parsing with the grammars in grammars/, and syntax errors that say what was expected."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from functools import cache

from lark import Lark, ParseTree, Token, UnexpectedCharacters, UnexpectedToken
from lark.lexer import PatternStr

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.resources import data_directory

_MOST_LISTED = 6
_CLOSERS = (";", ")", "]", "}")


def parse(grammar: str, text: str, file: str) -> ParseTree:
    """Parse `text` with `grammars/<grammar>.lark`. Nodes of the tree carry their positions."""
    parser = _parser(grammar)
    state = parser.parse_interactive(text)
    lines = text.split("\n")
    previous: Token | None = None

    def place(line: int | None, column: int | None) -> Span:
        return Span(file, line or 1, column or 1, lines[(line or 1) - 1])

    def refuse_open_comment(offset: int | None, where: Token | UnexpectedCharacters) -> None:
        if text.startswith("/*", offset):
            span = place(where.line, where.column)
            raise LifeCircuitError("syntax error: this comment never ends", span, "add `*/`")

    try:
        for token in state.lexer_thread.lex(state.parser_state):
            refuse_open_comment(token.start_pos, token)
            state.feed_token(token)
            previous = token
        return state.feed_eof(previous)
    except UnexpectedCharacters as error:
        refuse_open_comment(error.pos_in_stream, error)
        where = place(error.line, error.column)
        if error.char == '"':
            raise LifeCircuitError(
                "syntax error: this text never ends", where, 'close it with `"` on the same line'
            ) from None
        raise LifeCircuitError(
            f"syntax error: unexpected character {error.char!r}",
            where,
            "numbers look like 12, 0b1100 or 0xc"
            if grammar == "hdl" and error.char == "'"
            else "remove it; comments start with `//`",
        ) from None
    except UnexpectedToken as error:
        found, at_end = error.token, error.token.type == "$END"
        refuse_open_comment(found.start_pos, found)
        expected = sorted(_spelling(parser, name) for name in state.accepts())
        where = place(found.line, found.column)
        if previous and (at_end or ("`;`" in expected and previous.end_line != found.line)):
            where = place(previous.end_line, previous.end_column)  # where the omission is
        what = "end of the file" if at_end else f"`{found[:40]}`"
        raise LifeCircuitError(
            f"syntax error: unexpected {what}", where, _advice(found, previous, expected)
        ) from None


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that is most like `name`, if any is much like it."""
    folded = {other.lower(): other for other in sorted(known) if other != name}
    matches = difflib.get_close_matches(name.lower(), folded, n=1)
    return folded[matches[0]] if matches else None


def suggestion(name: str, known: Iterable[str], otherwise: str) -> str:
    """A hint for a name that is not known."""
    match = nearest(name, known)
    return f"did you mean `{match}`?" if match else otherwise


@cache
def _parser(grammar: str) -> Lark:
    text = (data_directory("grammars") / f"{grammar}.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", propagate_positions=True)


def _spelling(parser: Lark, terminal: str) -> str:
    if terminal == "$END":
        return "the end of the file"
    pattern = parser.get_terminal(terminal).pattern
    if keyword := re.match(r"(\w+)\(\?=", pattern.value):  # a word that is a keyword only here
        return f"`{keyword[1]}`"
    return f"`{pattern.value}`" if isinstance(pattern, PatternStr) else f"a {terminal.lower()}"


def _advice(found: Token, previous: Token | None, expected: list[str]) -> str:
    if len(expected) > _MOST_LISTED:  # a list of every operator would help nobody
        closers = [f"`{mark}`" for mark in _CLOSERS if f"`{mark}`" in expected]
        if "a number" in expected:
            expected = ["a value"]
        elif "a name" in expected:
            expected = ["a statement", *closers]
        elif "`+`" in expected:
            expected = [*closers, "an operator"]
    *others, last = expected
    wanted = f"expected {', '.join(others)} or {last}" if others else f"expected {last}"
    wanted += f" after `{previous[:40]}`" if previous else ""
    return suggestion(found, [word.strip("`") for word in expected if word[1:-1].isalpha()], wanted)
