"""AIGER, ASCII and binary, up to version 1.9 of Armin Biere's format."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.files import decode_text
from lifecircuit.frontend.starts import warn_of_chosen_starts
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import MAX_NODES, ONE, ZERO
from lifecircuit.netlist.named import Declared, NamedSignals
from lifecircuit.netlist.nodes import Netlist, NodeId

_SYMBOL = re.compile(r"([ilob])([0-9]{1,9})[ \t]+(\S.*)")
_LONGEST_NUMBER = 18  # digits of text, or bytes of a binary number
_ABC_PREFIXES = {"i": "pi", "l": "lo", "o": "po", "b": "bad"}

_Row = tuple[list[int], Span]


@dataclass(slots=True)
class _Graph:
    """Rows of literals as the ASCII form lists them. A literal is 2 * variable + inversion."""

    rows: dict[str, list[_Row]] = field(default_factory=dict)  # by the letter of their symbols
    ands: list[_Row] = field(default_factory=list)
    symbols: dict[tuple[str, int], Declared] = field(default_factory=dict)

    def names(self, kind: str) -> list[Declared]:
        """Without a symbol, the name that ABC gives: `pi0`, or `pi00` among more than ten."""
        rows = self.rows[kind]
        digits = len(str(max(len(rows) - 1, 0)))
        return [
            self.symbols.get((kind, index), (f"{_ABC_PREFIXES[kind]}{index:0{digits}}", span))
            for index, (_, span) in enumerate(rows)
        ]


class _AigerScanner:
    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        self._position = self._lines = 0
        self.span = Span(name)

    def lines(self) -> Iterator[str]:
        """The coming lines, blank ones aside."""
        while self._position < len(self._data):
            end = self._data.find(b"\n", self._position)
            end = len(self._data) if end < 0 else end
            text = self._data[self._position : end].decode(errors="replace").strip()
            self._position, self._lines = end + 1, self._lines + 1
            if text:
                self.span = Span(self._name, self._lines, 0, text)
                yield text

    def row(self, what: str, *sizes: int) -> _Row:
        text = next(self.lines(), None)
        if text is None:
            raise self._cut_short(what)
        return self.numbers(text.split(), what, *sizes), self.span

    def numbers(self, words: list[str], what: str, *sizes: int) -> list[int]:
        if len(words) not in sizes or not all(
            word.isdecimal() and len(word) <= _LONGEST_NUMBER for word in words
        ):
            raise LifeCircuitError(
                f"expected {what}", self.span, "check this line against the counts in the header"
            )
        return [int(word) for word in words]

    def binary_and(self, literal: int) -> _Row:
        start = self._position
        left = literal - self._binary_number()
        right = left - self._binary_number()
        if left == literal or right < 0:
            raise LifeCircuitError(
                f"the AND gate at byte {start} reads a literal that does not come before it",
                Span(self._name),
                "the file is damaged: binary AIGER must not have its line endings converted",
            )
        self._lines += self._data.count(b"\n", start, self._position)
        return [literal, left, right], Span(self._name)

    def _binary_number(self) -> int:
        value = 0
        for index, byte in enumerate(self._data[self._position : self._position + _LONGEST_NUMBER]):
            value |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                self._position += index + 1
                return value
        raise self._cut_short(f"an AND gate at byte {self._position}")

    def _cut_short(self, what: str) -> LifeCircuitError:
        return LifeCircuitError(
            f"the file breaks off: expected {what}", self.span, "write or copy the file again"
        )


def parse_aiger(data: bytes, name: str, *, fold: bool = True) -> Netlist:
    if not data.removeprefix(codecs.BOM_UTF8).startswith(b"aig"):
        data = decode_text(data).encode(errors="replace")
    graph = _scan(_AigerScanner(data.removeprefix(codecs.BOM_UTF8), name))
    return _build(graph, Builder(PurePath(name).stem, fold=fold))


def _scan(scanner: _AigerScanner) -> _Graph:
    form, *words = next(scanner.lines(), "empty").split()
    if form not in ("aag", "aig"):
        raise LifeCircuitError(
            "this is not an AIGER file", scanner.span, "its first line is like `aag 3 2 0 1 1`"
        )
    header, binary = scanner.span, form == "aig"
    counts = scanner.numbers(words, f"the header `{form} M I L O A`", *range(5, 10))
    largest, inputs, latches, outputs, ands, bad, *properties = (*counts, 0)
    _check_header(header, counts, binary, any(properties))

    graph = _Graph()
    graph.rows["i"] = [
        ([2 * index + 2], header) if binary else scanner.row("an input's literal", 1)
        for index in range(inputs)
    ]
    graph.rows["l"] = []
    for variable in range(inputs + 1, inputs + latches + 1):
        numbers, span = scanner.row("a latch", *((1, 2) if binary else (2, 3)))
        graph.rows["l"].append(([2 * variable, *numbers] if binary else numbers, span))
    graph.rows["o"] = [scanner.row("an output's literal", 1) for _ in range(outputs)]
    graph.rows["b"] = [scanner.row("a bad state's literal", 1) for _ in range(bad)]
    for variable in range(inputs + latches + 1, inputs + latches + ands + 1):
        graph.ands.append(
            scanner.binary_and(2 * variable) if binary else scanner.row("an AND's 3 literals", 3)
        )
    for rows in (*graph.rows.values(), graph.ands):
        for numbers, span in rows:
            if max(numbers) >> 1 > largest:
                raise LifeCircuitError(
                    f"the literal {max(numbers)} is too large",
                    span,
                    f"the header allows literals up to {2 * largest + 1}",
                )
    _scan_symbols(scanner, graph)
    return graph


def _check_header(span: Span, counts: list[int], binary: bool, has_properties: bool) -> None:
    largest, inputs, latches, outputs, ands = counts[:5]
    defined = inputs + latches + ands
    if has_properties:
        raise LifeCircuitError(
            "constraints, justice and fairness properties describe no circuit",
            span,
            "write the file without them",
        )
    if defined + outputs > MAX_NODES:
        raise LifeCircuitError(
            f"the circuit has more than {MAX_NODES:,} gates and ports", span, "use a smaller one"
        )
    if largest < defined or (binary and largest != defined):
        raise LifeCircuitError(
            f"the header counts {largest} variables, but {defined} inputs, latches and gates",
            span,
            "M is I + L + A in `M I L O A`",
        )
    if not outputs and not any(counts[5:]):
        raise LifeCircuitError("the circuit has no outputs", span, "O counts them in `M I L O A`")


def _scan_symbols(scanner: _AigerScanner, graph: _Graph) -> None:
    for text in scanner.lines():
        if text[0] == "c":  # the comment, after which ABC stores binary data
            return
        symbol = _SYMBOL.fullmatch(text)
        if not symbol or int(symbol[2]) >= len(graph.rows[symbol[1]]):
            raise LifeCircuitError(
                "expected the name of an input, latch or output, like `i0 carry`",
                scanner.span,
                "check this line against the counts in the header",
            )
        graph.symbols[symbol[1], int(symbol[2])] = symbol[3], scanner.span


def _build(graph: _Graph, builder: Builder) -> Netlist:
    nodes = {0: ZERO}
    defined: dict[int, Span] = {}

    def read(literal: int) -> NodeId:
        if literal >> 1 not in nodes:
            nodes[literal >> 1] = builder.wire(f"literal {literal & ~1}")
        node = nodes[literal >> 1]
        return ONE if literal == 1 else builder.not_(node) if literal & 1 else node

    def define(literal: int, node: NodeId, span: Span) -> None:
        if literal < 2 or literal & 1 or literal in defined:
            raise LifeCircuitError(
                f"the literal {literal} cannot be defined here",
                [defined[literal], span] if literal in defined else span,
                "each input, latch and gate has an even literal of its own, from 2 up",
            )
        defined[literal] = builder.span = span
        if literal >> 1 in nodes:
            builder.drive(nodes[literal >> 1], node)
        else:
            nodes[literal >> 1] = node

    # Inputs and outputs are named apart, since a symbol table may give both one name.
    inputs, outputs = NamedSignals(builder), NamedSignals(builder)
    input_names = _made_unique(graph.names("i"))
    inputs.declare_inputs(input_names)
    for (name, _), ([literal], span) in zip(input_names, graph.rows["i"], strict=True):
        define(literal, inputs[name], span)
    latch_names = [name for name, _ in graph.names("l")]
    if len(set(latch_names)) < len(latch_names):
        latch_names = [f"{name}#{index}" for index, name in enumerate(latch_names)]
    latches = dict(zip(latch_names, graph.rows["l"], strict=True))
    for name, ([literal, _, *reset], span) in latches.items():
        builder.span = span
        if reset and reset[0] not in (0, 1, literal):
            raise LifeCircuitError(
                f"a latch cannot start at {reset[0]}",
                span,
                f"use 0, 1, or its own literal {literal} for an unknown start",
            )
        define(literal, builder.register(name, 1, int(reset == [1]))[0], span)
    for (literal, left, right), span in graph.ands:
        builder.span = span
        define(literal, builder.and_(read(left), read(right)), span)
    for name, (numbers, builder.span) in latches.items():
        builder.set_next(name, [read(numbers[1])])
    output_names = _made_unique(graph.names("o") + graph.names("b"))
    for (name, named_at), ([literal], builder.span) in zip(
        output_names, graph.rows["o"] + graph.rows["b"], strict=True
    ):
        node = read(literal)
        builder.span = named_at
        outputs[name] = node
    outputs.declare_outputs(output_names)
    netlist = builder.finish()
    unknown = {name: span for name, (row, span) in latches.items() if row[2:] == row[:1]}
    warn_of_chosen_starts(unknown, "reset it to 0 or 1, not to its own literal")
    return netlist


def _made_unique(ports: list[Declared]) -> list[Declared]:
    """Symbols are only labels, and may repeat. The second `s` becomes `s_2`."""
    taken, unique, repeats = {name for name, _ in ports}, [], Counter[str]()
    for name, span in ports:
        repeats[name] += 1
        if repeats[name] > 1:
            stem, bracket, index = name.partition("[")
            while (new := f"{stem}_{repeats[name]}{bracket}{index}") in taken:
                repeats[name] += 1
            taken.add(new)
            warn(f"two ports are called `{name}`, so this one is `{new}`", span)
            name = new
        unique.append((name, span))
    return unique
