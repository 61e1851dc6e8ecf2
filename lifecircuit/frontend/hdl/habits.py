"""Habits from Verilog, C and Python, and the form that each has here."""

from __future__ import annotations

import re

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.syntax import nearest

CONSOLE = "write `console output BYTE when STROBE;` or `console input BYTE when VALID until READY;`"
_MODULE = "`module name(a, b[8]) -> (y[8]) { ... }`"
_BLOCK = "a block goes in braces: `if (a) { ... } else { ... }`"
_LOOP = "a loop is `for i in 0..8 { ... }`, which runs from 0 to 7"
_MATCH = "write `match (x) { 0 => y = a; 1, 2 => y = b; _ => y = 0; }`"
_LOGIC = "write `&&`, `||` and `!` for conditions, or `&`, `|`, `^` and `~` for bits"
_ALGEBRA = "write `~a` for NOT, `a & b` for AND, `a | b` for OR and `a ^ b` for XOR"
_WIRE = "write `wire name[8] = ...;` for a value, or `reg name[8];` for state"
_NAME = r"[^\W\d]\w*"
_START = r"(?:^|[;{})])\s*"  # of a statement
_KEYWORDS = ("module", "import", "const", "enum", "test")
_REACH = 400  # characters each side of an error

# No form may match a correct statement, unless it is too rare to matter. The first match wins.
_FORMS = (
    (rf"{_START}console\s+\w", CONSOLE),
    (r"[=(,]\s*'[^';]{2,}'", "a character is `'a'`, and a string is `text(\"abc\")`"),
    (r"^\s*(?:#\s*include|`include|from \w+ import|import \w)", 'write `import "file.hdl";`'),
    (r"^\s*(?:#\s*|`)define|\b(?:parameter|localparam)\s+\w", "write `const NAME = 8;`"),
    (r"#(?!\s*\()", "comments start with `//`"),
    (r"\bdef\s+\w|\b(?:function|task|void|entity)\s+\w", f"write a module: {_MODULE}"),
    (r"\b(?:input|output|inout)\s+[\w\[]", f"inputs go before `->` and outputs after: {_MODULE}"),
    (r"\bmodule\s+\w+\s*(?:\([^()]*\)\s*)?[;{]", f"a module lists its ports: {_MODULE}"),
    (r"\bendmodule\b", "a module ends with `}`"),
    (r"\bassign\s+[\w{]", "leave out `assign`: write `y = a & b;`"),
    (
        r"\balways(?:_\w+|\s*@|\s+begin)|\b(?:pos|neg)edge\b",
        "there is no `always`, and the clock is implicit: write `count <= count + 1;` for a "
        "`reg`, or `y = ...;` for a wire",
    ),
    (r"\binitial\s+\w", "give the start value in the declaration: `reg count[4] = 3;`"),
    (r"\btypedef\b|\benum\s*(?:logic|bit|\{)", "write `enum State { IDLE, BUSY }`"),
    (
        r"\b(?:wire|reg|mem|logic|signed)\s*\[[^\]]*\]\s*\w",
        "the width follows the name: `wire x[8];`, or `mem words[16][8];` for 16 bytes",
    ),
    (
        rf"\b(?:wire|reg|mem|module)\b[^=;{{]*\[[^\]:?]*:|{_NAME}\s*:\s*(?:int|bool|u\d+)\b",
        "declare the number of bits: `name[8]`",
    ),
    (r"\bfor\s*\(|\b(?:genvar|generate)\b", _LOOP),
    (rf"{_START}while\b", f"a circuit has a fixed size, so {_LOOP}; a test can `tick until done;`"),
    (rf"{_START}signed\s+\w", "write `wire signed x[8];` or `reg signed x[8];`"),
    (rf"{_START}(?:logic|bit|int|integer|bool|char|unsigned|u?int\d+_t|let|var)\s+\w", _WIRE),
    (r"(?<![\w'])[^\W\d]\w*['\u2019]|\)['\u2019]|[\u00ac\u00b7\u2227\u2228\u2295]", _ALGEBRA),
    (r"\d*'[sS]?[bBhHdDoO]?[0-9a-fA-FxXzZ]", "numbers look like 12, 0b1100 or 0xc"),
    (r"\b(?:case[xz]?|switch)\s*\(|\bcase\s+\w|\bendcase\b|\bdefault\s*:|\bbreak\s*;", _MATCH),
    (r"\bfor\b[^;{}]*\bif\s[^;{}]*[)\]]\s*;", "to leave out terms, write `sum(c ? x : 0 for ...)`"),
    (r"\b(?:elif|elsif|elseif)\b", "write `else if (...)`"),
    (r"=[^;{}]*[\w)\]]\s+if\b[^;{}]*\belse\b", "write `condition ? a : b`"),
    (r"(?:\)|\belse)\s*begin\b|^\s*end\s*(?:$|else\b)|\bthen\b", _BLOCK),
    (r"\b(?:if|match)\s+[^\s(]", "the condition goes in parentheses: `if (a == 1) { ... }`"),
    (r"\bfor\b.*:\s*$", _LOOP),
    (r"(?:\belse|\b(?:if|module)\b.*\))\s*:\s*$", _BLOCK),
    (r"[\w)\]]\s+(?:and|or|xor)\s+[\w(!~]|\bnot\s+\w", _LOGIC),
    (r"\breturn\s+[^\s=<]|\breturn\s*\(", "give the value to an output: `y = ...;`"),
    (r"\bassert\b", 'checks go in a test: `test "name" { expect y == 1; }`'),
    (r"\+\+|--\s*;", "write `n <= n + 1;` for a register, or `n += 1;` for a wire"),
    (r"(?:[*/%]|<<|>>)=", "write it in full: `x = x * 2;`, or `x <= x * 2;` for a register"),
    (r"[=!]==", "write `==` or `!=`: bits are only ever 0 or 1"),
    (r">>>|<<<", "write `<<` or `>>`; `>>` keeps the sign of a `signed` value"),
    (r"\$(?:un)?signed", "write `signed(x)` or `unsigned(x)`"),
    (r"\$clog2", "write `log2(n)`, which rounds up"),
    (r"\$readmem", 'write `mem words[16][8] = "file.hex";`'),
    (r"\{\s*\w+\s*\{", "to repeat bits, write `repeat(x, 4)`"),
    (r"\[[^\]?]*[+-]:", "write `x[high:low]`, or `(x >> low)[7:0]` if the place is a signal"),
    (r"\[\s*:|:\s*\]", "a slice gives both ends, the highest first: `x[7:4]`"),
    (
        rf"[(,]\s*\.\w+\s*\(|^\s*(?!else|module){_NAME}\s+(?!if|match){_NAME}\s*\([^{{>]*;",
        "an instance is a call: `(sum, carry) = half_adder(a = x, b = y);`",
    ),
    (r"\b(?:if\s*\(|expect\s)[^()=!<>;]*=(?!=)", "to compare, write `==`"),
    (r"\bset\s[^=;]*==", "to set, write `=`"),
    (r"\bmatch\b[^?]*[{;]\s*\w+\s*:", _MATCH),
    (r":=", "write `=` for a wire, or `<=` for a register"),
)
_TRUTH = "write 1 for true and 0 for false"
_CLOCK = "the clock is implicit: `count <= count + 1;` happens at every edge"
_NAMES = {
    **dict.fromkeys(("true", "false", "True", "False"), _TRUTH),
    **dict.fromkeys(("clk", "clock"), _CLOCK),
    **dict.fromkeys(("and", "or", "not", "xor"), _LOGIC),
    **dict.fromkeys(("input", "output"), f"inputs go before `->` and outputs after: {_MODULE}"),
    **dict.fromkeys(("int", "bool", "bit", "logic", "unsigned"), "leave it out: write `name[8]`"),
    **dict.fromkeys(("popcount", "countones"), "`sum(x)` counts the bits that are on"),
    **dict.fromkeys(("min", "max", "abs"), "write a choice, such as `a < b ? a : b`"),
    "range": _LOOP,
    "default": "the arm for anything else is `_ => ...;`",
    "clog2": "write `log2(n)`, which rounds up",
}


