"""The logical half of the prover, on timed logic built here with random delays."""

import random
from collections import deque
from dataclasses import replace

import pytest

from lifecircuit.circuit.model import PortMap
from lifecircuit.logic.aig import from_netlist
from lifecircuit.machine.network import CONSTANT, Feed, Gate, StateBit, TimedNetwork
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.random import random_netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.optimise.synthesis import synthesise
from lifecircuit.options import Options
from lifecircuit.prove.behaviour import check_logic

PERIOD = 120
LAP = 5  # of a memory loop
LATCH = 3  # of a register's or a read latch's loop


class Player:
    """Runs timed logic on real bits."""

    def __init__(self, logic):
        self.logic = logic
        self.levels = dict.fromkeys([CONSTANT, *logic.input_nodes()], 0)
        feeds = [feed for gate in logic.gates.values() for feed in gate.feeds]
        feeds += [feed for bits in logic.outputs.values() for feed, _ in bits]
        feeds += [bit.feed for bit in logic.state]
        self.lanes = {
            id(f): (f, deque(f.contents >> t & 1 for t in range(f.latency))) for f in feeds
        }

    def run(self, slots):
        for _ in range(slots):
            for node, gate in self.logic.gates.items():
                self.levels[node] = self.peek(gate.feeds[0]) & self.peek(gate.feeds[1])
            for feed, lane in self.lanes.values():
                lane.append(self.levels[feed.source] ^ feed.negated)
                lane.popleft()

    def peek(self, feed):
        return self.lanes[id(feed)][1][0]

    def freeze(self, feed):
        return replace(feed, contents=sum(b << t for t, b in enumerate(self.lanes[id(feed)][1])))


