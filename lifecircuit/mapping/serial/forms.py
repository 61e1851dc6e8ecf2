"""Operations on steady words, as nodes of a network.

A word is a signal with a frame, whose bit n passes in slot n. A level may stand for any word.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from lifecircuit.mapping.builder import Net, NetworkBuilder, Signal
from lifecircuit.mapping.network import EXACT_FRAME, Link, Role
from lifecircuit.mapping.serial.rows import ring, sample, unpack


def window(builder: NetworkBuilder, pulse: Signal, slots: int) -> tuple[Signal, Signal]:
    """On for so many slots from a pulse; and the pulse that ends it."""
    opens, onward = (copy.framed(EXACT_FRAME) for copy in builder.split(pulse))
    closes = builder.delay(onward, slots).framed(EXACT_FRAME, slots)
    latch = builder.block("latch", [closes, opens])
    builder.network.nodes[latch].role = Role.REGISTER  # it is timed from the fronts of its pulses
    return builder.output_of(latch), closes.framed(1)


class Forms:
    def __init__(self, builder: NetworkBuilder, frame: int) -> None:
        self._builder, self._frame, self._nodes = builder, frame, builder.network.nodes
        self._firsts: dict[Net, Signal] = {}  # the marker of each comparator, by its result

    def _word(self, node: int, side: int = 0) -> Signal:
        return self._builder.output_of(node, side).framed(self._frame)

    def _block(self, name: str, inputs: Sequence[Signal], *slots: int) -> int:
        """After the first input, which is its marker, each counts from one of these `slots`."""
        node = self._builder.block(name, inputs)
        self._nodes[node].samples = {pin: (n, self._frame) for pin, n in enumerate(slots, 1)}
        return node

    def turned(self, word: Signal, late: int) -> Signal:
        """A rotation to the left. It costs nothing but another phase."""
        return word.framed(word.frame, (word.shift + late) % word.frame)

    def mirrored(self, word: Signal) -> Signal:
        """Its bits backwards: swap neighbours, then pairs, and so on. The frame is a power of 2."""
        for step in (1 << power for power in range(self._frame.bit_length() - 2)):
            upper = self.constant([slot for slot in range(self._frame) if slot & step])
            word = self.choice(upper, self.turned(word, -step), self.turned(word, step))
        return self.turned(word, self._frame // 2)

    def constant(self, ones: Collection[int]) -> Signal:
        """Each use has a ring of its own, since a shared one would need as much padding."""
        if len(ones) in (0, self._frame):
            return self._builder.one.flipped(not ones)
        return ring(self._builder, [slot in ones for slot in range(self._frame)])

    def both(self, a: Signal, b: Signal) -> Signal:
        return self._builder.both(a, b).framed(self._frame)

    def differ(self, a: Signal, b: Signal) -> Signal:
        return ~self._word(self._block("comparator", [a, b]))

    def choice(self, select: Signal, low: Signal, high: Signal) -> Signal:
        return self._word(self._block("writer", [select, high, low]))

    def total(self, a: Signal, b: Signal, carry: int) -> Signal:
        """With a constant carry in: a + b + 1 is ~(~a + ~b)."""
        inputs = [self.constant([self._frame - 1]), a.flipped(carry), b.flipped(carry)]
        return self._word(self._block("serial_adder", inputs, 0, 0)).flipped(carry)

    def carries(self, a: Signal, b: Signal, carry: int) -> Signal:
        """Likewise. The carry out of some bits of a + b says whether ~a < b in them."""
        inputs = [self.constant([0]), ~a.flipped(carry), b.flipped(carry)]
        word = self._word(self._block("serial_comparator", inputs, 0, 0))
        self._firsts[word.net] = inputs[0]
        return word.flipped(carry)

    def levels(self, word: Signal, slots: Sequence[int]) -> list[Signal]:
        """The bits in some slots. A comparator's marker comes just in time to take its result."""
        if word.net not in self._firsts or slots != [self._frame - 1]:
            return unpack(self._builder, word, slots, self._frame)
        return [sample(self._builder, self.turned(self._firsts[word.net], -1), word, slots[0])]

    def _carried(self, name: str, a: Signal, b: Signal, carry: Signal) -> int:
        """The carry goes in during a word's last slot, but counts only for the next word."""
        last = self._frame - 1
        node = self._block(name, [self.constant([last]), a, b, carry], 0, 0, last)
        self._nodes[node].detours = {(3, side): (0, 1) for side in range(2)}
        return node

    def carried_total(self, a: Signal, b: Signal, carry: Signal) -> Signal:
        return self._word(self._carried("serial_carry_adder", a, b, carry))

    def full_adder(self, a: Signal, b: Signal, carry: Signal) -> tuple[Signal, Signal]:
        node = self._carried("serial_full_adder", a, b, carry)
        return self._word(node, 0), self._word(node, 1)

    def extended(self, word: Signal, slots: Collection[int]) -> Signal:
        """These slots repeat the one before them."""
        gate = self.constant([slot for slot in range(self._frame) if slot not in slots])
        return self._word(self._block("sampler", [gate, word], 0))

    def parities(self, word: Signal, bits: int) -> Signal:
        """In each slot, the XOR of so many bits that end there."""
        if bits == 1:
            return word
        half = self.parities(word, bits // 2)
        even = self.differ(half, self.turned(half, bits // 2))
        return self.differ(word, self.turned(even, 1)) if bits % 2 else even

    def register(self, opened: Signal, data: Signal, start: Sequence[bool]) -> int:
        """A loop that takes `data` while a window of one frame is `opened`."""
        node = self._builder.node(Role.LOOP)
        self._nodes[node].holds = tuple(start)
        # A word counts as new once its write has begun.
        self._nodes[node].detours = {(0, side): (0, -self._frame) for side in range(2)}
        self._builder.connect(opened, node)
        self._builder.connect(data, node, Link.SAMPLED)
        return node