def hint_for_name(name: str, otherwise: str) -> str:
    """For a name, a module or a type that is not known."""
    if "." in name:
        return "only tests look inside an instance; a module takes its outputs: `(x, y) = f(a);`"
    return _NAMES.get(name, otherwise)


def explained(error: LifeCircuitError, lines: list[str]) -> LifeCircuitError:
    """A syntax error, with a better hint if the statement at fault is in another language."""
    span = error.spans[0]
    if "never ends" in error.message:
        return error
    before = [_code(line[-_REACH:]) for line in lines[max(span.line - 20, 0) : span.line - 1]]
    start = max(span.column - _REACH, 0)
    line = _code(lines[span.line - 1][start : span.column + _REACH])
    opening = re.split(r"[;{}]", "\n".join(before))[-1][-_REACH:]
    hints = (
        hint
        for text in (line, f"{opening}\n{line}")
        for form, hint in _FORMS
        if re.search(form, text, re.MULTILINE)
    )
    word = lines[span.line - 1][: span.column - 1].strip()  # it was taken for an equation's target
    keyword = word.isalpha() and "expected `=`" in error.hint and nearest(word, _KEYWORDS)
    hint = next(hints, f"did you mean `{keyword}`?" if keyword else error.hint)
    if any(line.strip() == "endmodule" for line in lines):
        hint += "; a file of Verilog is read as it stands if its name ends in .v"
    return LifeCircuitError(error.message, error.spans, hint)


def _code(line: str) -> str:
    return re.sub(r'"[^"]*"|//.*|/\*.*?\*/', lambda found: '""' * (found[0][0] == '"'), line)