class Workshop:
    """Builds a netlist as the compiler does. Signals are literals: 2 * node + negated."""

    def __init__(self, netlist, seed=0, ring=10, toggles=3, width=LAP, aig=None):
        self.random, self.gates, self.nodes = random.Random(seed), {}, 1
        self.clock = ring << toggles if netlist.is_sequential else None
        inputs = {n: tuple(self.new() for _ in bus) for n, bus in netlist.inputs.items()}
        aig = aig or from_netlist(netlist)
        signals = [0] + [2 * node for nodes in inputs.values() for node in nodes]
        signals += [2 * self.new() for _ in range(aig.first_and - len(signals))]
        stored = iter(signals[1 + sum(map(len, inputs.values())) :])
        for left, right in aig.ands:
            signals.append(self.both(*(signals[x >> 1] ^ x & 1 for x in (left, right))))
        results = iter([signals[x >> 1] ^ x & 1 for x in aig.outputs])
        outputs = {
            name: tuple((self.feed(next(results)), (0, 0)) for _ in bus)
            for name, bus in netlist.outputs.items()
        }
        source = self.ring(ring, 0)
        self.pulse, self.state = source, []
        for _ in range(toggles):
            self.pulse = self.toggle(self.pulse, ring)
        for register in netlist.registers:
            for bit in range(len(register.state)):
                q, start = next(stored), -(register.start >> bit & 1)
                self.loop(q, LATCH, start, self.pulse, self.pad(next(results)))
                self.state.append(StateBit(register.name, bit, self.feed(q), (q, 0)))
        for memory in netlist.memories:
            self.memory(memory, stored, results)

        player = Player(TimedNetwork(self.gates, inputs, outputs, tuple(self.state)))
        player.run(LAP * LATCH * 8)
        gates = {
            n: Gate(tuple(map(player.freeze, g.feeds)), g.place) for n, g in self.gates.items()
        }
        around, gun = gates[source >> 1].feeds
        pulse = (1 << width) - 1
        gates[source >> 1] = Gate((replace(around, contents=pulse), gun), (0, 0))
        outputs = {n: tuple((player.freeze(f), p) for f, p in bus) for n, bus in outputs.items()}
        self.logic = TimedNetwork(gates, inputs, outputs, tuple(self.state))

    def new(self):
        self.nodes += 1
        return self.nodes - 1

    def feed(self, signal, latency=None, bits=0):
        latency = latency or self.random.randint(1, 2)
        contents = (bits ^ -(signal & 1)) & (1 << latency) - 1
        return Feed(signal >> 1, bool(signal & 1), latency, contents)

    def both(self, left, right, signal=None):
        node = signal >> 1 if signal else self.new()
        feeds = (x if isinstance(x, Feed) else self.feed(x) for x in (left, right))
        self.gates[node] = Gate(tuple(feeds), (node, 0))
        return 2 * node

    def pad(self, signal):
        """A delay that gives a loop its hold time."""
        return self.both(self.feed(signal, 8), 1)

    def either(self, left, right):
        return self.both(left ^ 1, right ^ 1) ^ 1

    def ring(self, length, bits):
        signal = 2 * self.new()
        return self.both(self.feed(signal, length, bits), 1, signal)

    def toggle(self, pulse, length):
        neither = 2 * self.new()
        state, delay = neither ^ 1, length - 1
        rises = self.both(self.feed(pulse, 1), self.feed(state ^ 1, delay, -1))
        stays = self.both(self.feed(pulse ^ 1, 1), self.feed(state, delay, -1))
        self.both(self.feed(rises ^ 1, 1), self.feed(stays ^ 1, 1), neither)
        return self.both(self.feed(pulse, 1), self.feed(state, delay, -1))

    def loop(self, q, length, bits, strobe, data, exact=False):
        """q shows bit t of `bits` in slot t. If `exact`, a strobe acts on q 3 slots later."""
        delay = 1 if exact else None
        on = self.both(self.feed(strobe, delay), self.feed(data, delay))
        off = self.both(self.feed(strobe, delay), self.feed(data ^ 1, delay))
        low = self.both(self.feed(q ^ 1, length - 1, bits >> 1), self.feed(on ^ 1, delay))
        self.both(self.feed(low ^ 1, 1, ~bits), self.feed(off ^ 1, delay and 2), q)

    def select(self, address, words, lead):
        """On `lead` slots before the addressed word passes."""
        select = self.ring(LAP, self.turn((1 << words) - 1, lead + len(address)))
        for bit, level in enumerate(address):
            times = sum(1 << word for word in range(words) if word >> bit & 1)
            time = self.ring(LAP, self.turn(times, lead + len(address) - bit + 2))
            one, other = (
                self.both(self.feed(time, 1), level ^ 1),
                self.both(self.feed(time ^ 1, 1), level),
            )
            same = self.both(self.feed(one ^ 1, 1), self.feed(other ^ 1, 1))
            select = self.both(self.feed(select, 1), self.feed(same, 1))
        return select

    @staticmethod
    def turn(bits, early):
        return sum((bits >> (slot + early) % LAP & 1) << slot for slot in range(LAP))

    def memory(self, memory, stored, results):
        words = len(memory.start)
        reads = [[next(results) for _ in port.address] for port in memory.reads]
        (port,) = memory.writes
        enable, address = next(results), [next(results) for _ in port.address]
        strobe = self.both(
            self.feed(self.select(address, words, 4), 1), self.both(self.pulse, enable)
        )
        loops = [2 * self.new() for _ in port.data]
        for bit, q in enumerate(loops):
            bits = sum((value >> bit & 1) << word for word, value in enumerate(memory.start))
            self.loop(q, LAP, bits, strobe, self.pad(next(results)), exact=True)
            self.state += [
                StateBit(f"{memory.name}[{word}]", bit, self.feed(q, 1), (q, 0), word + 1)
                for word in range(words)
            ]
        for address in reads:
            select = self.select(address, words, 0)
            for q in loops:
                self.loop(next(stored), LATCH, 0, select, q, exact=True)


def ports(settle, clock=None):
    return PortMap(PERIOD, settle * PERIOD, clock and clock * PERIOD, {}, {})


def check(logic, netlist, settle, clock=None):
    return check_logic(logic, ports(settle, clock), netlist, 60)


def behaves(logic, netlist, settle, clock=None, cycles=24, inputs=None):
    player, simulator, draw = Player(logic), Simulator(netlist), random.Random(0)
    for _ in range(cycles):
        for name, nodes in logic.inputs.items():
            value = inputs[name] if inputs else draw.getrandbits(len(nodes))
            simulator.set(name, value)
            player.levels.update({node: value >> bit & 1 for bit, node in enumerate(nodes)})
        player.run(settle)
        for name, bits in logic.outputs.items():
            if simulator.get(name) != sum(player.peek(f) << i for i, (f, _) in enumerate(bits)):
                return False
        player.run((clock or settle) - settle)
        simulator.tick()
    return True


