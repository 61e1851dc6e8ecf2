"""The syntax tree. Named tuples, because they load far faster than data classes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lifecircuit.diagnostics import Span

_IGNORED = "_"


class Identifier(NamedTuple):
    span: Span
    text: str


class Literal(NamedTuple):
    span: Span
    value: int
    width: int  # as written in binary or hex; 0 for decimal


class FileName(NamedTuple):
    span: Span
    path: str


class Text(NamedTuple):
    span: Span
    data: bytes


class Listing(NamedTuple):
    span: Span
    items: tuple[Expression, ...]


class Concatenation(NamedTuple):
    span: Span
    items: tuple[Expression, ...]  # highest first


class Unary(NamedTuple):
    span: Span
    operator: str
    operand: Expression


class Chain(NamedTuple):
    """Operands joined by operators of one precedence, so that a long sum is not a deep tree."""

    span: Span
    operators: tuple[str, ...]
    items: tuple[Expression, ...]


class Ternary(NamedTuple):
    span: Span
    condition: Expression
    then: Expression
    otherwise: Expression


class Index(NamedTuple):
    span: Span
    base: Expression
    position: Expression


class Slice(NamedTuple):
    span: Span
    base: Expression
    high: Expression
    low: Expression


class Argument(NamedTuple):
    span: Span
    name: Identifier | None
    value: Expression


class Call(NamedTuple):
    span: Span
    name: Identifier
    parameters: tuple[Argument, ...]
    arguments: tuple[Argument, ...]


class Range(NamedTuple):
    span: Span
    start: Expression
    stop: Expression  # not included


class Comprehension(NamedTuple):
    """`item for variable in over`."""

    span: Span
    item: Expression
    variable: Identifier
    over: Expression | Range


class Members(NamedTuple):
    """The inside of an enum: names, and the codes that some are given."""

    span: Span
    items: tuple[tuple[Identifier, Expression | None], ...]


class Wildcard(NamedTuple):
    span: Span
    digits: str  # 0, 1 and x, highest first


class Selection(NamedTuple):
    """`match` as a value."""

    span: Span
    subject: Expression
    arms: tuple[tuple[Patterns, Expression], ...]


Expression = (
    Identifier
    | Literal
    | FileName
    | Text
    | Listing
    | Comprehension
    | Members
    | Concatenation
    | Unary
    | Chain
    | Ternary
    | Index
    | Slice
    | Call
    | Selection
)
Patterns = tuple[Expression | Range | Wildcard, ...]


class Constant(NamedTuple):
    span: Span
    name: Identifier
    value: Expression


class Declarator(NamedTuple):
    name: Identifier
    sizes: tuple[Expression, ...]
    value: Expression | None = None
    type: Identifier | None = None  # `signed` or an enum


class Declaration(NamedTuple):
    span: Span
    kind: str  # wire, reg, mem or stored mem
    items: tuple[Declarator, ...]


class Assignment(NamedTuple):
    span: Span
    target: Expression
    value: Expression
    compound: bool = False  # written like `n += 1`; `value` is then the whole of `n + 1`


class Unpacking(NamedTuple):
    span: Span
    targets: tuple[Expression, ...]
    value: Call
    picks: tuple[int | Identifier, ...]  # what each target takes: an output by position, or a name


class Update(NamedTuple):
    span: Span
    target: Expression
    value: Expression


class Show(NamedTuple):
    span: Span
    output: Identifier
    kind: Identifier
    columns: Expression | None
    corner: Identifier | None


class KeyBinding(NamedTuple):
    span: Span
    keys: tuple[str, ...]
    input: Identifier
    value: Expression | None


class Pace(NamedTuple):
    span: Span
    cycles: Expression


class ConsolePort(NamedTuple):
    span: Span
    way: Identifier  # `input` or `output`
    byte: Identifier
    valid: Identifier
    ready: Identifier | None


class Conditional(NamedTuple):
    span: Span
    branches: tuple[tuple[Expression, Block], ...]
    otherwise: Block


class For(NamedTuple):
    span: Span
    variable: Identifier
    over: Expression | Range
    body: Block


class MatchStatement(NamedTuple):
    """`match` as a statement."""

    span: Span
    subject: Expression
    arms: tuple[tuple[Patterns, Block], ...]


class Set(NamedTuple):
    span: Span
    values: tuple[tuple[Expression, Expression], ...]


class Assertion(NamedTuple):
    """A condition in a test."""

    span: Span
    text: str  # as it was written
    condition: Expression


class Expect(NamedTuple):
    span: Span
    claims: tuple[Assertion, ...]


class RunUntil(NamedTuple):
    span: Span
    claim: Assertion
    within: Expression | None


class Send(NamedTuple):
    span: Span
    text: Expression


class PrintedText(NamedTuple):
    span: Span
    text: Expression
    within: Expression | None
    skips: bool = False  # other text may come first


class Sweep(NamedTuple):
    span: Span
    inputs: tuple[Identifier, ...]
    samples: Expression | None
    body: Block


class Tick(NamedTuple):
    span: Span
    cycles: Expression | None


class TableRow(NamedTuple):
    span: Span
    inputs: tuple[Expression, ...]
    outputs: tuple[Expression, ...]


class VectorTable(NamedTuple):
    span: Span
    inputs: tuple[Expression, ...]
    outputs: tuple[Expression, ...]
    rows: tuple[TableRow, ...]


Presentation = Show | KeyBinding | Pace | ConsolePort
Statement = (
    Constant
    | Declaration
    | Assignment
    | Unpacking
    | Update
    | Presentation
    | Conditional
    | For
    | MatchStatement
    | Set
    | Expect
    | RunUntil
    | Send
    | PrintedText
    | Sweep
    | Tick
    | VectorTable
)
Block = tuple[Statement, ...]


class Module(NamedTuple):
    name: Identifier
    parameters: tuple[tuple[Identifier, Expression | None], ...]
    inputs: tuple[Declarator, ...]
    outputs: tuple[Declarator, ...]
    body: Block
    bare: bool = False  # a file's equations, whose ports are yet to be worked out


class Test(NamedTuple):
    span: Span
    name: str
    body: Block


class Import(NamedTuple):
    span: Span
    path: str


Item = Import | Constant | Module | Test


def is_ignored(node: object) -> bool:
    return isinstance(node, Identifier) and node.text == _IGNORED


def walk(expression: Expression | Range) -> Iterator[Identifier | Call | Comprehension]:
    """The names, calls and comprehensions in an expression, without looking inside them."""
    pending: list[object] = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, Identifier | Call | Comprehension):
            yield node
        elif isinstance(node, Members):
            pending.extend(code for _, code in node.items)
        elif isinstance(node, tuple):
            pending.extend(reversed(node))


def nodes(expressions: Iterable[object]) -> Iterator[object]:
    """Every part of these expressions, at any depth, the last first."""
    pending: list[object] = list(expressions)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, tuple) and not isinstance(node, Identifier):
            pending.extend(node)


def names(expressions: Iterable[object]) -> list[str]:
    """Every name in these expressions, at any depth, once each."""
    return list({node.text: None for node in nodes(expressions) if isinstance(node, Identifier)})
