"""What each form costs: area in junctions of parallel logic with their wires, and time in slots."""

from __future__ import annotations

from math import sqrt

from lifecircuit.netlist.nodes import Op
from lifecircuit.words.graph import MemoryPorts, Pieces, Word, WordKind, varying
from lifecircuit.words.plan import Item, SerialPlan

JUNCTION_CELLS = 7000
_GATES = {Op.AND: 1, Op.OR: 1, Op.XOR: 2, Op.MUX: 3}
_REGISTER_BIT, _PORT_BIT = 4, 1
_PACKED_BIT, _UNPACKED_BIT, _ROW = 1.5, 3, 8  # and the bits that share a marker
_BLOCKS = {
    WordKind.READ: 0, WordKind.WRITE: 0, WordKind.REGISTER: 5, WordKind.AND: 1, WordKind.XOR: 3,
    WordKind.CHOICE: 3, WordKind.SUM: 9, WordKind.PRODUCT: 12, WordKind.ALL: 6, WordKind.PARITY: 3,
}  # fmt: skip
_MARKED = WordKind.REGISTER, WordKind.SUM, WordKind.ALL  # these have a ring or a loop of their own
_FEW_GATES, _CROWDING = 400, 0.3  # beyond so many, the area of each grows with this power
_OPTIMISED = 0.7  # the share of parallel gates that optimisation leaves
_DOUBT = 1.2  # these prices are rough, so serial logic must win by this much of its area
_GATE_SLOTS, _BLOCK_SLOTS, _SLOTS_PER_CELL = 3, 6, 0.02


def crowding_of(gates: float) -> float:
    return float(max(gates / _FEW_GATES, 1) ** _CROWDING)