def mutated(logic, draw):
    node = draw.choice(list(logic.gates))
    feeds, side = list(logic.gates[node].feeds), draw.randrange(2)
    feed = feeds[side]
    feeds[side] = draw.choice(
        [
            replace(feed, negated=not feed.negated),
            replace(feed, contents=feed.contents ^ 1 << draw.randrange(feed.latency)),
            replace(feed, latency=feed.latency + 1),
            feed.after(Feed(feed.source, False, draw.randint(1, 60))),
            replace(feed, source=draw.choice(list(logic.gates))),
        ]
    )
    return replace(logic, gates={**logic.gates, node: Gate(tuple(feeds), (node, 0))})


def counter(inputs=True):
    builder = Builder("counter")
    carry = builder.input("enable")[0] if inputs else 1
    count, after = builder.register("count", 3, 5), []
    for bit in count:
        after.append(builder.not_(builder.xor(bit, builder.not_(carry))))
        carry = builder.and_(bit, carry)
    builder.set_next("count", after)
    builder.output("value", count)
    return builder.finish()


def ram():
    """Each write depends on what is read, so that the read latch has to hold."""
    builder = Builder("ram")
    builder.memory("m", 2, [1, 2, 0, 3])
    word, data = builder.read("m", builder.input("r", 2)), builder.input("d", 2)
    mixed = [builder.xor(old, new) for old, new in zip(word, data, strict=True)]
    builder.write("m", builder.input("we")[0], builder.input("w", 2), mixed)
    builder.output("q", word)
    return builder.finish()


def multiplier(width):
    builder = Builder("multiplier")
    a, b, total = builder.input("a", width), builder.input("b", width), [0] * (2 * width)
    for row, y in enumerate(b):
        carry = 0
        for column, x in enumerate(a, row):
            term = builder.and_(x, y)
            half = builder.xor(total[column], term)
            both = builder.and_(total[column], term)
            total[column] = builder.xor(half, carry)
            carry = builder.or_(both, builder.and_(half, carry))
        total[row + width] = carry
    builder.output("product", total)
    return builder.finish()


@pytest.mark.parametrize("seed", range(5))
def test_settling_time_is_checked_to_the_slot(seed):
    netlist = random_netlist(seed, 40)
    logic = Workshop(netlist, seed).logic
    arrival = dict.fromkeys(logic.input_nodes(), 0)
    folded = logic.folded()
    for node in sorted(folded.gates):
        arrival[node] = max(arrival[f.source] + f.latency for f in folded.gates[node].feeds)
    feeds = [feed for bits in folded.outputs.values() for feed, _ in bits if feed.source]
    longest = max(arrival[feed.source] + feed.latency for feed in feeds)
    least = next(s for s in range(longest + 1) if check(logic, netlist, s).status == "proved")
    assert behaves(logic, netlist, least)
    assert f"can take {least * PERIOD:,}" in check(logic, netlist, least - 1).message


def test_a_fault_on_one_vector_in_a_trillion_is_found():
    def design(faulty):
        builder = Builder("rare")
        bits, trigger = builder.input("x", 40), 1
        for index, bit in enumerate(bits):
            trigger = builder.and_(trigger, bit if index % 2 else builder.not_(bit))
        builder.output("y", [builder.xor(bits[0], trigger) if faulty else bits[0]])
        return builder.finish()

    logic = Workshop(design(faulty=True)).logic
    finding = check(logic, design(faulty=False), 100)
    assert (finding.status, finding.inputs) == ("wrong", {"x": 0xAAAAAAAAAA})
    assert not behaves(logic, design(faulty=False), 100, cycles=1, inputs=finding.inputs)


def test_an_optimised_multiplier_is_proved():
    netlist = multiplier(6)
    logic = Workshop(netlist, aig=synthesise(netlist, Options(effort="low"))).logic
    assert check(logic, netlist, 200).status == "proved"


def test_running_out_of_time_proves_nothing():
    netlist = multiplier(14)
    swapped = replace(netlist, inputs={"a": netlist.inputs["b"], "b": netlist.inputs["a"]})
    finding = check_logic(Workshop(swapped).logic, ports(300), netlist, 0.3)
    assert finding.status == "timeout"


def test_ports_must_match_the_source():
    finding = check(Workshop(multiplier(2)).logic, multiplier(3), 50)
    assert (finding.status, finding.message) == (
        "wrong",
        "input `a` has 3 bits in the source, 2 here",
    )


