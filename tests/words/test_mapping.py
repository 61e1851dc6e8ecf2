"""Words are found, chosen and mapped to networks that compute what the source says."""

from dataclasses import replace

import pytest

import lifecircuit
from benchmarks.random_words import Design, disagreement
from lifecircuit.frontend.load import parse_design
from lifecircuit.mapping.builder import NetworkBuilder
from lifecircuit.mapping.network import Role
from lifecircuit.mapping.prepare import choose_forms, prepare
from lifecircuit.mapping.serial.rows import pack
from lifecircuit.options import Options
from tests.words.steady import SteadyBench, mapped

FIBONACCI = """module fibonacci#(N = 32)(kick) -> (top) {
    reg a[N] = 1, b[N] = 2;
    a <= b;
    b <= a + b + kick;
    top = b[N - 1];
}"""


def chosen(source, form="auto", **defines):
    options = Options(form=form)
    netlist = parse_design(source, defines=defines).netlist
    plan = choose_forms(prepare(netlist, options), options).serial
    return plan and plan.summary()


@pytest.mark.parametrize("seed", range(60))
def test_random_designs_compute_what_their_model_does(seed):
    design = Design(seed)
    bench = SteadyBench(parse_design(design.source).netlist)
    assert disagreement(design, bench, [*design.outputs, *design.starts]) == ""


def test_a_marker_in_the_wrong_slot_is_noticed():
    design = Design(1)
    netlist = parse_design(design.source).netlist
    network = mapped(netlist)
    for node in network.nodes:
        if node.role is Role.RING:
            node.holds = (*node.holds[1:], node.holds[0])
    assert disagreement(design, SteadyBench(netlist, network), design.outputs)


@pytest.mark.parametrize("width", [13, 24, 32, 64])
def test_registers_and_their_adder_are_serial_at_any_width(width):
    serial = chosen(FIBONACCI, N=width)
    assert (serial.frame, serial.registers) == (width, ("a", "b"))
    assert (serial.packed, serial.unpacked, serial.parallel_gates) == (0, 1, 0)


@pytest.mark.parametrize("width", [8, 12, 16])
def test_a_few_words_behind_enables_are_serial_registers(width):
    source = """module m#(N = 8)(a[2], d[N], write) -> (y[N]) {
        mem r[4][N]; if (write) r[a] <= d; y = r[a];
    }"""
    assert dict(chosen(source, N=width).operations)["register"] == 4


def test_a_wide_word_takes_several_lanes():
    serial = chosen(FIBONACCI, N=128)
    assert (serial.frame, dict(serial.operations)["register"]) == (64, 4)


def test_an_adder_between_switches_and_lamps_stays_parallel_unless_forced():
    source = "module m(a[32], b[32]) -> (y[32]) { y = a + b; }"
    assert chosen(source) is None
    assert chosen(source, "serial").unpacked == 32
    assert chosen(FIBONACCI, "parallel") is None


def test_only_the_region_that_gains_is_serial():
    serial = chosen(
        """module m(x[16], y[16]) -> (z[16], top) {
            reg a[32] = 1, b[32] = 2, small[3];
            a <= b; b <= a + b; small <= small + 1;
            z = x & y; top = b[31] ^ small[2];
        }"""
    )
    assert (serial.registers, serial.packed, serial.unpacked) == (("a", "b"), 0, 1)


def test_words_are_found_in_gates_that_were_written_one_by_one():
    serial = chosen(
        """module m(s) -> (top) {
            reg a[24] = 5, b[24] = 9;
            for i in 0..24 { a[i] <= s ? b[i] : a[(i + 5) % 24] ^ b[i]; b[i] <= a[i] | ~b[i]; }
            top = a[0];
        }"""
    )
    assert (serial.unpacked, serial.parallel_gates) == (1, 0)


def ticked(source, name, **inputs):
    bench = SteadyBench(parse_design(source).netlist)
    bench.set(**inputs)
    bench.tick()
    return bench.get(name)


def count(source, **wanted):
    nodes = mapped(parse_design(source).netlist).nodes
    return sum(all(getattr(node, key) == wanted[key] for key in wanted) for node in nodes)


def test_a_reset_to_a_mixed_constant_does_not_cut_a_word_in_two():
    source = """module m(reset) -> (top) {
        reg a[24] = 5, b[24] = 9;
        a <= reset ? 0x3c5a96 : a ^ b; b <= a;
        top = a[0];
    }"""
    assert dict(chosen(source, "serial").operations) == {"register": 2, "XOR": 1, "choice": 1}
    assert [ticked(source, "a", reset=reset) for reset in (0, 1)] == [5 ^ 9, 0x3C5A96]


@pytest.mark.parametrize(
    ("width", "shifts"), [(32, (13, 17, 5)), (64, (13, 7, 17)), (24, (1, 1, 1))]
)
def test_each_xor_with_a_shifted_word_is_one_word(width, shifts):
    source = """module m() -> (top) {{
        reg s[{0}] = 0xabcdef;
        wire a[{0}] = s ^ s << {1};
        wire b[{0}] = a ^ a >> {2};
        s <= b ^ b << {3};
        top = s[0];
    }}""".format(width, *shifts)
    serial, mask = chosen(source, "serial"), (1 << width) - 1
    assert (dict(serial.operations), serial.unpacked) == ({"register": 1, "XOR": 3}, 1)
    a = 0xABCDEF ^ 0xABCDEF << shifts[0] & mask
    b = a ^ a >> shifts[1]
    assert ticked(source, "s") == b ^ b << shifts[2] & mask


