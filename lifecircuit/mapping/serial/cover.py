"""Builds the serial words of a plan, and joins them to the levels of the rest of a network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import reduce

from lifecircuit.circuit.model import Owner
from lifecircuit.diagnostics import Span
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.cover import WordPorts
from lifecircuit.mapping.network import Link, Tap
from lifecircuit.mapping.serial import rows
from lifecircuit.mapping.serial.forms import Forms, window
from lifecircuit.netlist.nodes import NodeId, literal_of
from lifecircuit.netlist.operations import Literal
from lifecircuit.words.graph import Bundle, Turned, Word, WordKind, opposite
from lifecircuit.words.plan import SerialPlan


class SerialCover:
    """It binds the `leaves` of unpacked nodes, and reads the `levels` that the plan names.

    `begin` is told the position of the nodes that are made next.
    """

    def __init__(
        self, builder: NetworkBuilder, plan: SerialPlan, leaves: Mapping[NodeId, Signal],
        levels: Mapping[NodeId, Signal], begin: Callable[[Span | None], None],
    ) -> None:  # fmt: skip
        self._builder, self._plan, self._levels, self._begin = builder, plan, levels, begin
        self._forms, self._frame = Forms(builder, plan.frame), plan.frame
        self._gathered: dict[Bundle, Signal] = {}
        self._results: dict[tuple[Word, int], Signal] = {}
        self.ports: dict[str, WordPorts] = defaultdict(WordPorts)  # by memory
        self.window = plan.frame * bool(plan.registers)  # the slots for which its loops are open
        for word in plan.words:
            begin(word.span)
            self._results |= {(word, side): result for side, result in self._build(word).items()}
        for word in (word for word in plan.words if word.kind is WordKind.READ):
            address = tuple(map(self._level, word.levels))
            self.ports[word.name].reads.append((address, self._results[word, 0]))
            self.ports[word.name].nodes.update(word.owned)
        wanted = defaultdict[tuple[Word, int], dict[int, NodeId]](dict)
        for node, place in plan.unpacked.items():
            wanted[place[:2]][place.slot] = node
        for (word, side), nodes in wanted.items():
            begin(word.span)
            slots = sorted(nodes)
            bits = self._forms.levels(self._results[word, side], slots)
            for node, bit in zip(map(nodes.__getitem__, slots), bits, strict=True):
                builder.bind(leaves[node], bit.flipped(plan.unpacked[node].negated))

    def _level(self, literal: Literal) -> Signal:
        level = self._levels[literal >> 1] if literal > 1 else ~self._builder.one
        return level.flipped(literal & 1)

    def _pack(self, bits: Mapping[int, Literal]) -> Signal:
        levels = [self._level(bits[slot]) if slot in bits else None for slot in range(self._frame)]
        return rows.pack(self._builder, levels, self._frame)

    def _build(self, word: Word) -> dict[int, Signal]:
        """Its results, by side."""
        forms, shown = self._forms, self._plan.shown
        if word.kind in (WordKind.REGISTER, WordKind.READ):
            return {0: self._builder.later().framed(self._frame)}
        if word.kind is WordKind.SOURCE:
            return {0: self._pack(self._plan.packed(word))}
        operands, levels = [*map(self._gather, word.operands)], [*map(self._level, word.levels)]
        match word.kind:
            case WordKind.WRITE:
                self.ports[word.name].written += operands
                return {}
            case WordKind.AND:
                return {0: reduce(forms.both, operands)}
            case WordKind.XOR:
                return {0: reduce(forms.differ, operands)}
            case WordKind.CHOICE:
                return {0: forms.choice(*operands)}
            case WordKind.PRODUCT:
                return {0: rows.multiply(self._builder, operands[0], levels, self._frame)}
            case WordKind.ALL:
                return {0: forms.carries(reduce(forms.both, operands), forms.constant([]), 1)}
            case WordKind.PARITY:
                return {0: forms.parities(reduce(forms.differ, operands), max(shown[word, 0]) + 1)}
        (a, b), (carry,) = operands, word.levels
        if carry > 1 and not shown.get((word, 1)):
            return {0: forms.carried_total(a, b, *levels)}
        if carry > 1 or (shown.get((word, 0)) and shown.get((word, 1))):
            return dict(enumerate(forms.full_adder(a, b, *levels)))
        if shown.get((word, 0)):
            return {0: forms.total(a, b, carry)}
        return {1: forms.carries(a, b, carry)}

    def _turned(self, piece: Turned) -> Signal:
        word = self._results[piece.word, piece.side]
        word = self._forms.mirrored(word) if piece.is_mirrored else word
        word = self._forms.turned(word, piece.late)
        negated = [slot for slot, flip in piece.slots.items() if flip]
        if len(negated) in (0, len(piece.slots)):
            return word.flipped(negated)
        return self._forms.differ(word, self._forms.constant(negated))

    def _gather(self, bundle: Bundle) -> Signal:
        """Lay each piece over those before it, under a mask."""
        if bundle in self._gathered:
            return self._gathered[bundle]
        if opposite(bundle) in self._gathered:
            return ~self._gathered[opposite(bundle)]
        pieces, forms = self._plan.pieces[bundle], self._forms
        zeros, ones = ([s for s, bit in pieces.constant.items() if bit == n] for n in range(2))
        layers = [(self._turned(piece), [*piece.slots]) for piece in pieces.turned]
        layers += [(self._level(level), slots) for level, slots in pieces.repeated.items()]
        if pieces.packed:  # its other slots are 0 already
            word, zeros = self._pack(pieces.packed), []
        elif layers:
            word = layers.pop(0)[0]
        else:
            return forms.constant(ones) if zeros else self._builder.one
        for layer, slots in layers:
            word = forms.choice(forms.constant(slots), word, layer)
        for slots in pieces.extended.values():
            word = forms.extended(word, slots)
        word = forms.both(word, ~forms.constant(zeros)) if zeros else word
        word = ~forms.both(~word, ~forms.constant(ones)) if ones else word
        self._gathered[bundle] = word
        return word

    def close_loops(self, pulse: Signal) -> tuple[Signal, dict[NodeId, int]]:
        """Write the registers for a frame from the pulse.

        Returns the pulse that ends it, for which all other state must wait; and each bit's loop.
        """
        builder, loops = self._builder, dict[NodeId, int]()
        if not self._plan.registers:
            return pulse, loops
        builder.name, builder.span, builder.owner = "clock", None, Owner("clock", "clock")
        opened, after = window(builder, pulse, self._frame)
        windows = {1: opened}
        starts = {
            node: bool(register.start >> bit & 1)
            for register in self._plan.netlist.registers
            for bit, node in enumerate(register.state)
        }
        for word in self._plan.registers:
            self._begin(word.span)
            builder.name, builder.owner = f"register {word.name}", Owner("register", word.name)
            data, (enable,) = self._gather(*word.operands), word.levels
            if enable not in windows:
                windows[enable] = builder.both(opened, self._level(enable), Link.SAMPLED)
            start = [starts.get((literal or 0) >> 1, False) for literal in word.results[0]]
            loop = self._forms.register(windows[enable], data, start)
            builder.bind(self._results[word, 0], builder.output_of(loop))
            loops |= dict.fromkeys(word.owned, loop)
        return after, loops

    def tap(self, node: NodeId) -> Tap | None:
        """Where to watch a node that is one slot of a word. Call it after `finish`."""
        literal = literal_of(self._plan.netlist.nodes, node)
        place = self._plan.owners.get(literal >> 1)
        word = self._results.get(place[:2]) if place else None
        if not (place and word) or place.word.kind is WordKind.SOURCE:
            return None
        tap = self._builder.tap(word.flipped(place.negated ^ literal & 1))
        return tap and Tap(tap.wire, tap.negated, place.slot - word.shift, self._frame)
