"""Compile random designs on words of 3 to 64 bits in serial form, prove them, and run their cells.

    python benchmarks/random_words.py [--count N] [--first SEED] [--steps N] [--show]

Each design comes with a model on Python's integers, which shares nothing with the compiler. Every
second one has registers. `--first SEED --count 1 --show` prints a design that failed.
"""

from __future__ import annotations

import argparse
import operator
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines.choose import choose_engine
from lifecircuit.frontend.load import parse_design
from lifecircuit.options import Effort, Options
from lifecircuit.prove.prover import prove
from lifecircuit.testbench.bench import Bench
from lifecircuit.testbench.cells import CellBench

NARROWEST, WIDEST = 3, 64
WIDEST_FACTOR, WIDEST_DIVIDEND = 8, 10  # each of their bits costs an adder
VECTORS = 8
_MOST_PROBED = 4  # registers and wires; reading one winds the cells back
ARITHMETIC = {"+": operator.add, "-": operator.sub}
BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip

Values = dict[str, int]


class Word(NamedTuple):
    name: str
    width: int
    signed: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def declared(self) -> str:
        return f"{'signed ' * self.signed}{self.name}[{self.width}]"

    def bits(self, number: int) -> int:
        return number % (1 << self.width)

    def wrapped(self, number: int) -> int:
        half = self.signed << self.width - 1
        return self.bits(number + half) - half


