"""Random expressions, and their values by the rules of docs/language.md on Python's integers.

It shares nothing with the compiler. A value is its number, its width and whether it is signed.
"""

import operator
from typing import NamedTuple

PORTS = {"a": (4, False), "b": (3, False), "c": (1, False), "s": (4, True), "t": (2, True)}
HEAD = "module m(a[4], b[3], c, signed s[4], signed t[2])"
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Value(NamedTuple):
    number: int
    width: int
    signed: bool = False
    constant: bool = False

    @property
    def bits(self):
        return self.number % (1 << self.width)

    @property
    def range(self):
        if self.constant:
            return self.number, self.number
        low = -(1 << self.width - 1) if self.signed else 0
        return low, low + (1 << self.width) - 1

    @property
    def signed_width(self):
        if self.constant:
            return max(self.width * (self.number >= 0), holding(self.number))
        return self.width + (not self.signed)


def holding(*numbers):
    return next(
        w for w in range(1, 999) if all(-(2 ** (w - 1)) <= n < 2 ** (w - 1) for n in numbers)
    )


def wrapped(number, width, signed=False, target=None):
    width = min(width, target or width)
    number %= 1 << width
    return Value(number - (signed and number >> width - 1 << width), width, signed)


def widest(*values):
    signed = any(value.signed for value in values)
    return max(v.signed_width if signed else v.width for v in values), signed


def total(values, signs, target):
    """From left to right. A run of terms in which nothing wraps is one sum."""
    run = [(1, values[0])]
    for index, (sign, value) in enumerate(zip(signs, values[1:], strict=True)):
        run.append((1 if sign == "+" else -1, value))
        signed = any(v.signed for _, v in run)
        wraps = not signed and any(k < 0 for k, _ in run)
        if index < len(signs) - 1 and (target or not wraps):
            continue
        ends = [sorted(k * end for end in v.range) for k, v in run]
        if signed:
            width = holding(sum(low for low, _ in ends), sum(high for _, high in ends))
        else:
            width = sum(v.range[1] for k, v in run if k > 0).bit_length()
        width = target if target and wraps else max(width, *(v.width for _, v in run))
        run = [(1, wrapped(sum(k * v.number for k, v in run), width, signed, target))]
    return run[0][1]


def binary(symbol, x, y, target):
    width, signed = widest(x, y)
    if symbol in ("/", "%"):
        size = x.signed_width if signed else x.width
        whole, rest = divmod(x.number, y.number) if y.number else (-1, x.number)
        if signed:
            return wrapped(whole, size + 1, True) if symbol == "/" else wrapped(rest, width, True)
        if y.constant:
            results = [
                n // y.number if symbol == "/" else n % y.number
                for n in (x.range[1], min(x.range[1], y.number - 1))
            ]
            size = max(max(results).bit_length(), 1)
        return wrapped(whole if symbol == "/" else rest, size)
    if symbol == "<<":
        return wrapped(x.number << y.number, x.width + y.range[1], x.signed, target)
    if symbol == ">>":
        return wrapped(x.number >> y.number, x.width, x.signed)
    number = OPERATORS[symbol](x.number, y.number)
    if symbol == "*":
        width = x.signed_width + y.signed_width if signed else x.width + y.width
        return wrapped(number, width, signed, target)
    return wrapped(number, width, signed) if symbol in "&|^" else Value(int(number), 1)


def constant(rng):
    """A constant with a width, perhaps from arithmetic or a choice."""
    (n, w), (m, v) = ((rng.randrange(1, 1 << size), size) for size in rng.choices(range(1, 5), k=2))
    x, y = f"0b{n:0{w}b}", f"0b{m:0{v}b}"
    text, number, width = rng.choice(
        [
            (x, n, w),
            (str(n), n, n.bit_length()),
            (f"({x} + {y})", n + m, max(w, v, (n + m).bit_length())),
            (f"({x} * {y})", n * m, w + v),
            (f"({x} << 1)", 2 * n, w + 1),
            (f"(1 ? {x} : {y})", n, max(w, v)),
        ]
    )
    return text, lambda *_: Value(number, width, constant=True)


