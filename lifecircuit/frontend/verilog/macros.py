"""How far macros can grow, found from their text, since slang would expand them without limit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hierarchy import MAX_DEPTH

MAX_TOKENS = 20_000  # from one use of a macro
_DEFINE = re.compile(r"`define[ \t]+(\w+)(?:\(([^)]*)\))?((?:\\\r?\n|.)*)")
_TOKEN = re.compile(r"`(\w+)(\s*\()?|\w+|\S")


class _Growth(NamedTuple):
    tokens: int
    copies: int  # the most that it makes of one argument


_PLAIN, _ENDLESS = _Growth(1, 1), _Growth(MAX_TOKENS + 1, 1)


def check_macros(codes: Mapping[str, str]) -> None:
    """`codes` are the files by name, without their comments."""
    macros = _Macros(codes)
    for name, code in codes.items() if macros.definitions else ():
        code = _DEFINE.sub(lambda found: "\n" * found[0].count("\n"), code)
        total = 0
        for token, tokens, is_argument in macros.weighed(code, 0):
            total = tokens + total * is_argument
            if total > MAX_TOKENS:
                raise LifeCircuitError(
                    f"this macro grows to more than {MAX_TOKENS:,} tokens, "
                    f"or nests more than {MAX_DEPTH} deep",
                    Span(name, code.count("\n", 0, token.start()) + 1),
                    "use a function or a `generate` loop",
                )


class _Macros:
    def __init__(self, codes: Mapping[str, str]) -> None:
        self.definitions: dict[str, list[tuple[str, str]]] = {}  # several, under `ifdef
        self._known: dict[str, _Growth] = {}
        for code in codes.values():
            for name, formals, body in _DEFINE.findall(code):
                self.definitions.setdefault(name, []).append((formals, body))

    def weighed(self, code: str, depth: int) -> Iterator[tuple[re.Match[str], int, bool]]:
        """Each token, how many it becomes, and whether it lies in the arguments of a macro."""
        brackets = [(1, False)]
        for token in _TOKEN.finditer(code):
            times, is_argument = brackets[-1]
            growth = self._growth(token[1], depth) if token[1] in self.definitions else _PLAIN
            yield token, times * growth.tokens, is_argument
            if token[0].endswith("("):
                brackets.append((times * growth.copies, is_argument or growth.copies > 1))
            elif token[0] == ")" and brackets[1:]:
                brackets.pop()

    def _growth(self, name: str, depth: int) -> _Growth:
        if depth > MAX_DEPTH:
            return _ENDLESS
        if name not in self._known:
            self._known[name] = _PLAIN  # slang refuses a macro that uses itself
            tokens = copies = 1
            for formals, body in self.definitions[name]:
                counts: Counter[str] = Counter()
                for token, times, _ in self.weighed(body, depth + 1):
                    counts[token[0]] += times
                tokens = max(tokens, counts.total())
                copies = max([copies, *(counts[each] for each in re.findall(r"\w+", formals))])
            self._known[name] = _Growth(min(tokens, MAX_TOKENS + 1), min(copies, MAX_TOKENS + 1))
        return self._known[name]
