"""Running a nand2tetris test script on a bench, and comparing its table with the .cmp file."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import read_text
from lifecircuit.frontend.nand2tetris.memories import ROM
from lifecircuit.frontend.nand2tetris.reader import read_chip
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.testcases import Case, CaseStep, Design, Setting
from lifecircuit.testbench.bench import Bench, LogicBench
from lifecircuit.testbench.harness import Harness, HarnessBench
from lifecircuit.testbench.script_chip import ScriptedChip, expose_registers, state_named
from lifecircuit.testbench.script_files import beside, chip_source, named_file
from lifecircuit.testbench.script_syntax import (
    LOAD_PROGRAM,
    ColumnFormat,
    Command,
    parse_column,
    parse_number,
    parse_script,
)

MAX_COMMANDS = 100_000
_KEY_PATIENCE = 4  # turns of a loop that waits for a key
_TIME_WIDTH = 7
_CONDITION = re.compile(r"([^<>=]+)(<>|<=|>=|<|>|=)([^<>=]+)")
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, slots=True)
class ScriptResult:
    chip: str
    lines: tuple[str, ...]  # the table, up to the first line that is wrong
    compared: bool
    failure: LifeCircuitError | None


@dataclass(frozen=True, slots=True)
class _Expected:
    file: Span
    lines: list[Span]


def run_script(
    path: Path,
    make_bench: Callable[[Netlist], Bench],
    include: Sequence[Path] = (),
    *,
    fold: bool = True,
    chips: Sequence[Path] = (),
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
) -> ScriptResult:
    """`chips` or `top` name the chip in place of the script's `load`."""
    commands = parse_script(read_text(path), str(path))
    if not commands:
        raise LifeCircuitError("the script has no commands", Span(str(path)), "check the path")
    flat = [inner for command in commands for inner in (command, *command.body)]
    watched = [name for command in flat for name in _variables(command)]
    texts = {str(chip): read_text(chip) for chip in chips} or chip_source(path, flat, top)
    if program := named_file(path, flat, LOAD_PROGRAM):
        defines = {**(defines or {}), ROM: str(program)}
    netlist = read_chip(texts, top, include, fold, watched, defines)
    netlist = expose_registers(netlist, watched)
    table = named_file(path, flat, "compare-to") or beside(path, f"{path.stem}.cmp")
    expected = _read_expected(table) if table else None
    # A mistake in the script shows on the logic at once, where compiling can take minutes.
    _ScriptRun(LogicBench(netlist), expected).run(commands)
    return _ScriptRun(_bench(netlist, flat, make_bench), expected).run(commands)


def _bench(
    netlist: Netlist, commands: Sequence[Command], make_bench: Callable[[Netlist], Bench]
) -> Bench:
    """A pattern has switches only on its inputs, so state that the script sets gets a loader."""
    states = (state_named(netlist, c.words[0]) for c in commands if c.name == "set")
    steps = [
        CaseStep({}, {}, setting=Setting(state, 0, 0, 0))
        for state in states
        if state and _exists(netlist, state)
    ]
    if not steps:
        return make_bench(netlist)
    harness = Harness(Design(netlist), [Case(netlist.name, tuple(steps))])
    return HarnessBench(harness, make_bench(harness.netlist))


def _exists(netlist: Netlist, state: str) -> bool:
    """A script that fails early on the logic has not had all its words checked."""
    word = netlist.word_named(state)
    return not word or word[1] < len(word[0].start)


def _variables(command: Command) -> list[str]:
    if command.name == "output-list":
        return [parse_column(word, command.span).name for word in command.words]
    return list(_condition(command)[::2]) if command.name == "while" else []


def _condition(command: Command) -> tuple[str, ...]:
    found = _CONDITION.fullmatch("".join(command.words))
    if not found:
        raise LifeCircuitError("cannot read the condition", command.span, "write it like out <> 5")
    return found.groups()


def _read_expected(path: Path) -> _Expected:
    numbered = enumerate(read_text(path).split("\n"), 1)
    lines = [Span(str(path), number, 0, text) for number, text in numbered if text.strip()]
    if not lines:
        raise LifeCircuitError("the table is empty", Span(str(path)), "copy the file again")
    return _Expected(Span(str(path)), lines)