def expression(rng, depth):
    """Text that reads a signal, and a function of the inputs and the target's width."""
    if not depth:
        name = rng.choice("aabbcst")
        return name, lambda inputs, _: wrapped(inputs[name], *PORTS[name])
    (p, x), (q, y), (r, z) = (expression(rng, rng.randrange(depth)) for _ in range(3))
    k, known = constant(rng)
    if rng.random() < 0.3:
        q, y = k, known
    kind = rng.choice(["sum", "sum", "binary", "binary", "binary", "shift", "choice", "other"])
    if kind == "sum":
        signs = rng.choices("+-", k=rng.randint(1, 2))
        text = p + "".join(f" {sign} {term}" for sign, term in zip(signs, (q, r), strict=False))
        terms = (x, y, z)[: len(signs) + 1]
        return f"({text})", lambda i, t: total([term(i, t) for term in terms], signs, t)
    if kind in ("binary", "shift"):
        symbol = rng.choice(["*", "/", "%", *"&|^", *rng.sample(list(OPERATORS)[6:], 2)])
        if kind == "shift":
            symbol, q = rng.choice(["<<", ">>"]), rng.choice(["c", "b[1:0]", "0", "2"])
            amounts = {"c": lambda i: Value(i["c"], 1), "b[1:0]": lambda i: Value(i["b"] % 4, 2)}
            y = lambda i, _: amounts[q](i) if q in amounts else Value(int(q), 2, constant=True)  # noqa: E731
        passes = symbol in ("*", "&", "|", "^", "<<")
        return f"({p} {symbol} {q})", lambda i, t: binary(
            symbol, x(i, t if passes else None), y(i, t if passes else None), t
        )
    if kind == "choice":
        condition, taken = rng.choice([(r, z), ("1", lambda *_: Value(1, 1))])

        def choice(inputs, target):
            both = x(inputs, target), y(inputs, target)
            return wrapped(both[not taken(inputs, None).number].number, *widest(*both))

        return f"({condition} ? {p} : {q})", choice

    def joined(inputs, _):
        high, low = x(inputs, None), y(inputs, None)
        return Value(high.bits << low.width | low.bits, high.width + low.width)

    def alone(change):
        return lambda inputs, _: change(x(inputs, None))

    return rng.choice(
        [
            (f"(~{p})", lambda i, t: wrapped(~x(i, t).number, *x(i, t)[1:3])),
            (f"(-{p})", lambda i, t: total([Value(0, 1, constant=True), x(i, t)], "-", t)),
            (f"{{{p}, {q}}}" if not q.isdigit() else f"{{{p}, 0b{int(q):b}}}", joined),
            (f"(!{p})", alone(lambda v: Value(int(not v.number), 1))),
            (f"(&{p})", alone(lambda v: Value(int(v.bits == 2**v.width - 1), 1))),
            (f"sum({p})", alone(lambda v: Value(v.bits.bit_count(), v.width.bit_length()))),
            (f"signed({p})", alone(lambda v: wrapped(v.number, v.width, True))),
            (f"unsigned({p})", alone(lambda v: Value(v.bits, v.width))),
            (
                f"reverse({p})",
                alone(lambda v: Value(int(f"{v.bits:0{v.width}b}"[::-1], 2), v.width)),
            ),
        ]
    )


def design(rng):
    """HDL, and a function from its inputs to its outputs, as bits.

    `whole` shows the expression's own width, by a 1 above it. `narrow` gives it a target.
    """
    text, model = expression(rng, rng.randint(1, 4))
    size = rng.randint(1, 10)
    source = f"""{HEAD} -> (whole[160], extended[160], narrow[{size}]) {{
        value = {text}; whole = {{1, value}}; extended = value; narrow = {text} + 0; }}"""

    def outputs(inputs):
        value = model(inputs, None)
        return {
            "whole": 1 << value.width | value.bits,
            "extended": value.number % (1 << 160),
            "narrow": model(inputs, size).number % (1 << size),
        }

    return source, outputs
