"""Random statements that assign wires again, and their values as a program would work them out.

It shares nothing with the compiler. A wire with no declared width holds its exact value.
"""

import operator

from tests.hdl.width_model import HEAD, PORTS, wrapped

OUTPUT_BITS = 64
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPOUND = {
    "+": operator.add,
    "-": operator.sub,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def condition(rng, looped):
    text = rng.choice(["c", "a < b", "s < 0", "a[i]" if looped else "a[3]"])
    return text, {
        "c": lambda v: v["c"],
        "a < b": lambda v: v["a"] < v["b"],
        "s < 0": lambda v: v["s"] < 0,
        "a[i]": lambda v: v["a"] >> v["i"] & 1,
        "a[3]": lambda v: v["a"] >> 3,
    }[text]


def term(rng, names, depth):
    """Text, and a function of the values of all names."""
    if not depth:
        if rng.random() < 0.3:
            number = rng.randint(-3, 5)
            return f"({number})", lambda _: number
        name = rng.choice(names)
        return name, lambda values: values[name]
    (p, x), (q, y) = (term(rng, names, rng.randrange(depth)) for _ in range(2))
    test, holds = condition(rng, "i" in names)
    symbol = rng.choice(list(OPERATORS))
    return rng.choice(
        [
            *[(f"({p} {symbol} {q})", lambda v: OPERATORS[symbol](x(v), y(v)))] * 3,
            (f"({test} ? {p} : {q})", lambda v: x(v) if holds(v) else y(v)),
            (f"match (c) {{ 0 => {p}; 1 => {q}; }}", lambda v: y(v) if v["c"] else x(v)),
            (f"(-{p})", lambda v: -x(v)),
            (f"({p} * c << 1)", lambda v: 2 * x(v) * v["c"]),
            (f"({p} & 3)", lambda v: x(v) & 3),
            (f"sum({p} * k for k in 1..3)", lambda v: 3 * x(v)),
        ]
    )


def statement(rng, wires, depth, looped=False):
    """Text, and a function that changes the values. `wires` gives each declared width, or None."""
    kind = rng.choice(["assign", "if", "if", "match", "for"]) if depth else "assign"
    if kind == "assign" or (kind == "for" and looped):
        return assignment(rng, wires, looped)
    (p, first), (q, second) = (
        statement(rng, wires, rng.randrange(depth), looped or kind == "for") for _ in range(2)
    )
    test, holds = condition(rng, looped)

    def loop(values):
        for values["i"] in range(3):
            first(values)
            second(values)

    if kind == "for":
        return f"for i in 0..3 {{ {p} {q} }}", loop
    if kind == "match":
        text = f"match (b) {{ 0..3 => {{ {p} }} 5 => {{ {q} }} }}"
        return text, lambda v: first(v) if v["b"] < 3 else v["b"] == 5 and second(v)
    if rng.random() < 0.5:
        return f"if ({test}) {{ {p} {q} }}", lambda v: holds(v) and (first(v), second(v))
    return f"if ({test}) {{ {p} }} else {{ {q} }}", lambda v: first(v) if holds(v) else second(v)


def assignment(rng, wires, looped):
    """A wire reads only those before it, since one with no width may not depend on a later one."""
    position = rng.randrange(len(wires))
    name, shape = list(wires.items())[position]
    names = [*PORTS, *list(wires)[:position], *"i" * looped]
    text, value = term(rng, names, rng.randrange(3))
    symbol = rng.choice(list(COMPOUND)) if shape else "+"
    if shape:
        text = f"{text} * c + 0"  # arithmetic may be cut to the wire's width

    def assign(values):
        result = COMPOUND[symbol](values[name], value(values) * (values["c"] if shape else 1))
        values[name] = wrapped(result, *shape).number if shape else result

    def restart(values):
        if values["c"]:
            values[name] = value(values)

    if not shape and rng.random() < 0.2:
        return f"{name} += 0; if (c) {name} = {text};", restart
    if rng.random() < 0.3:
        return f"{name} = {name} {symbol} ({text});", assign
    return f"{name} {symbol}= {text};", assign


def design(rng):
    """HDL, and a function from its inputs to its outputs, as bits."""
    shapes = [None, None, (rng.randint(3, 8), False), (rng.randint(3, 8), True)]
    wires = {name: rng.choice(shapes) for name in ("n", "m", "p")[: rng.randint(1, 3)]}
    starts = {name: rng.choice(["0", "2", "b[1:0]"]) for name in wires}
    lines = [
        f"wire {'signed ' * shape[1]}{name}[{shape[0]}] = {starts[name]};"
        if shape
        else f"{name} = {starts[name]};"
        for name, shape in wires.items()
    ]
    body = [statement(rng, wires, 2) for _ in range(rng.randint(1, 4))]
    outputs = ", ".join(f"{name}_last[{OUTPUT_BITS}]" for name in wires)
    lines += [text for text, _ in body] + [f"{name}_last = {name};" for name in wires]

    def run(inputs):
        values = {name: wrapped(bits, *PORTS[name]).number for name, bits in inputs.items()}
        known = {"0": 0, "2": 2, "b[1:0]": values["b"] % 4}
        values |= {name: known[start] for name, start in starts.items()}
        for _, change in body:
            change(values)
        return {f"{name}_last": values[name] % (1 << OUTPUT_BITS) for name in wires}

    return f"{HEAD} -> ({outputs}) {{\n" + "\n".join(lines) + "\n}", run