class Design:
    """Each step adds a wire to the source, and the function that gives its value to the model."""

    def __init__(self, seed: int, most_steps: int = 6):
        self._draw = draw = Random(seed)
        self._usual = round(NARROWEST * (WIDEST / NARROWEST) ** draw.random())
        self._lines: list[str] = []
        self._wires: list[tuple[Word, Callable[..., int], tuple[Word, ...]]] = []
        self._writes: list[tuple[Word, Word, Word | None, int]] = []  # data, enable, lowest bit
        self.inputs = [self._new(name) for name in "ab"[: 2 - seed % 2]] + [Word("c", 3)]
        self.starts = {
            word: word.wrapped(draw.getrandbits(word.width))
            for word in map(self._new, "pqr"[: seed % 2 * draw.randint(1, 3)])
        }
        self._lines += [f"reg {word.declared} = {start};" for word, start in self.starts.items()]
        self._words = [*self.inputs[:-1], *self.starts]
        self._unread = list(self._words)
        steps = (
            self._sum, self._sum, self._bitwise, self._choice, self._slice, self._joined,
            self._extended, self._shifted, self._rotated, self._product, self._quotient,
        )  # fmt: skip
        for _ in range(draw.randint(2, max(most_steps, 2))):
            self._words.append(draw.choice(steps)())
            self._unread.append(self._words[-1])
        for register in self.starts:
            self._write(register)
        shown = [*self._unread, *list(self.starts)[:1]]
        self.outputs = [self._wire(word.width, word.signed, "{}", int, word) for word in shown]
        self.outputs.append(self._wire(1, False, "{}", int, self._condition()))

    @property
    def inner(self) -> list[Word]:
        return [*self.starts, *(word for word, _, _ in self._wires if word not in self.outputs)]

    @property
    def source(self) -> str:
        ports = (", ".join(word.declared for word in side) for side in (self.inputs, self.outputs))
        body = "".join(f"    {line}\n" for line in self._lines)
        for word in self.outputs:
            body = body.replace(f"wire {word.declared} =", f"{word} =")
        return "module words({}) -> ({}) {{\n".format(*ports) + body + "}\n"

    def cycles(self, count: int) -> Iterator[Values]:
        """The value of every word in each cycle, on random inputs that favour the extremes."""
        draw, state = Random(0), {word.name: start for word, start in self.starts.items()}
        for _ in range(count):
            values = dict(state)
            for word in self.inputs:
                extreme = draw.choice((0, 1, -1, 1 << word.width - 1))
                number = extreme if draw.random() < 0.2 else draw.getrandbits(word.width)
                values[word.name] = word.wrapped(number)
            for word, function, operands in self._wires:
                values[word.name] = word.wrapped(function(*(values[o.name] for o in operands)))
            yield values
            for register, data, enable, low in self._writes:
                if not enable or values[enable.name]:
                    kept = state[register.name] & ~(data.bits(-1) << low)
                    state[register.name] = register.wrapped(kept | values[data.name] << low)

    def _width(self) -> int:
        if self._draw.random() < 0.7:
            return self._usual
        return self._draw.randint(max(NARROWEST, self._usual // 2), min(self._usual + 3, WIDEST))

    def _new(self, name: str) -> Word:
        return Word(name, self._width(), self._draw.random() < 0.3)

    def _pick(self) -> Word:
        return self._unread.pop() if self._unread else self._draw.choice(self._words)

    def _wire(
        self, width: int, signed: bool, form: str, function: Callable[..., int], *operands: Word
    ) -> Word:
        word = Word(f"t{len(self._wires)}", width, signed)
        self._wires.append((word, function, operands))
        self._lines.append(f"wire {word.declared} = {form.format(*operands)};")
        return word

    def _cut(self, word: Word, width: int, low: int = 0) -> Word:
        width = min(width, word.width - low)
        form = f"{{}}[{low + width - 1}:{low}]"
        return self._wire(width, False, form, lambda x: x >> low, word)

    def _resized(self, word: Word, width: int, signed: bool) -> Word:
        if (word.width, word.signed) == (width, signed):
            return word
        if word.width > width:
            word = self._cut(word, width)
        return self._wire(width, signed, "{}", int, word)

    def _operand(self) -> Word:
        if self._draw.random() < 0.8:
            return self._pick()
        width = self._width()
        number = self._draw.getrandbits(self._draw.choice((2, width))) or 1
        return self._wire(width, False, str(number), lambda: number)

    def _pair(self) -> tuple[Word, Word]:
        one = self._pick()
        return one, self._resized(self._operand(), one.width, one.signed)

    def _condition(self) -> Word:
        draw, kind = self._draw, self._draw.randrange(4)
        if kind == 0:
            return self._cut(self.inputs[-1], 1, draw.randrange(3))
        word = draw.choice(self._words)
        if kind == 1:
            return self._cut(word, 1, draw.randrange(word.width))
        if kind == 2:
            sign, function = draw.choice(list(COMPARISONS.items()))
            return self._wire(1, False, f"{{}} {sign} {{}}", function, word, self._operand())
        reductions: dict[str, Callable[[int], int]] = {
            "!": operator.not_,
            "|": bool,
            "&": lambda x: not word.bits(~x),
            "^": lambda x: word.bits(x).bit_count(),
        }
        sign = draw.choice(list(reductions))
        return self._wire(1, False, sign + "{}", reductions[sign], word)

    def _sum(self) -> Word:
        sign, function = self._draw.choice(list(ARITHMETIC.items()))
        result, operands = self._new("")[1:], (self._pick(), self._operand())
        if sign == "+" and self._draw.random() < 0.3:
            carry = self._condition()
            return self._wire(*result, "{} + {} + {}", lambda *terms: sum(terms), *operands, carry)
        return self._wire(*result, f"{{}} {sign} {{}}", function, *operands)

    def _bitwise(self) -> Word:
        (sign, function), (a, b) = self._draw.choice(list(BITWISE.items())), self._pair()
        if self._draw.random() < 0.3:
            a = self._wire(a.width, a.signed, "~{}", operator.invert, a)
        return self._wire(a.width, a.signed, f"{{}} {sign} {{}}", function, a, b)

    def _choice(self) -> Word:
        select, (a, b) = self._condition(), self._pair()
        return self._wire(*a[1:], "{} ? {} : {}", lambda s, x, y: x if s else y, select, a, b)

    def _slice(self) -> Word:
        word = self._pick()
        low = self._draw.randint(0, word.width - NARROWEST)
        return self._cut(word, self._draw.randint(NARROWEST, word.width), low)

    def _concatenated(self, high: Word, low: Word) -> Word:
        width, form = high.width + low.width, "{{{}, {}}}"
        return self._wire(width, False, form, lambda x, y: x << low.width | low.bits(y), high, low)

    def _joined(self) -> Word:
        width = self._width()
        low = self._cut(self._pick(), self._draw.randint(1, width - 1))
        word = self._concatenated(self._cut(self._pick(), width - low.width), low)
        return self._resized(word, max(word.width, NARROWEST), False)

    def _extended(self) -> Word:
        word = self._pick()
        short = self._resized(word, self._draw.randint(2, word.width), True)
        return self._resized(short, max(self._width(), short.width), True)

    def _amount(self, word: Word) -> Word:
        draw = self._draw
        if draw.random() < 0.4:
            number = draw.randrange(1, word.width)
            return self._wire(number.bit_length(), False, str(number), lambda: number)
        lines = draw.choice([self.inputs[-1], *self._words])
        return self._cut(lines, draw.randint(2, word.width.bit_length()))

    def _shifted(self) -> Word:
        word = self._pick()
        sign, function = self._draw.choice([("<<", operator.lshift), (">>", operator.rshift)])
        return self._wire(*word[1:], f"{{}} {sign} {{}}", function, word, self._amount(word))

    def _rotated(self) -> Word:
        word = self._pick()
        twice, amount = self._concatenated(word, word), self._amount(word)
        moved = self._wire(twice.width, False, "{} >> {}", operator.rshift, twice, amount)
        return self._cut(moved, word.width)

    def _narrowed(self, word: Word, most: int) -> Word:
        return self._resized(word, min(word.width, self._draw.randint(3, most)), word.signed)

    def _product(self) -> Word:
        a, b = self._pick(), self._narrowed(self._operand(), WIDEST_FACTOR)
        return self._wire(*self._new("")[1:], "{} * {}", operator.mul, a, b)

    def _quotient(self) -> Word:
        a = self._narrowed(self._pick(), WIDEST_DIVIDEND)
        b = self._resized(self._narrowed(self._pick(), a.width), a.width, a.signed)
        if self._draw.getrandbits(1):
            return self._wire(*a[1:], "{} % {}", lambda x, y: x % y if y else x, a, b)
        return self._wire(*a[1:], "{} / {}", lambda x, y: x // y if y else -1, a, b)

    def _write(self, register: Word) -> None:
        draw = self._draw
        cut = draw.randrange(1, register.width) if draw.random() < 0.3 else register.width
        for low, end in ((0, cut), (cut, register.width))[: 1 + (cut < register.width)]:
            data = self._resized(self._pick(), end - low, False)
            enable = self._condition() if draw.getrandbits(1) else None
            self._writes.append((register, data, enable, low))
            condition = f"if ({enable}) " if enable else ""
            self._lines.append(f"{condition}{register}[{end - 1}:{low}] <= {data};")


def disagreement(design: Design, bench: Bench, shown: list[Word], cycles: int = VECTORS) -> str:
    for cycle, values in enumerate(design.cycles(cycles)):
        inputs = {word.name: values[word.name] for word in design.inputs}
        bench.set(**inputs)
        for word in shown:
            if (got := bench.get(word.name)) != values[word.name]:
                return f"{word} is {got}, not {values[word.name]}, in cycle {cycle} with {inputs}"
        bench.tick()
    return ""


def attempt(seed: int, most_steps: int = 6, effort: Effort = "low") -> tuple[str, str]:
    """The outcome, and a line about it."""
    design = Design(seed, most_steps)
    try:
        options = Options(seed, effort=effort, bare=True, form="serial")
        compiled = api.build(parse_design(design.source).netlist, options)
    except LifeCircuitError as error:
        return "not compiled", error.message
    if not (verdict := prove(compiled)):
        return "not proved", str(verdict)
    pattern, ports = compiled.pattern, compiled.ports
    bench = CellBench(compiled, choose_engine(pattern, VECTORS * (ports.clock or ports.settle)))
    probed = {**ports.signals, **ports.registers}
    kept = [word for word in design.inner if all(probed.get(word.name) or [None])]
    if fault := disagreement(design, bench, design.outputs + kept[:_MOST_PROBED]):
        return "wrong", fault
    return "right", f"frame {ports.frame // ports.period}, population {pattern.population:,}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--steps", type=int, default=6, help="the most operations in one design")
    parser.add_argument("--effort", choices=["low", "normal", "high"], default="low")
    parser.add_argument("--show", action="store_true", help="print each design")
    args = parser.parse_args()
    outcomes: Counter[str] = Counter()
    for seed in range(args.first, args.first + args.count):
        if args.show:
            print(Design(seed, args.steps).source)
        outcome, details = attempt(seed, args.steps, args.effort)
        outcomes[outcome] += 1
        print(f"{seed:>5}  {outcome}: {details}", flush=True)
    totals = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"{totals}, in {time.process_time():.0f} s of CPU")
    return int(outcomes["right"] < args.count)


if __name__ == "__main__":
    sys.exit(main())
