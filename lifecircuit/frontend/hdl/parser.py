"""From text to the syntax tree."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

from lark import ParseTree, Token, Tree

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import habits, tree
from lifecircuit.frontend.hdl.limits import MAX_NESTING, MAX_SOURCE_BYTES, check_number
from lifecircuit.frontend.hdl.text import character_code, text_bytes
from lifecircuit.frontend.syntax import parse

_CHAINS = frozenset(
    ["either", "both", "comparison", "bit_or", "bit_xor", "bit_and", "shift", "sum", "product"]
) | {"power"}
_DIRECT: dict[str, Any] = {
    "constant": tree.Constant,
    "assignment": tree.Assignment,
    "update": tree.Update,
    "show": tree.Show,
    "pace": tree.Pace,
    "console": tree.ConsolePort,
    "send": tree.Send,
    "printed": tree.PrintedText,
    "comprehension": tree.Comprehension,
    "loop": tree.For,
    "range": tree.Range,
    "index": tree.Index,
    "slice": tree.Slice,
    "tick": tree.Tick,
    "row": tree.TableRow,
    "ternary": tree.Ternary,
    "unary": tree.Unary,
    "argument": tree.Argument,
}
_NUMBER = re.compile(r"0b([01]+)|0x([0-9a-f]+)|([0-9]+)")
_MOST_DIGITS = 4200  # Python itself refuses decimals a little longer


class _Source(NamedTuple):
    file: str
    text: str
    lines: list[str]


def parse_hdl(text: str, file: str) -> tuple[tree.Item, ...]:
    if len(text) > MAX_SOURCE_BYTES:
        raise LifeCircuitError(
            f"the source is larger than {MAX_SOURCE_BYTES >> 20} MiB",
            Span(file),
            "use loops for repeated logic, and hex files for data",
        )
    lines = text.split("\n")
    try:
        root = parse("hdl", text, file)
    except LifeCircuitError as error:
        raise habits.explained(error, lines) from None
    return _with_equations(_convert(root, _Source(file, text, lines), 0), file)


def _with_equations(items: tuple[Any, ...], file: str) -> tuple[tree.Item, ...]:
    """Statements outside any module make one, which is named after the file."""
    equations = tuple(item for item in items if isinstance(item, tree.Assignment | tree.Unpacking))
    if not equations:
        return items
    if any(isinstance(item, tree.Module) for item in items):
        raise LifeCircuitError(
            "this statement is outside the file's modules",
            equations[0].span,
            "move it into one; a constant is written `const NAME = 8;`",
        )
    name = module_name(file)
    name += "_top" * (
        any(isinstance(n, tree.Call) and n.name.text == name for n in tree.nodes(equations))
    )
    module = tree.Module(tree.Identifier(equations[0].span, name), (), (), (), equations, bare=True)
    return module, *(
        item for item in items if not isinstance(item, tree.Assignment | tree.Unpacking)
    )


def module_name(file: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", Path(file).stem)


def _convert(node: ParseTree, source: _Source, depth: int) -> Any:
    if node.meta.empty:
        return ()
    span = Span(source.file, node.meta.line, node.meta.column, source.lines[node.meta.line - 1])
    if depth > MAX_NESTING:
        raise LifeCircuitError(
            f"the source is nested more than {MAX_NESTING} deep",
            span,
            "name some inner values with wires, or use `match`",
        )
    children = _else_if_chain(node) if node.data == "conditional" else node.children
    parts: list[Any] = [
        _convert(child, source, depth + 1) if isinstance(child, Tree) else child
        for child in children
    ]
    if node.data == "claim":
        written = " ".join(source.text[node.meta.start_pos : node.meta.end_pos].split())
        return tree.Assertion(span, written, *parts)
    if node.data in _DIRECT:
        return _DIRECT[node.data](span, *parts)
    if node.data in _CHAINS:
        return tree.Chain(span, tuple(parts[1::2]), tuple(parts[::2]))
    return _build(node.data, span, parts)


def _else_if_chain(node: ParseTree) -> list[Any]:
    """Condition, block, condition, block..., then the last `else`: a long chain stays shallow."""
    children: list[Any] = list(node.children)
    while (last := children[-1]) and [child.data for child in last.children] == ["conditional"]:
        children[-1:] = last.children[0].children
    return children


def _build(rule: str, span: Span, parts: list[Any]) -> Any:
    match rule, parts:
        case "name", [token]:
            return tree.Identifier(span, str(token))
        case "operator", [token]:
            return str(token)
        case "number", [token]:
            return _literal(span, token)
        case "wildcard", [token]:
            return tree.Wildcard(span, token[2:].replace("_", ""))
        case "file_name", [token]:
            return tree.FileName(span, token[1:-1])
        case "text", [token]:
            return tree.Text(span, text_bytes(token[1:-1], span))
        case "character", [token]:
            return tree.Literal(span, character_code(token[1:-1], span), 8)
        case "printing", [text, within]:
            return tree.PrintedText(span, text, within, skips=True)
        case "include", [token]:
            return tree.Import(span, token[1:-1])
        case "test", [token, body]:
            return tree.Test(span, token[1:-1], body)
        case "module", _:
            return tree.Module(*parts)
        case "declarator", [name, *sizes]:
            return tree.Declarator(name, tuple(sizes))
        case "initialised", [declarator, value]:
            return declarator._replace(value=value)
        case "port", [kind, declarator]:
            return declarator._replace(type=kind)
        case "declaration", [storage, kind, *items]:
            return tree.Declaration(span, storage, tuple(i._replace(type=kind) for i in items))
        case "storage", _:
            return " ".join(parts)
        case "enumeration", [name, *members]:
            return _enumeration(span, name, members)
        case "start" | "block", _:
            return tuple(
                item for part in parts for item in (part if type(part) is list else [part])
            )
        case "accumulation", [target, symbol, value]:
            return tree.Assignment(
                span, target, tree.Chain(span, (symbol[0],), (target, value)), True
            )
        case "generator", [comprehension]:
            return tree.Argument(span, None, comprehension)
        case "key", [*keys, name, value]:
            return tree.KeyBinding(span, tuple(key[1:-1] for key in keys), name, value)
        case "until", [claim, within]:
            return tree.RunUntil(span, claim, within)
        case "sweep", [*inputs, samples, body]:
            return tree.Sweep(span, tuple(inputs), samples, body)
        case "unpacking", [*receivers, call]:
            return _unpacking(span, receivers, call)
        case "conditional", [*flat, otherwise]:
            branches = tuple(zip(flat[::2], flat[1::2], strict=True))
            return tree.Conditional(span, branches, otherwise or ())
        case "switch", [subject, *arms]:
            return tree.MatchStatement(span, subject, tuple(arms))
        case "selection", [subject, *arms]:
            return tree.Selection(span, subject, tuple(arms))
        case "arm", [*patterns, result]:
            return tuple(patterns), result
        case "concatenation", _:
            return tree.Concatenation(span, tuple(parts))
        case "listing", _:
            return tree.Listing(span, tuple(parts))
        case "call", [name, parameters, arguments]:
            return tree.Call(span, name, parameters or (), arguments)
        case "set", _:
            return tree.Set(span, tuple(parts))
        case "expect", _:
            return tree.Expect(span, tuple(parts))
        case "table", [heading, *rows]:
            return tree.VectorTable(span, heading.inputs, heading.outputs, tuple(rows))
    return tuple(parts)


def _unpacking(span: Span, receivers: list[Any], call: tree.Call) -> tree.Unpacking:
    names, targets = zip(*receivers, strict=True)
    if any(names) and not all(names):
        hint = "write `output => wire` for each, or for none"
        raise LifeCircuitError("only some of these outputs are named", span, hint)
    return tree.Unpacking(span, targets, call, names if all(names) else tuple(range(len(names))))


def _enumeration(span: Span, name: tree.Identifier, members: list[Any]) -> list[tree.Constant]:
    """The list of members, and each member under its own name and as `Enum.MEMBER`."""
    constants = [tree.Constant(span, name, tree.Members(span, tuple(members)))]
    for position, (member, _) in enumerate(members):
        value = tree.Index(member.span, name, tree.Literal(member.span, position, 0))
        path = member._replace(text=f"{name.text}.{member.text}")
        constants += [tree.Constant(member.span, each, value) for each in (member, path)]
    return constants


def _literal(span: Span, token: Token) -> tree.Literal:
    found = _NUMBER.fullmatch(token.lower().replace("_", ""))
    if not found or len(token) > _MOST_DIGITS:
        raise LifeCircuitError(
            f"cannot read the number `{token[:40]}`",
            span,
            f"numbers look like 12, 0b1100 or 0xc, with at most {_MOST_DIGITS} digits",
        )
    binary, hexadecimal, decimal = found.groups("")
    value = int(binary or hexadecimal or decimal, 2 if binary else 16 if hexadecimal else 10)
    check_number(value.bit_length(), span)
    return tree.Literal(span, value, len(binary) + 4 * len(hexadecimal))
