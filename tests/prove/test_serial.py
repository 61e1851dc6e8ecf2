"""The proof of serial logic, on timed networks that are built here with made-up delays."""

import random
from bisect import bisect
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import pytest

from lifecircuit.circuit.model import PortMap
from lifecircuit.frontend.load import parse_design
from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.network import CONSTANT, Feed, Gate, StateBit, TimedNetwork
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.prove.behaviour import check_logic
from lifecircuit.prove.simulation import in_order

GUN = Feed(CONSTANT, negated=True)
NOWHERE = 0, 0


class Signal(NamedTuple):
    node: int
    negated: bool = False
    zero: int | None = None  # a slot in which a word shows bit 0; None for a level

    def __invert__(self):
        return self._replace(negated=not self.negated)

    def turned(self, right):
        return self._replace(zero=self.zero + right)


def streams(gates, length, given):
    """What every gate shows in so many slots, worked out on real bits."""
    ones, shown = (1 << length) - 1, dict.fromkeys([CONSTANT, *gates], 0) | given
    for group in in_order(gates, gates):
        before = None
        while before != (before := [shown[node] for node in group]):
            for node in group:
                left, right = (arriving(shown, feed) for feed in gates[node].feeds)
                shown[node] = left & right & ones
    return shown


def arriving(shown, feed):
    return (shown[feed.source] ^ -feed.negated) << feed.latency | feed.contents