@pytest.mark.parametrize(
    ("step", "start", "end"), [("n + 1", 0x7FFF, 0x8000), ("n - 1", 0x8000, 0x7FFF)]
)
def test_a_counter_has_no_ring_but_its_markers(step, start, end):
    source = f"module m() -> (top) {{ reg n[16] = {start}; n <= {step}; top = n[15]; }}"
    assert count(source, role=Role.RING) == 2
    assert ticked(source, "n") == end


def test_a_word_and_its_opposite_are_packed_once():
    source = """module m(x[16]) -> (top) {
        reg a[16] = 100, b[16] = 100;
        wire t[16];
        for i in 0..16 { t[i] = x[i * 3 % 16]; }
        a <= a + t; b <= b - t;
        top = a[15] ^ b[15];
    }"""
    assert count(source, block="packer") == chosen(source, "serial").packed == 16
    partly = source.replace("b - t", "b + (t ^ 0xff)")
    assert count(partly, block="packer") == chosen(partly, "serial").packed == 32
    assert [ticked(source, name, x=1) for name in "ab"] == [101, 99]


def test_a_word_is_reversed_on_its_lane():
    source = """module m() -> (top) {
        reg a[16] = 0x1234;
        a <= reverse(a[13:0]) + 1;
        top = a[0];
    }"""
    assert (chosen(source, "serial").packed, chosen(source, "serial").unpacked) == (0, 1)
    bench = SteadyBench(parse_design(source).netlist)
    bench.tick()
    assert bench.get("a") == int(f"{0x1234:014b}"[::-1], 2) + 1


def test_a_carry_chain_of_gates_is_not_taken_for_a_word():
    netlist = parse_design(
        """module m(a[8], b[8]) -> (y[8]) {
            wire c[1] = 0;
            for i in 0..8 { y[i] = a[i] ^ b[i] ^ c; c = a[i] && b[i] || c && (a[i] ^ b[i]); }
        }"""
    ).netlist
    bench = SteadyBench(netlist)
    bench.set(a=0x5F, b=0x23)
    assert bench.get("y") == 0x82


@pytest.mark.parametrize(("turn", "lines"), [(1, 1), (12, 2)])
def test_words_that_meet_again_are_padded_unless_wires_can_do_it(turn, lines):
    source = f"""module m() -> (top) {{
        reg a[24] = 5;
        a <= a ^ {{a[{turn - 1}:0], a[23:{turn}]}};
        top = a[0];
    }}"""
    network = mapped(parse_design(source).netlist)
    assert [node.name for node in network.nodes].count("padding") == lines


def test_the_hints_change_neither_equality_nor_the_gates():
    netlist = parse_design(FIBONACCI).netlist
    assert netlist.operations
    assert replace(netlist, operations=()) == netlist


SUMS = """module sums(low) -> (top) {
    mem words[128][16] = [3, 0x8001, 0x7fff, 0x1234];
    reg at[2], total[16] = 5;
    at <= at + 1;
    total <= total + words[at];
    if (low) words[at][7:0] <= total[7:0];
    else words[at] <= total;
    top = total[15];
}"""


def test_words_enter_and_leave_an_array_without_packing():
    serial = chosen(SUMS)
    assert (serial.frame, serial.packed, serial.unpacked) == (16, 0, 1)
    assert {"read port", "write port"} <= dict(serial.operations).keys()


@pytest.mark.slow
def test_an_array_and_serial_logic_agree_with_the_source_on_cells():
    circuit = lifecircuit.compile(text=SUMS, bare=True, effort="low")
    assert circuit.proof
    cells, logic = circuit.bench(), lifecircuit.logic_bench(text=SUMS)
    for low in (0, 1, 1, 0, 1, 0):
        for bench in (cells, logic):
            bench.set(low=low)
            bench.tick()
        names = "total", "words[0]", "words[1]"
        assert [*map(cells.get, names)] == [*map(logic.get, names)]


def test_a_comparison_takes_its_result_by_its_own_marker():
    source = "module m(x[16]) -> (y) { reg a[16] = 3, b[16] = 9; a <= x; b <= a; y = a < b; }"
    network = mapped(parse_design(source).netlist)
    blocks = [node.block for node in network.nodes]
    assert (blocks.count("serial_comparator"), blocks.count("sampler")) == (1, 1)
    assert sum(node.role is Role.RING for node in network.nodes) == len(network.rows) + 1


def test_a_level_that_fills_many_slots_is_masked_instead_of_packed():
    builder = NetworkBuilder()
    often, once, twice = (builder.output_of(builder.node(Role.INPUT)) for _ in range(3))
    pack(builder, [twice, once, twice, *[often] * 8], 12)
    nodes = builder.network.nodes
    assert [node.block for node in nodes].count("packer") == 3
    assert (False,) * 3 + (True,) * 8 + (False,) in [node.holds for node in nodes]
