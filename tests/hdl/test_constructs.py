"""Defaults, sums, signs, enums and displays, against models in Python, on logic and on cells."""

import itertools

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist.nodes import Key
from lifecircuit.netlist.serialise import from_json, to_json
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cells import CellBench

SHAPES = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]


def digits(number, count):
    return sum(SHAPES[int(d)] << 7 * i for i, d in enumerate(f"{abs(number):0{count}}"[::-1]))


def wrap(number, width):
    return (number + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


# Each model takes the inputs and gives the outputs, in order.
DESIGNS = {
    "defaults and sums": (
        """module m(x[3], on) -> (big, first[2], count[2], total[3]) {
            big = 0; if (x > 4) big = 1;
            first = 3; count = 0;
            for i in 0..3 { if (x[i] && first == 3) first = i; if (on) count += x[i]; }
            total = sum(x[i] * (i + 1) for i in 0..3); }""",
        lambda x, on: (
            x > 4,
            next((i for i in range(3) if x >> i & 1), 3),
            on * x.bit_count(),
            sum((x >> i & 1) * (i + 1) for i in range(3)),
        ),
    ),
    "division": (
        "module m(a[3], b[2]) -> (q[3], r[3]) { q = a / b; r = a % b; }",
        lambda a, b: divmod(a, b) if b else (7, a),
    ),
    "signs": (
        """module m(signed a[2], signed b[2]) -> (signed p[4], signed q[3], signed h[2], less) {
            p = a * b; q = a / b; h = a >> 1; less = a < b; }""",
        lambda a, b: (a * b, a // b if b else -1, a >> 1, a < b),
    ),
    "enums and decimals": (
        """enum Move { STAY, UP, DOWN }
        module m(Move move, x) -> (signed y[3]) {
            y = x + match (move) { STAY => 0; Move.UP => 1; DOWN => -2; };
            show y as decimal; }""",
        lambda move, x: (y := x + [0, 1, -2, -2][move], digits(y, 1) | (y < 0) << 13),
    ),
}


def check_all_inputs(bench, model):
    for row in bench.truth_table():
        outputs = [row.pop(name) for name in bench.netlist.outputs]
        assert outputs == list(model(**row)), row


@pytest.mark.parametrize("name", DESIGNS)
def test_on_logic(simulate, name):
    check_all_inputs(LogicBench(simulate(DESIGNS[name][0]).netlist), DESIGNS[name][1])


@pytest.mark.slow
@pytest.mark.parametrize("name", DESIGNS)
def test_on_cells(compiled, name):
    check_all_inputs(CellBench(compiled(DESIGNS[name][0])), DESIGNS[name][1])


@pytest.mark.parametrize(("left", "right"), [(4, 4), (5, 2), (2, 4), (1, 1)])
@pytest.mark.parametrize("sign", ["", "signed"])
def test_division_of_every_pair(simulate, left, right, sign):
    netlist = simulate(f"""module m({sign} a[{left}], {sign} b[{right}])
        -> (signed q[8], signed r[8]) {{ q = a / b; r = a % b; }}""").netlist
    by_zero = -1 if sign else 2**left - 1
    check_all_inputs(LogicBench(netlist), lambda a, b: divmod(a, b) if b else (by_zero, a))


@pytest.mark.parametrize(
    ("body", "model"),
    [
        ("n = 0; if (x[0]) n = x[3:1]; y = n;", lambda x: x >> 1 if x & 1 else 0),
        (
            "y = 9; match (x) { 1 => y = 2; 4..8 => y[1:0] = x[1:0]; }",
            lambda x: 2 if x == 1 else x + 4 if 4 <= x < 8 else 9,
        ),
        ("y = 1; if (1) y = x;", lambda x: x),
        ("n = 1; for i in 0..4 { n = n + x[i]; } y = {1, n};", lambda x: 9 + x.bit_count()),
        ("n = 0; for i in 0..4 { if (x[i]) n += x; } y = n;", lambda x: x * x.bit_count()),
        ("y = 1; if (x[0]) y = 2; else y = 3;", lambda x: 3 - x % 2),
        (
            "if (x[0]) { y = 1; if (x[1]) y += 2; y ^= 8; } else y = 0;",
            lambda x: x % 2 * (x % 4 + 8),
        ),
        (
            "wire n[3] = 0; for i in 0..4 { n += x[i]; y[2 * i + 1:2 * i] = n[1:0]; }",
            lambda x: sum((x % 2 ** (i + 1)).bit_count() % 4 << 2 * i for i in range(4)),
        ),
        ("y = n; wire n[4] = 0; if (x > 2) n = x; n -= 1;", lambda x: x - 1 if x > 2 else 15),
        ("y = 0; for i in 0..4 { y = twice(y) + x[i]; }", lambda x: int(f"{x:04b}"[::-1], 2)),
        ("y = sum(x) + sum([x, 3]) + sum([i * i for i in 0..3]);", lambda x: x.bit_count() + x + 8),
        ("t = sum(twice(x[i]) for i in 0..4); y = t[7:0];", lambda x: 2 * x.bit_count()),
        (
            "wire signed v[2][2] = x; y = sum(v) + v[x[0]];",
            lambda x: (wrap(x, 2) * (2 - x % 2) + wrap(x >> 2, 2) * (1 + x % 2)) % 256,
        ),
        ("y = [-3, 100][x[0]] >> 1;", lambda x: [254, 50][x % 2]),
        ("mem signed w[2][3] = [-4, 3]; y = w[x[0]];", lambda x: [252, 3][x % 2]),
        (
            "y = match (signed(x)) { -8 => 1; -2..2 => 2; _ => 3; };",
            lambda x: 1 if x == 8 else 2 if x < 2 or x > 13 else 3,
        ),
    ],
)
def test_statements(simulate, body, model):
    netlist = simulate(f"""module twice(a[8]) -> (y[8]) {{ y = a << 1; }}
        module m(x[4]) -> (y[8]) {{ {body} }}""").netlist
    check_all_inputs(LogicBench(netlist), lambda x: [model(x)])


def test_a_wire_with_one_value_feeds_an_instance_that_value_in_any_branch(simulate):
    simulator = simulate("""module delay(d) -> (q) { reg q; q <= d; }
        module m(c) -> (y, z) { if (c) { y = 0; z = delay(y); } else { y = 1; z = 0; } }""")
    simulator.tick()
    simulator.set("c", 1)
    assert simulator.get("z") == 1


@pytest.mark.parametrize(("kind", "width", "count"), [("", 1, 1), ("", 10, 4), ("signed", 8, 3)])
def test_decimal_digits(kind, width, count):
    text = f"module m({kind} a[{width}]) -> ({kind} y[{width}]) {{ y = a; show y as decimal; }}"
    bench = LogicBench(parse_design(text).netlist)
    check_all_inputs(bench, lambda a: (a, digits(a, count) | (a < 0) << 7 * count + 6))


def test_hex_digits():
    netlist = parse_design("module m(a[6]) -> (y[6]) { y = a; show y as hex; }").netlist
    assert [netlist.only_spells(name) for name in netlist.outputs] == [False, True]
    bench = LogicBench(netlist)
    bench.set(a=0x1C)
    assert bench.get("y.digits") == 0b0000110_0111001


@pytest.mark.parametrize(
    ("corner", "order"),
    [
        ("", "012345"),
        ("from top_right", "210543"),
        ("from bottom_left", "345012"),
        ("from bottom_right", "543210"),
    ],
)
def test_pixel_order(corner, order):
    text = f"module m(a) -> (y[2][3]) {{ y = a; show y as pixels {corner}; }}"
    (display,) = parse_design(text).netlist.displays
    assert display.reading_order(6) == list(map(int, order))


def test_a_pace_may_start_with_a_bracket_and_a_module_may_be_called_pace():
    text = "module pace(a) -> (y) { y = ~a; } module m(a) -> (y) { pace (2 + 3) * 2; y = pace(a); }"
    assert parse_design(text).netlist.pace == 10


def test_formats_and_keys_are_stored():
    netlist = parse_design("""enum Way { NONE, LEFT = 2, RIGHT }
        module m(Way way) -> (signed y[2], Way past[2]) {
            reg past = [LEFT]; past[0] <= way; stored mem rom[2][2]; y = rom[way[0]];
            key "left", "A" => way = LEFT; show y as decimal; pace 2 * 6; }""").netlist
    assert netlist.pace == 12
    assert from_json(to_json(netlist)) == netlist
    assert netlist.keys == (Key("ArrowLeft", "way", 2), Key("a", "way", 2))
    assert netlist.memories[0].stored
    assert netlist.format("past").text(netlist.registers[0].start, 4) == "[LEFT, NONE]"
    assert (netlist.format("way").text(1, 2), netlist.format("y").text(2, 2)) == ("1", "-2")


def test_an_enum_register_starts_at_the_first_member_and_benches_take_names():
    bench = LogicBench(
        parse_design("""enum Hot { A = 0b001, B = 0b010 }
        module m(Hot next) -> (Hot now) { reg now; now <= next; }""").netlist
    )
    assert bench.get("now") == 1
    bench.set(next="B")
    bench.tick()
    assert bench.get("now") == 2


def test_a_register_takes_the_type_of_its_start_value_which_a_define_may_name():
    text = """enum Light { RED, AMBER, GREEN }
        module m#(START = RED)(a) -> (y) { reg now = START; now <= AMBER; y = now == a; }"""
    netlist = parse_design(text, defines={"START": "GREEN"}).netlist
    (now,) = netlist.registers
    assert netlist.format("now").text(now.start, len(now.state)) == "GREEN"


def test_new_keywords_are_free_as_names(simulate):
    words = ["signed", "enum", "key", "stored", "sum", "sweep", "within", "from", "until", "y"]
    chain = " ".join(f"wire {b}; {b} = ~{a};" for a, b in itertools.pairwise(words[:-1]))
    text = f"module m({words[0]}) -> ({words[-1]}) {{ {chain} {words[-1]} = {words[-2]}; }}"
    assert simulate(text).get(words[-1]) == 0
    design = parse_design("""const until = 2; const key = 1;
        module m(a) -> (y) { reg y; match (a) { 0 => y <= 0; key => y <= 1; } }
        test "t" { tick until; tick until - 1; expect y == 0; }""")
    assert design.tests[0].steps[0].ticks == 3


@pytest.mark.slow
def test_pixel_order_on_cells(compiled):
    text = "module m(a[4]) -> (y[2][2]) { y = a; show y as pixels from bottom_right; }"
    circuit = compiled(text, bare=False)
    lamps = sorted((p.y, p.x, p.role) for p in circuit.blueprint.parts if p.name == "lamp")
    assert [role for _, _, role in lamps] == [f"lamp y[{bit}]" for bit in (3, 2, 1, 0)]
    check_all_inputs(CellBench(circuit), lambda a: [a])