@pytest.mark.parametrize("netlist", [counter(), counter(inputs=False), ram()], ids=lambda n: n.name)
@pytest.mark.parametrize("ring", [10, 11])
def test_state_is_proved(netlist, ring):
    shop = Workshop(netlist, ring=ring, width=LAP if netlist.memories else LATCH)
    assert behaves(shop.logic, netlist, 60, shop.clock)
    assert check(shop.logic, netlist, 60, shop.clock).status == "proved"


def test_state_that_no_output_shows_may_be_left_out():
    builder = Builder("idle")
    builder.register("unseen")
    builder.output("out", builder.register("seen"))
    builder.set_next("seen", builder.input("in"))
    netlist = builder.finish()
    shop = Workshop(netlist)
    unseen, seen = shop.logic.state
    assert check(replace(shop.logic, state=(seen,)), netlist, 60, shop.clock).status == "proved"
    assert check(replace(shop.logic, state=(unseen,)), netlist, 60, shop.clock).status != "proved"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"width": LATCH - 1}, "wrong next value"),
        ({"ring": 40, "toggles": 1, "width": 20}, "hold time"),
    ],
)
def test_a_bad_pulse_is_named(options, words):
    shop = Workshop(counter(), **options)
    assert not behaves(shop.logic, counter(), 60, shop.clock)
    assert words in check(shop.logic, counter(), 60, shop.clock).message


def test_a_late_input_misses_setup():
    shop = Workshop(counter(), width=LATCH)
    gates = {
        node: Gate(
            tuple(f.after(Feed(1, False, 90)) if f.source == 1 else f for f in gate.feeds),
            gate.place,
        )
        for node, gate in shop.logic.gates.items()
    }
    finding = check(replace(shop.logic, gates=gates), counter(), 60, shop.clock)
    assert "setup time" in finding.message
    assert finding.place is not None


@pytest.mark.parametrize("fault", [None, "lost", "stray"])
def test_pulses_may_take_several_cycles_to_arrive(fault):
    shop = Workshop(counter(), width=LATCH)
    player, root, bits = Player(shop.logic), shop.pulse >> 1, 0
    for slot in range(6 * shop.clock):
        player.run(1)
        bits |= player.levels[root] << slot
    # The faults arrive after the cycles in which the clock itself has already repeated.
    early = bits % (1 << 4 * shop.clock)
    bits = {None: bits, "lost": early, "stray": bits | (bits ^ early) >> 30}[fault]
    delay = Feed(root, False, 6 * shop.clock, bits)
    gates = {
        node: Gate(tuple(f.after(delay) if f.source == root else f for f in gate.feeds), gate.place)
        for node, gate in shop.logic.gates.items()
    }
    logic = replace(shop.logic, gates=gates)
    assert behaves(logic, counter(), 60, shop.clock, inputs={"enable": 1}) == (not fault)
    assert (check(logic, counter(), 60, shop.clock).status == "proved") == (not fault)


def test_start_values_and_the_clock_period_are_checked():
    netlist, shop = counter(), Workshop(counter(), width=LATCH)
    other = replace(netlist, registers=(replace(netlist.registers[0], start=4),))
    assert "`count[0]` has the wrong start" in check(shop.logic, other, 60, shop.clock).message
    for clock in (shop.clock - 1, shop.clock + 1, 2 * shop.clock):
        assert check(shop.logic, netlist, 60, clock).status != "proved"
    assert check(shop.logic, netlist, 60).status != "proved"


@pytest.mark.parametrize("trials", [25, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "netlist",
    [random_netlist(1, 25), random_netlist(2, 15, 3), ram()],
    ids=["gates", "registers", "memory"],
)
def test_no_mutant_that_misbehaves_is_proved(netlist, trials):
    shop = Workshop(netlist, width=LAP if netlist.memories else LATCH)
    assert check(shop.logic, netlist, 60, shop.clock).status == "proved"
    draw, proved = random.Random(0), 0
    for _ in range(trials):
        mutant = mutated(shop.logic, draw)
        finding = check(mutant, netlist, 60, shop.clock)
        if finding.status == "proved":
            proved += 1
            assert behaves(mutant, netlist, 60, shop.clock)
        elif finding.inputs is not None and finding.status == "wrong":
            assert not behaves(mutant, netlist, 60, shop.clock, 1, finding.inputs)
    assert 0 < proved < trials
