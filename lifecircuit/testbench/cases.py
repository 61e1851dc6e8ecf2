"""Running a design's tests on a bench."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.testcases import LEFT, RIGHT, VALUE, Case, CaseStep, Check, Setting
from lifecircuit.options import Progress, no_progress
from lifecircuit.run.signals import Signals
from lifecircuit.testbench.bench import Bench
from lifecircuit.testbench.formulas import Formula
from lifecircuit.testbench.table import Table, table_row

_PAST_CYCLES = 4
_LONG_WAIT = 2000  # cycles, after which it pays to compile the condition
_MOST_COLUMNS = 10
_MOST_KEPT = 10_000  # mismatches of one case; the rest are only counted


@dataclass(frozen=True, slots=True)
class Mismatch:
    """One signal with the wrong value, or one condition that is false."""

    signal: str
    expected: int
    got: int
    inputs: Mapping[str, int]
    cycle: int | None = None  # None without a clock
    generation: int | None = None  # None on the logic alone
    span: Span | None = None
    message: str = ""  # with signs and names, where the numbers alone would not have them

    def __str__(self) -> str:
        if self.message:
            return self.message
        text = f"`{self.signal}` is {self.got}, not {self.expected}"
        return text + circumstances(self.inputs, self.cycle, self.generation)

    def as_json(self) -> dict[str, object]:
        names = ("signal", "expected", "got", "inputs", "cycle", "generation")
        place = {"file": self.span.file, "line": self.span.line} if self.span else {}
        return {"message": str(self), **{name: getattr(self, name) for name in names}, **place}


@dataclass(frozen=True, slots=True)
class Outcome:
    name: str
    checks: int
    wrong: int
    mismatches: tuple[Mismatch, ...]  # the first of them
    table: Table  # the inputs and outputs at each step, if they were recorded
    history: tuple[Mapping[str, str], ...] = ()  # the cycles up to the first mismatch, as text

    def as_json(self) -> dict[str, object]:
        failures = [mismatch.as_json() for mismatch in self.mismatches]
        report = {
            "name": self.name,
            "ok": not failures,
            "checks": self.checks,
            "wrong": self.wrong,
            "failures": failures,
        }
        return report | ({"history": self.history} if self.history else {})


def circumstances(inputs: Mapping[str, object], cycle: int | None, generation: int | None) -> str:
    parts = [
        "for " + " ".join(f"{name}={value}" for name, value in inputs.items()) if inputs else "",
        "" if cycle is None else f"in cycle {cycle}",
        "" if generation is None else f"at generation {generation}",
    ]
    return "".join(f", {part}" for part in parts if part)


def run_cases(
    bench: Bench, cases: Sequence[Case], progress: Progress = no_progress, recorded: bool = False
) -> list[Outcome]:
    """If `recorded`, keep tables of the ports and of each inner signal that a case names."""
    netlist, columns = bench.netlist, None
    if recorded:
        inner = (name for case in cases for name in case.reads if name not in netlist.inputs)
        columns = list(dict.fromkeys([*netlist.outputs, *inner]))
    outcomes, done, total = [], 0, sum(len(case.steps) for case in cases)
    for case in cases:
        run = _CaseRun(bench, case, columns)
        for index, step in enumerate(case.steps):
            progress("Testing", done + index, total)
            try:
                if not run.step(step):
                    break
            except LifeCircuitError as error:
                raise LifeCircuitError(error.message, step.span, error.hint) from None
        done += len(case.steps)
        outcomes.append(
            Outcome(case.name, run.checks, run.wrong, tuple(run.mismatches), run.table, run.history)
        )
    return outcomes


class _CaseRun:
    """One case, from the start."""

    def __init__(self, bench: Bench, case: Case, columns: Sequence[str] | None) -> None:
        bench.reset()
        self._bench, self._netlist, self._columns = bench, bench.netlist, columns
        self._signals = Signals(bench.netlist)
        self._inputs = dict.fromkeys(bench.netlist.inputs, 0)
        self._formulas: dict[int, Formula] = {}
        self._followed = self._worth_following(case)
        self._past: deque[tuple[int, list[int]]] = deque(maxlen=_PAST_CYCLES)
        self.checks = self.wrong = 0
        self.mismatches: list[Mismatch] = []
        self.table = Table()
        self.history: tuple[Mapping[str, str], ...] = ()

    def step(self, step: CaseStep) -> bool:
        """False if the case cannot go on."""
        bench = self._bench
        if step.restart:
            bench.reset()
            self._inputs = dict.fromkeys(self._inputs, 0)
            self._past.clear()
        bench.set(**step.inputs)
        self._inputs = self._inputs | dict(step.inputs)
        if step.setting:
            self._apply(step.setting)
            return True
        if step.sent:
            bench.send(step.sent)
        bench.settle()
        if self._columns is not None:
            seen = {name: bench.get(name) for name in self._columns}
            self.table.append(table_row(self._cycle(), self._input_numbers(), seen))
        self.checks += len(step.expected) + len(step.checks) + bool(step.until or step.printed)
        for name, wanted in step.expected.items():
            if (got := bench.bits(name)) != wanted:
                signal = self._signals.find(name)
                text = f"`{name}` is {signal.text(got)}, not {signal.text(wanted)}"
                self._fail(step, name, signal.number(wanted), signal.number(got), text, {})
        for check in step.checks:
            if not self._formula(check.formula).evaluate(VALUE):
                self._fail_check(step, check, "is false")
        if step.until:
            return self._wait(step, step.until)
        if step.printed:
            self._past.clear()
            if complaint := bench.wait_for(step.printed, step.ticks):
                self._fail(step, "console", 1, 0, complaint, {})
            return not complaint
        bench.tick(max(step.ticks - _PAST_CYCLES, 0))
        for _ in range(min(step.ticks, _PAST_CYCLES)):
            self._tick()
        return True

    def _apply(self, setting: Setting) -> None:
        name, value = setting.name, setting.value
        if isinstance(value, Netlist):
            value = self._formula(value).evaluate(VALUE)
        if setting.width < self._signals.find(name).width:
            mask = (1 << setting.width) - 1 << setting.low
            value = self._bench.bits(name) & ~mask | value << setting.low
        if name in self._inputs:
            self._bench.set(name, value)
            self._inputs = self._inputs | {name: value}
        else:
            self._bench.set_state(name, value)

    def _wait(self, step: CaseStep, check: Check) -> bool:
        formula, left = self._formula(check.formula), step.ticks
        may_skip = True
        while not formula.evaluate(VALUE):
            if not left:
                self._fail_check(step, check, f"is still false after {step.ticks:,} cycles")
                return False
            if may_skip and step.ticks - left >= _LONG_WAIT and not self._bench.is_typing:
                may_skip = False
                # The last few cycles are left to be seen, for the history of a failure.
                skipped = max(self._bench.cycles_until(check.formula, left) - _PAST_CYCLES, 0)
                self._bench.tick(skipped)
                left -= skipped
            self._tick()
            left -= 1
        return True

    def _tick(self) -> None:
        if self._followed and not self.mismatches:
            self._past.append(self._present())
        self._bench.tick()

    def _present(self) -> tuple[int, list[int]]:
        return self._bench.cycle, [self._bench.bits(name) for name in self._followed]

    def _cycle(self) -> int | None:
        return self._bench.cycle if self._netlist.is_sequential else None

    def _input_numbers(self) -> dict[str, int]:
        return {name: self._signals.find(name).number(bits) for name, bits in self._inputs.items()}

    def _formula(self, netlist: Netlist) -> Formula:
        if id(netlist) not in self._formulas:
            self._formulas[id(netlist)] = Formula(netlist, self._bench)
        return self._formulas[id(netlist)]

    def _fail_check(self, step: CaseStep, check: Check, verdict: str) -> None:
        formula = self._formula(check.formula)
        text, wanted, got = f"`{check.text}` {verdict}", 1, 0
        if LEFT in check.formula.outputs:
            text += (
                f": the left side is {formula.text(LEFT)} and the right is {formula.text(RIGHT)}"
            )
            wanted, got = formula.number(RIGHT), formula.number(LEFT)
        self._fail(step, check.text, wanted, got, text, formula.read)

    def _fail(
        self, step: CaseStep, name: str, wanted: int, got: int, text: str, read: Mapping[str, int]
    ) -> None:
        self.wrong += 1
        if self.wrong > _MOST_KEPT:
            return
        find = self._signals.find
        if self._followed and not self.mismatches:
            self.history = tuple(
                {"cycle": str(cycle)}
                | {n: find(n).text(bits) for n, bits in zip(self._followed, row, strict=True)}
                for cycle, row in (*self._past, self._present())
            )
        if keys := self._netlist.keyboard:
            self._inputs |= {each: self._bench.bits(each) for each in (keys.byte, keys.valid)}
        values = {each: find(each).text(bits) for each, bits in {**self._inputs, **read}.items()}
        when = self._cycle(), self._bench.generation
        text += circumstances(values, *when)
        inputs = self._input_numbers()
        self.mismatches.append(Mismatch(name, wanted, got, inputs, *when, step.span, text))

    def _worth_following(self, case: Case) -> list[str]:
        """The columns of the history. The cells show only ports, and what the case reads anyway."""
        netlist = self._netlist
        if not netlist.is_sequential:
            return []
        outputs = [name for name in netlist.outputs if not netlist.only_spells(name)]
        registers = list(self._signals.states) if self._bench.generation is None else []
        read = [name for name in case.reads if not netlist.word_named(name)]
        chosen = list(dict.fromkeys([*read, *netlist.inputs, *outputs, *registers]))[:_MOST_COLUMNS]
        order = dict.fromkeys([*netlist.inputs, *(n for n in chosen if n not in outputs), *outputs])
        return [name for name in order if name in chosen]