class Workshop:
    """An operand that is a number gets a ring. `slip` is the number of a word to delay wrongly."""

    def __init__(self, source, frame, clock=None, slip=(None, 0)):
        self.netlist, self.frame, self.clock = parse_design(source).netlist, frame, clock
        self.gates, self.outputs, self.state, self.words, self._slip = {}, {}, [], 0, slip
        self._draw, self._nodes = random.Random(0), iter(range(1, 1 << 30))
        self.inputs = {
            name: [Signal(next(self._nodes)) for _ in bus]
            for name, bus in self.netlist.inputs.items()
        }
        self.last, self._window = 1 << frame - 1, clock and self._ring(0, clock)

    def _and(self, left, right, node=None):
        node = node or next(self._nodes)
        self.gates[node] = Gate((left, right), (node, 0))
        return Feed(node)

    def _or(self, left, right, node=None):
        return self._and(left.inverted(), right.inverted(), node).inverted()

    def _xor(self, left, right):
        return self._or(self._and(left, right.inverted()), self._and(left.inverted(), right))

    def _write(self, strobe, data, old, node=None):
        clear = self._and(strobe, data.inverted())
        return self._or(self._and(strobe, data), self._and(clear.inverted(), old), node)

    def _ring(self, bits, length):
        node = next(self._nodes)
        return self._and(Feed(node, False, length, bits), GUN, node)

    def _latch(self, keep, set_, clear):
        node = next(self._nodes)
        held = self._or(set_, self._and(keep, Feed(node, False, 1)))
        return self._and(clear.inverted(), held, node)

    def _meet(self, *operands, zero=None):
        """The slot in which a block sees bit 0, and its feeds."""
        zeros = [o.zero for o in operands if isinstance(o, Signal) and o.zero is not None]
        if zero is None:
            zero = max(zeros, default=0) + self._draw.randint(1, 3)
        feeds = []
        for operand in operands:
            if not isinstance(operand, Signal):
                bits = operand % (1 << self.frame)
                operand = Signal(self._ring(bits, self.frame).source, False, 0)
            latency = self._draw.randint(1, 3)
            if operand.zero is not None:
                latency = 2 + (zero - operand.zero - 2) % self.frame
                latency += self._slip[1] * (self.words == self._slip[0])
                self.words += 1
            feeds.append(Feed(operand.node, operand.negated, latency))
        return zero, *feeds

    def _word(self, feed, zero):
        return Signal(feed.source, feed.negated, zero)

    def both(self, one, other):
        zero, *feeds = self._meet(one, other)
        return self._word(self._and(*feeds), zero)

    def xor(self, one, other):
        zero, *feeds = self._meet(one, other)
        return self._word(self._xor(*feeds), zero)

    def choose(self, select, low, high):
        zero, *feeds = self._meet(select, high, low)
        return self._word(self._write(*feeds), zero)

    def add(self, a, b, carry_in=0, last=None):
        zero, last, a, b, carry_in = self._meet(self.last if last is None else last, a, b, carry_in)
        differs, set_ = self._xor(a, b), self._or(self._and(last, carry_in), self._and(a, b))
        carry = self._latch(differs, set_, self._and(last, carry_in.inverted()))
        return self._word(self._xor(differs, replace(carry, latency=1)), zero)

    def less(self, a, b):
        zero, first, a, b = self._meet(1, a, b)
        below, above = self._and(a.inverted(), b), self._and(a, b.inverted())
        return self._word(self._latch(first.inverted(), below, above), zero)

    def sample(self, gate, word):
        zero, gate, word = self._meet(gate, word)
        held = self._latch(GUN, self._and(gate, word), self._and(gate, word.inverted()))
        return self._word(held, zero)

    def bit(self, word, slot):
        return self.sample(1 << slot, word)._replace(zero=None)

    def pack(self, name):
        levels = enumerate(self.inputs[name])
        return reduce(lambda word, pair: self.choose(1 << pair[0], word, pair[1]), levels, 0)

    def show(self, name, word, first=0):
        bits = (self.bit(word, first + slot) for slot in range(len(self.netlist.outputs[name])))
        self.outputs[name] = tuple((Feed(bit.node, bit.negated, 1), NOWHERE) for bit in bits)

    def register(self, name):
        """A word, read at the end of its loop; and a function that gives it its next value."""
        register = next(one for one in self.netlist.registers if one.name == name)
        node, zero, frame = next(self._nodes), self._draw.randrange(self.frame), self.frame
        start = sum((register.start >> (t - zero) % frame & 1) << t for t in range(frame))
        self.state += [
            StateBit(name, bit, Feed(node, True), NOWHERE, (zero + bit) % frame, frame)
            for bit in range(len(register.state))
        ]

        def write(data, enable=None):
            window = replace(self._window, latency=self._draw.randint(1, 3))
            if enable is not None:
                window = self._and(window, self._meet(enable, zero=zero)[1])
            data = self._meet(data, zero=zero)[1]
            self._write(window, data, Feed(node, True, frame, start), node)

        return Signal(self._and(Feed(node, True, frame), GUN).source, False, zero), write

    def finish(self, settle, window=None):
        """Let it run with the inputs at 0. Then start the clock, whose window opens at `settle`."""
        self.settle, warm = settle, self.frame * (2 + settle // self.frame)
        inputs = {name: tuple(bit.node for bit in bus) for name, bus in self.inputs.items()}
        shown = streams(self.gates, warm, {n: 0 for nodes in inputs.values() for n in nodes})

        def filled(feed):
            return replace(feed, contents=arriving(shown, feed) >> warm & (1 << feed.latency) - 1)

        gates = {n: Gate(tuple(map(filled, g.feeds)), g.place) for n, g in self.gates.items()}
        if self.clock:
            node, bits = self._window.source, (1 << (window or self.frame)) - 1 << settle
            gates[node] = Gate((Feed(node, False, self.clock, bits), GUN), NOWHERE)
        outputs = {n: tuple((filled(f), p) for f, p in bus) for n, bus in self.outputs.items()}
        self.logic = TimedNetwork(gates, inputs, outputs, tuple(self.state))
        return self

    def check(self, settle=None, logic=None):
        settle, clock = (settle or self.settle) * PERIOD, self.clock and self.clock * PERIOD
        ports = PortMap(PERIOD, settle, clock, {}, {}, frame=self.frame * PERIOD)
        return check_logic(logic or self.logic, ports, self.netlist, 120)

    def behaves(self, settle=None, logic=None, cycles=12):
        """Without a clock, the inputs change in each slot of the frame in turn."""
        logic, settle, draw = logic or self.logic, settle or self.settle, random.Random(1)
        gap = self.clock or (settle // self.frame + 2) * self.frame + 1
        cycles = cycles if self.clock else cycles * self.frame
        vectors = [
            {name: draw.getrandbits(len(bus)) for name, bus in logic.inputs.items()}
            for _ in range(cycles)
        ]
        given = {
            node: sum((v[name] >> bit & 1) * (2**gap - 1) << k * gap for k, v in enumerate(vectors))
            for name, nodes in logic.inputs.items()
            for bit, node in enumerate(nodes)
        }
        shown, simulator = streams(logic.gates, gap * cycles, given), Simulator(self.netlist)
        for cycle, vector in enumerate(vectors):
            for name, value in vector.items():
                simulator.set(name, value)
            for name, bits in logic.outputs.items():
                levels = (arriving(shown, feed) >> cycle * gap + settle & 1 for feed, _ in bits)
                if simulator.get(name) != sum(level << bit for bit, level in enumerate(levels)):
                    return False
            simulator.tick()
        return True


def arithmetic(frame=5, **faults):
    source = """module arithmetic(a[5], b[5], c) -> (sum[5], less) {
        sum = a + b + c; less = sum < (a ^ b);
    }"""
    last = faults.pop("last", None)
    shop = Workshop(source, frame, **faults)
    a, b = shop.pack("a"), shop.pack("b")
    total = shop.add(a, b, shop.inputs["c"][0], last)
    shop.show("sum", total)
    shop.show("less", shop.less(total, shop.xor(a, b)), 4)
    return shop.finish(20 * frame)


def fibonacci(frame=5, masked=False, window=None, settle=None, **faults):
    source = """module fibonacci(go, kick[5]) -> (a[5]) {
        reg a = 9, b[5] = 19;
        if (go) { a <= b; b <= a + b + kick; }
    }"""
    last = faults.pop("last", None)
    shop = Workshop(source, frame, 24 * frame, **faults)
    (a, write_a), (b, write_b), (go,) = shop.register("a"), shop.register("b"), shop.inputs["go"]
    total = shop.add(shop.add(a, b, last=last), shop.pack("kick"))
    write_a(b, go)
    write_b(shop.both(total, 31) if masked else total, go)
    shop.show("a", a)
    return shop.finish(settle or 20 * frame + 2, window)


def shifter(frame=8):
    """Junk goes round the rotator, and is removed by a mask that depends on the inputs."""
    source = """module shifter(by[2]) -> (r[6]) {
        reg r = 5;
        wire moved[6] = r << by;
        r <= moved + r + 7;
    }"""
    shop = Workshop(source, frame, 24 * frame)
    (r, write), mask = shop.register("r"), -1
    moved = r
    for stage, line in enumerate(shop.inputs["by"]):
        moved = shop.choose(line, moved, moved.turned(-1 << stage))
        less = -2 if stage == 0 else shop.both(mask.turned(-2), -4)
        mask = shop.choose(line, mask, less)
    write(shop.add(shop.add(shop.both(moved, mask), r), 7))
    shop.show("r", r)
    return shop.finish(20 * frame)


def multiplier(width):
    source = f"module multiplier(a[{width}], b[{width}]) -> (p[{2 * width}]) {{ p = a * b; }}"
    shop = Workshop(source, 2 * width)
    a = shop.pack("a")
    rows = [shop.both(a.turned(-row), line) for row, line in enumerate(shop.inputs["b"])]
    shop.show("p", reduce(shop.add, rows))
    return shop.finish(2 * width * (3 * width + 8))


def parity():
    """It is summed in another order than the source's, which no SAT solver can follow."""
    shop = Workshop("module parity(a[64]) -> (odd) { odd = ^a; }", 64)
    word = shop.pack("a")
    for step in (16, 1, 32, 4, 2, 8):
        word = shop.xor(word, word.turned(step))
    shop.show("odd", word)
    return shop.finish(64 * 50)


DESIGNS = {
    "arithmetic": arithmetic,
    "wide frame": lambda: arithmetic(7),
    "multiplier": lambda: multiplier(4),
    "fibonacci": fibonacci,
    "junk": lambda: fibonacci(7),
    "shifter": shifter,
}


@pytest.mark.parametrize("name", DESIGNS)
def test_serial_logic_is_proved(name):
    shop = DESIGNS[name]()
    assert shop.behaves(cycles=4)
    assert shop.check().status == "proved", shop.check()


def test_a_wide_parity_is_proved():
    assert parity().check().status == "proved"


@pytest.mark.parametrize("frame", range(3, 9))
def test_settling_is_checked_to_the_slot_for_inputs_flipped_in_any_slot(frame):
    source = "module top(a[3], b[3], c) -> (top) { wire sum[3] = a + b + c; top = sum[2]; }"
    shop = Workshop(source, frame)
    shop.show("top", shop.add(shop.pack("a"), shop.pack("b"), shop.inputs["c"][0]), 2)
    slots = range(1, shop.finish(8 * frame).settle)
    least = 1 + bisect(slots, False, key=lambda settle: shop.check(settle).status == "proved")
    assert f"can take {least * PERIOD:,}" in shop.check(least - 1).message
    assert shop.behaves(least)
    assert not shop.behaves(least - 1, cycles=40)


@pytest.mark.parametrize("masked", [False, True])
def test_spare_slots_are_reported_as_junk_only_if_they_change(masked):
    homes = fibonacci(7, masked).check().homes
    assert [home.junk.bit_count() for home in homes] == [0 if masked else 2] * 2


@pytest.mark.parametrize("phase", range(7))
def test_a_word_is_new_from_the_start_of_its_write_even_in_a_constant_slot(phase):
    shop = fibonacci(7, masked=True, settle=20 * 7 + phase)
    homes = shop.check().homes
    assert [home.end - home.start for home in homes] == [shop.clock] * 2


@pytest.mark.parametrize("design", [arithmetic, fibonacci])
@pytest.mark.parametrize("slots", [-1, 1])
def test_a_line_or_a_marker_that_is_one_slot_out_is_refused(design, slots):
    refused = 0
    for word in range(design().words):
        shop = design(slip=(word, slots))
        if shop.check().status == "proved":
            assert shop.behaves()  # it carries a ring of zeros
        else:
            refused += 1
    assert refused >= design().words - 5


@pytest.mark.parametrize("design", [arithmetic, fibonacci])
def test_a_carry_that_is_not_cleared_is_refused(design):
    shop = design(last=0)
    assert not shop.behaves()
    assert shop.check().status != "proved"


@pytest.mark.parametrize(
    ("fault", "words"), [({"window": 4}, "wrong next value"), ({"settle": 12}, "setup or hold")]
)
def test_a_window_that_is_short_or_early_is_named(fault, words):
    shop = fibonacci(**fault)
    assert not shop.behaves()
    assert words in shop.check().message


def test_a_loop_must_be_as_long_as_its_probes_say():
    shop = fibonacci()
    logic = replace(shop.logic, state=tuple(replace(bit, lap=6) for bit in shop.logic.state))
    assert "5 slots long, not 6" in shop.check(logic=logic).message


@pytest.mark.parametrize("trials", [12, pytest.param(150, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["arithmetic", "junk", "shifter"])
def test_no_mutant_that_misbehaves_is_proved(name, trials):
    shop, draw, proved = DESIGNS[name](), random.Random(0), 0
    gates = shop.logic.gates
    for _ in range(trials):
        node = draw.choice(list(gates))
        feed, other = draw.sample(gates[node].feeds, 2)
        changes = [
            replace(feed, negated=not feed.negated),
            replace(feed, contents=feed.contents ^ 1 << draw.randint(0, feed.latency) >> 1),
            replace(feed, latency=feed.latency + 1),
            replace(feed, latency=feed.latency + shop.frame * draw.randint(1, 20)),
            Feed(draw.choice(list(gates)), False, 1),
        ]
        changed = {node: Gate((draw.choice(changes), other), NOWHERE)}
        mutant = replace(shop.logic, gates={**gates, **changed})
        if shop.check(logic=mutant).status == "proved":
            proved += 1
            assert shop.behaves(logic=mutant)
    assert 0 < proved < trials