class _ScriptRun:
    def __init__(self, bench: Bench, expected: _Expected | None) -> None:
        self._name, self._chip, self._expected = bench.netlist.name, ScriptedChip(bench), expected
        self._columns: list[ColumnFormat] = []
        self._lines: list[str] = []
        self._steps = 0

    def run(self, commands: Sequence[Command]) -> ScriptResult:
        result = ScriptResult(self._name, (), self._expected is not None, None)
        for command in self._unrolled(commands):
            cells = self._execute(command)
            if cells is not None:
                self._lines.append(f"|{'|'.join(cells)}|")
                if failure := self._compare(cells, command.span):
                    return replace(result, lines=tuple(self._lines), failure=failure)
        if self._expected and (left := self._expected.lines[len(self._lines) :]):
            failure = LifeCircuitError(
                "the script ends before this line of the table", left[0], "is it the right table?"
            )
            result = replace(result, failure=failure)
        return replace(result, lines=tuple(self._lines))

    def _unrolled(self, commands: Sequence[Command]) -> Iterator[Command]:
        for command in commands:
            self._count(command)
            if command.name == "repeat":
                count = parse_number(" ".join(command.words), command.span) if command.words else 0
                if not 0 < count * (len(command.body) + 1) <= MAX_COMMANDS:
                    raise LifeCircuitError(
                        "this `repeat` has no count, or too large a one",
                        command.span,
                        f"a script runs at most {MAX_COMMANDS:,} commands",
                    )
                for _ in range(count):
                    yield from self._unrolled(command.body)
            elif command.name == "while":
                yield from self._loop(command)
            else:
                yield command

    def _loop(self, command: Command) -> Iterator[Command]:
        """`while out <> 75` on a chip with a keyboard waits for someone to press that key."""
        pin, relation, key = _condition(command)
        waits = (pin, relation) == ("out", "<>") and key.isdecimal() and self._holds(command)
        turns, pressed = 0, waits and self._chip.press(parse_number(key, command.span))
        while self._holds(command) and not (pressed and turns == _KEY_PATIENCE):
            turns += 1
            self._count(command)
            yield from self._unrolled(command.body)

    def _count(self, command: Command) -> None:
        self._steps += 1
        if self._steps > MAX_COMMANDS:
            raise LifeCircuitError(
                f"the script has run {MAX_COMMANDS:,} commands",
                command.span,
                "shorten its loops, and check that each one ends",
            )

    def _holds(self, command: Command) -> bool:
        left, relation, right = _condition(command)
        values = [
            self._chip.get(word, command.span)
            if word[0].isalpha() or word[0] == "_"
            else parse_number(word, command.span)
            for word in (left, right)
        ]
        return bool(_COMPARISONS[relation](*values))

    def _execute(self, command: Command) -> list[str] | None:
        """Return the cells of a new line of the table, if the command makes one."""
        chip, span = self._chip, command.span
        match command.name:
            case "set":
                chip.set(command.words[0], parse_number(command.words[1], span), span)
            case "eval":
                chip.evaluate()
            case "tick":
                chip.tick(span)
            case "tock":
                chip.tock(span)
            case "ticktock":
                chip.tick(span)
                chip.tock(span)
            case "output-list":
                self._columns = [self._column(*each, span) for each in enumerate(command.words)]
                for column in self._columns:
                    chip.get(column.name, span)
                return [column.heading() for column in self._columns]
            case "output" if not self._columns:
                raise LifeCircuitError("there are no columns yet", span, "put `output-list` first")
            case "output":
                return [
                    column.cell(
                        chip.time() if column.name == "time" else chip.get(column.name, span)
                    )
                    for column in self._columns
                ]
        return None

    def _column(self, index: int, word: str, span: Span) -> ColumnFormat:
        """Without a format, the web IDE shows a whole pin, and the Java simulator only one bit."""
        name, following = parse_column(word, span).name, len(self._lines) + 1
        width = _TIME_WIDTH if name == "time" else self._chip.width(name, span)
        if self._expected and name != "time":
            for line in self._expected.lines[following : following + 1]:
                if any(len(cell.strip()) == 1 for cell in _cells(line)[index : index + 1]):
                    width = 1
        return parse_column(word, span, width)

    def _compare(self, cells: list[str], span: Span) -> LifeCircuitError | None:
        if self._expected is None:
            return None
        if len(self._lines) > len(self._expected.lines):
            return LifeCircuitError(
                "the script goes on after the table ends",
                [span, self._expected.file],
                "is it the right table?",
            )
        line = self._expected.lines[len(self._lines) - 1]
        wanted = _cells(line)
        names = [column.name for column in self._columns]
        wrong = [
            f"`{name}` is {got.strip() or 'missing'}, not {want.strip() or 'empty'}"
            for name, got, want in zip_longest(names, cells, wanted, fillvalue="")
            if not _matches(got, want)
        ]
        if not wrong:
            return None
        return LifeCircuitError(
            f"comparison failure at line {line.line}: {'; '.join(wrong)}", [line, span]
        )


def _cells(line: Span) -> list[str]:
    return line.text.strip().strip("|").split("|")


def _matches(got: str, wanted: str) -> bool:
    """Padding does not count, and `*` stands for any character."""
    if set(wanted.strip()) == {"*"}:
        return True
    return any(
        len(a) == len(b) and all(y in (x, "*") for x, y in zip(a, b, strict=True))
        for a, b in ((got, wanted), (got.strip(), wanted.strip()))
    )