class Costs:
    """`crowding` is what wires make a parallel gate cost in a large design."""

    def __init__(self, frame: int, crowding: float = 1) -> None:
        self._frame, self._crowding = frame, crowding
        self._wire = (crowding - 1) / 2  # a gate has two
        self._ring = 3 + frame / 8 + self._wire
        self._padding = 2 + frame / 6 + self._wire

    def packing(self, bits: int) -> float:
        return (_PACKED_BIT + self._wire) * bits + (self._ring + self._wire) * -(-bits // _ROW)

    def unpacking(self, bits: int) -> float:
        return _UNPACKED_BIT * bits + (self._ring + self._wire) * -(-bits // _ROW)

    def _joining(self, pieces: Pieces) -> float:
        count = len(pieces.turned) + len(pieces.repeated) + len(pieces.extended)
        masks = count + bool(pieces.packed) - 1 + len(set(pieces.constant.values()))
        paddings = max(len(pieces.turned) - 1, 0)
        swaps = sum(turned.is_mirrored for turned in pieces.turned) * (self._frame.bit_length() - 2)
        masks, paddings = masks + swaps, paddings + swaps // 2
        masks += sum(len(set(turned.slots.values())) > 1 for turned in pieces.turned)  # to negate
        joints = (
            count * self._wire
            + masks * (self._ring + _GATES[Op.MUX] + self._wire)
            + paddings * self._padding
        )
        return joints + self.packing(len(pieces.packed))

    def serial(self, word: Word, plan: SerialPlan) -> float:
        """Each word that comes in after the first probably needs padding."""
        kind, operands = word.kind, [plan.pieces[bundle] for bundle in word.operands]
        if kind is WordKind.SOURCE:
            return self.packing(len(plan.packed(word)))
        blocks = max(len(operands) - 1 - (kind is WordKind.CHOICE), 1)
        paddings = sum(bool(pieces.turned) for pieces in operands) - (kind is not WordKind.REGISTER)
        if kind is WordKind.WRITE:
            paddings += 1
        elif kind is WordKind.PRODUCT:
            blocks, paddings = len(word.levels), 2 * len(word.levels) // _ROW
        elif kind is WordKind.PARITY:
            blocks = paddings = blocks + self._frame.bit_length()
        own = blocks * _BLOCKS[kind] + max(paddings, 0) * self._padding
        return own + self._ring * (kind in _MARKED) + sum(map(self._joining, operands))

    def parallel(self, word: Word, plan: SerialPlan) -> float:
        """Its own gates: those between its operands and its results."""
        if word.kind is WordKind.READ:
            return self.unpacking(len(word.owned))
        if word.kind is WordKind.WRITE:
            return self.packing(self._frame) * len(word.operands)
        if word.kind in (WordKind.SOURCE, WordKind.REGISTER):
            return (
                self._crowding * _REGISTER_BIT * len(word.owned) * (word.kind is WordKind.REGISTER)
            )
        given = varying((*word.levels, *(x for bundle in word.operands for x in bundle)))
        nodes, inside, waiting = plan.netlist.nodes, set[int](), [*word.owned]
        while waiting:
            node = waiting.pop()
            place = plan.owners.get(node)
            if node not in inside and node not in given and (not place or place.word is word):
                inside.add(node)
                waiting += nodes[node].inputs
        return _OPTIMISED * self._crowding * sum(_GATES.get(nodes[n].op, 0) for n in inside)

    def _ports(self, store: MemoryPorts, plan: SerialPlan) -> float:
        """A memory packs and unpacks for itself where the logic round it is parallel."""
        own, joined = Costs(store.frame), [w.kind for w in plan.words if w.name == store.name]
        packed = store.data + store.enables * (len(set(store.enables)) > 1)
        reading = own.unpacking(len(store.columns)) * (
            len(store.reads) - joined.count(WordKind.READ)
        )
        return reading + own.packing(len(packed)) * (WordKind.WRITE not in joined)

    def area(self, plan: SerialPlan) -> float:
        netlist = plan.netlist
        gates = sum(map(_GATES.__getitem__, plan.gates))
        gates += _PORT_BIT * sum(map(len, (*netlist.inputs.values(), *netlist.outputs.values())))
        gates += _REGISTER_BIT * (sum(len(r.state) for r in netlist.registers) - len(plan.looped))
        area = gates * crowding_of(gates) + sum(self.serial(word, plan) for word in plan.words)
        area += (self._padding + _BLOCKS[WordKind.SUM]) * bool(plan.registers)  # their window
        area += sum(self._ports(store, plan) for store in plan.stores if store.frame)
        sides = [place[:2] for place in plan.unpacked.values()]
        return area + sum(self.unpacking(sides.count(side)) for side in dict.fromkeys(sides))

    def _access(self, store: MemoryPorts, plan: SerialPlan) -> int:
        """The slots of a read, and of the memory's own packing and unpacking."""
        is_joined = any(
            word.kind is WordKind.READ and word.name == store.name for word in plan.words
        )
        return store.wait + (0 if is_joined else 2 * store.frame)

    def delay(self, plan: SerialPlan, area: float) -> float:
        """The longest path. A word waits half a frame for its first bit, or for its padding."""
        ready: dict[Item, float] = {}
        for item in plan.order:
            if isinstance(item, Word):
                blocks = len(item.levels) if item.kind is WordKind.PRODUCT else 1
                own = _BLOCK_SLOTS * blocks + self._frame / 4
            elif item in plan.unpacked:
                own = _BLOCK_SLOTS + self._frame
            else:
                own = _GATE_SLOTS * (plan.netlist.nodes[item].op in _GATES)
            ready[item] = own + max((ready[read] for read in plan.reads[item]), default=0)
        waits = self._frame * (bool(plan.registers) + bool(plan.words))
        waits += max((self._access(store, plan) for store in plan.stores), default=0)
        # A gated pulse must wait for its enable, and then cross the design to its registers.
        crossings = 1 + plan.has_gated_bits
        return max(ready.values(), default=0) + waits + crossings * _SLOTS_PER_CELL * sqrt(area)

    def score(self, plan: SerialPlan, haste: float) -> float:
        """As the layout's: area times population times delay."""
        area = JUNCTION_CELLS * self.area(plan) * (_DOUBT if plan.words else 1)
        area += sum(store.area for store in plan.stores)
        return float(area**2 * self.delay(plan, area) ** haste)
