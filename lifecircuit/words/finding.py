"""Finds words: registers, the arithmetic that the netlist recorded, and bundles of like gates.

Bundles grow backwards from their readers, the widest first, as in an SLP vectoriser. So it does
not matter whether a source wrote an operation on a word, in a loop or bit by bit.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.gates import ONE, Gates
from lifecircuit.netlist.nodes import NodeId, Op, Register, literal_of
from lifecircuit.netlist.operations import Literal, Literals, Operation, Product, Reduction, Sum
from lifecircuit.netlist.rewrite import roots
from lifecircuit.words.graph import Bundle, MemoryPorts, Subject, Word, WordGraph, WordKind, varying

_LEAST_BITS = 3
_LOOK_AHEAD = 3  # gates, in telling which operands of two neighbouring bits belong together
_MOST_TERMS = 64

_Origin = tuple[Op, Span | None]  # tells which gates one operation of the source has made


class _Form(NamedTuple):
    """A MUX with its select, or 0 for any; an AND with whether it is negated; or an XOR."""

    op: Op
    detail: int = 0


class _Group(NamedTuple):
    size: int
    is_choice: bool
    form: _Form
    slots: list[int]


def _live_width(results: Literals) -> int:
    return max((slot + 1 for slot, literal in enumerate(results) if literal is not None), default=0)


def _carried_in(term: Literals, carries: Literals) -> tuple[Literals, Literals]:
    """Bit 0 weighs as much as the carry in. Swapped, they make 1 a constant that needs no ring."""
    if len(term) > 1 and {term[0], term[1]} == {0, 1} and term[1] == carries[0]:
        return (term[1], *term[1:]), (term[0], *carries[1:])
    return term, carries


def _nearest_first(slots: Iterable[int], taken: Collection[int]) -> list[int]:
    return sorted(slots, key=lambda slot: min(abs(slot - own) for own in taken))


class Finder:
    """`gates` holds the netlist's nodes, and takes the few that a word's form adds."""

    def __init__(self, subject: Subject, gates: Gates, frame: int) -> None:
        self._netlist, self._enables, self._stores = subject
        netlist, self._gates, self._frame = subject.netlist, gates, frame
        self._nodes, self.words = gates.nodes, WordGraph(frame)
        self._waiting: list[tuple[int, int, Bundle, dict[int, Literal]]] = []
        self._seen: set[Bundle] = set()
        read = [n for node in netlist.nodes if node.op is not Op.NOT for n in node.inputs]
        self._readers = Counter(x >> 1 for x in self._literals([*read, *roots(netlist)]))
        self._sharing = Counter[_Origin]()  # positive if most of its gates have several readers
        for node, count in self._readers.items():
            self._sharing[self._origin(2 * node)] += 1 if count > 1 else -1

    def find(self) -> WordGraph:
        netlist = self._netlist
        for bus in netlist.inputs.values():
            self._add_source(self._literals(bus))
        for store in self._stores:
            self._add_store(store)
        for register in netlist.registers:
            for first in range(0, len(register.state), self._frame):
                self._add_register(register, slice(first, first + self._frame))
        for operation in netlist.operations:
            self._add_operation(operation)
        for bus in netlist.outputs.values():
            for lane in self._lanes(self._literals(bus)):
                self._want(lane)
        while self._waiting:
            self._grow()
        return self.words

    def _literals(self, bus: Iterable[NodeId]) -> tuple[Literal, ...]:
        return tuple(literal_of(self._nodes, node) for node in bus)

    def _filled(self, bits: Literals, filler: Literal | None = None) -> Bundle:
        return bits + (filler,) * (self._frame - len(bits))

    def _lanes(self, bits: Literals, filler: Literal | None = None) -> list[Bundle]:
        starts = range(0, len(bits), self._frame)
        return [self._filled(bits[first : first + self._frame], filler) for first in starts]

    def _want(self, bundle: Bundle) -> None:
        if bundle not in self._seen:
            self._seen.add(bundle)
            bits = {slot: x for slot, x in enumerate(bundle) if x is not None and x > 1}
            if len(bits) >= _LEAST_BITS:
                heapq.heappush(self._waiting, (-len(bits), len(self._seen), bundle, bits))

    def _add(self, word: Word) -> None:
        if (
            len(varying(x for bundle in word.results + word.operands for x in bundle))
            >= _LEAST_BITS
        ):
            self.words.add(word)
        if word in self.words.all[-1:]:
            word.span = word.span or next((self._nodes[node].span for node in word.owned), None)
            for bundle in word.operands:
                self._want(bundle)

    def _add_source(self, bits: Literals) -> None:
        for lane in self._lanes(bits, 0):
            self._add(Word(WordKind.SOURCE, (lane,)))

    def _add_store(self, store: MemoryPorts) -> None:
        """Its words go straight in and out if it has this frame. Spare slots stay 0."""
        if store.frame != self._frame:
            for bits in store.reads.values():
                self._add_source(bits)
            for lane in self._lanes(store.data):
                self._want(lane)
            return
        for address, bits in store.reads.items():
            lines = self._literals(address)
            self._add(Word(WordKind.READ, (self._filled(bits),), (), lines, name=store.name))
        mask = [self._filled(store.enables)] * (len(set(store.enables)) > 1)
        self._add(Word(WordKind.WRITE, (), (self._filled(store.data, 0), *mask), name=store.name))

    def _add_register(self, register: Register, bits: slice) -> None:
        """Spare slots stay 0, so that the cells hold no state that the design lacks."""
        state, data = register.state[bits], register.next[bits]
        enables = [self._enables.get(node, ONE) for node in state]
        if len(set(enables)) > 1:
            self._gates.span = register.span
            data, enables = tuple(map(self._gates.mux, enables, state, data)), [ONE]
        if len(state) >= _LEAST_BITS:
            held, new = (self._filled(self._literals(bus), 0) for bus in (state, data))
            enable = self._literals(enables[:1])
            self._add(
                Word(WordKind.REGISTER, (held,), (new,), enable, register.span, register.name)
            )

    def _add_operation(self, operation: Operation) -> None:
        match operation:
            case Product(a, b, results) if (width := _live_width(results)) <= self._frame:
                shown, word = (self._filled(bits[:width]) for bits in (results, a))
                self._add(
                    Word(WordKind.PRODUCT, (shown,), (word,), tuple(x or 0 for x in b[:width]))
                )
            case Product():
                for row in operation.rows:
                    self._add_operation(row)
            case Sum(a, b, carries, total):
                width = max(_live_width(total), _live_width(carries[1:]))
                ins = carries[:: self._frame]
                a, ins = _carried_in(a, ins)
                b, ins = _carried_in(b, ins)
                lanes = (self._lanes(bits[:width]) for bits in (total, carries[1:], a, b))
                for carry, *bundles in zip(ins, *lanes, strict=False):
                    self._add(Word(WordKind.SUM, (*bundles[:2],), (*bundles[2:],), (carry or 0,)))
            case Reduction(bits, results, parity):
                shown = self._filled((None,) * (min(len(bits), self._frame) - 1) + results)
                words = self._lanes(bits, int(not parity) if len(bits) > self._frame else None)
                self._add(Word(WordKind.PARITY if parity else WordKind.ALL, (shown,), tuple(words)))

    def _is_free(self, literal: Literal) -> bool:
        """Whether it is a gate that no word computes yet."""
        return bool(self._nodes[literal >> 1].inputs) and literal >> 1 not in self.words.owners

    def _likest_gates(self, bundle: Bundle, bits: Mapping[int, Literal]) -> _Group:
        """Of those `bits` of a bundle that no word gives yet."""
        counts = Counter(x >> 1 for x in bundle if x is not None)
        turned = self.words.split(bundle, lambda word: True).turned
        taken = {slot for piece in turned for slot in piece.slots}
        forms: dict[_Form, list[int]] = defaultdict(list)
        for slot, literal in bits.items():
            if slot not in taken and counts[literal >> 1] < _LEAST_BITS:
                for form in self._forms(literal):
                    forms[form].append(slot)
        groups = (
            _Group(*self._rank(form, map(bits.__getitem__, slots)), form, slots)
            for form, slots in forms.items()
        )
        # Choices by a word are the last resort, since a few selects are cheaper as levels.
        best = max(
            groups,
            key=lambda group: (
                min(group.size, _LEAST_BITS),
                group.form != _Form(Op.MUX),
                group[:2],
            ),
            default=_Group(0, False, _Form(Op.XOR), []),
        )
        if best.is_choice and best.size >= _LEAST_BITS:  # choices by other selects may join it
            others = (
                bits[slot] for slots in forms.values() for slot in slots if slot not in best.slots
            )
            return best._replace(size=best.size + sum(self._is(x, Op.MUX) for x in others))
        return best

    def _grow(self) -> None:
        """The most gates that are alike in any bundle become a word."""
        promise, order, bundle, bits = heapq.heappop(self._waiting)
        size, _, form, slots = self._likest_gates(bundle, bits)
        if size >= -promise:
            slots = slots if form.op is Op.MUX else self._outermost(slots, bits)
            alike = {slot: bits.pop(slot) for slot in slots}
            if form.op is Op.MUX:
                self._add_choice(2 * form.detail, alike, bits)
            else:
                self._add_terms(form.op, form.detail, alike, bits)
        if (size := min(size, len(bits))) >= _LEAST_BITS:
            heapq.heappush(self._waiting, (-size, order, bundle, bits))

    def _outermost(self, slots: list[int], bits: Mapping[int, Literal]) -> list[int]:
        """In `x ^ x << 3`, the low 3 bits are the gates that made x. Leave such gates out."""
        read = ((x, bits[slot]) for slot in slots for x in self._operands(bits[slot]))
        earlier = {self._origin(x) for x, reader in read if self._is_shared(x, reader)}
        outermost = [slot for slot in slots if self._origin(bits[slot]) not in earlier]
        return outermost if len(outermost) >= _LEAST_BITS else slots

    def _rank(self, form: _Form, literals: Iterable[Literal]) -> tuple[int, bool]:
        """A few gates that another word computes too may come along, but they do not count."""
        free = [literal for literal in literals if self._is_free(literal)]
        is_choice = any(self._is(literal, Op.MUX) for literal in free)
        # A choice between a word and a constant has folded into both ANDs and ORs.
        is_choice |= form.op is Op.MUX and len(set(map(self._negates_and, free))) > 1
        return len(free) * (is_choice or form.op is not Op.MUX), is_choice

    def _origin(self, literal: Literal) -> _Origin:
        node = self._nodes[literal >> 1]
        return node.op, node.span

    def _is_shared(self, literal: Literal, reader: Literal) -> bool:
        """Whether it is a bit of an earlier result, which is read in several places."""
        origin = self._origin(literal)
        return origin != self._origin(reader) and self._sharing[origin] > 0

    def _is(self, literal: Literal, op: Op) -> bool:
        return self._nodes[literal >> 1].op is op

    def _operands(self, literal: Literal) -> tuple[Literal, ...]:
        """Of an OR, those of the AND whose opposite it is."""
        node = self._nodes[literal >> 1]
        return tuple(literal_of(self._nodes, n, node.op is Op.OR) for n in node.inputs)

    def _negates_and(self, literal: Literal) -> int:
        return literal & 1 ^ self._is(literal, Op.OR)

    def _forms(self, literal: Literal) -> Iterator[_Form]:
        """Folding turns a choice between a bit and a constant into an AND, which may be either."""
        op, operands = self._nodes[literal >> 1].op, self._operands(literal)
        if op is Op.XOR:
            yield _Form(Op.XOR)
        elif op is Op.MUX:
            yield from (_Form(Op.MUX, operands[0] >> 1), _Form(Op.MUX))
        elif op in (Op.AND, Op.OR):
            yield _Form(Op.AND, self._negates_and(literal))
            yield from (_Form(Op.MUX, node) for node in dict.fromkeys(x >> 1 for x in operands))

    def _bundle(self, bits: Mapping[int, Literal]) -> Bundle:
        return tuple(map(bits.get, range(self._frame)))

    def _add_choice(
        self, select: Literal, bits: dict[int, Literal], others: dict[int, Literal]
    ) -> None:
        """Some of the `others` may join in: choices between the same words by other selects, as in
        a write to part of a register, and those between equal bits, which were folded away."""
        sides: tuple[dict[int, Literal], ...] = ({}, {})
        selects = dict.fromkeys(bits, select)
        for slot, literal in bits.items():
            operands = self._operands(literal)
            if self._is(literal, Op.MUX):
                line, low, high, negated = *operands, literal & 1
                selects[slot] = line & ~1
            else:
                line, high = sorted(operands, key=lambda x: x >> 1 != select >> 1)
                low, negated = 0, self._negates_and(literal)
            sides[line & 1][slot], sides[~line & 1][slot] = low ^ negated, high ^ negated
        for slot in _nearest_first(others, bits):
            options = [(select, literal := others[slot], literal)]
            if self._is(literal, Op.MUX) and self._is_free(literal):
                line, *pair = self._operands(literal)
                low, high = (x ^ literal & 1 for x in pair)
                options += (line, low, high), (line ^ 1, high, low)
            for line, low, high in options:
                fits = self._fit(sides[0], slot, low), self._fit(sides[1], slot, high)
                if min(fits) > 1 or (max(fits) > 1 and low != high):
                    selects[slot], sides[0][slot], sides[1][slot] = line, low, high
                    bits[slot] = others.pop(slot)
                    break
        self._add(
            Word(WordKind.CHOICE, (self._bundle(bits),), (*map(self._bundle, (selects, *sides)),))
        )

    def _terms(self, op: Op, literal: Literal, selects: Set[NodeId]) -> list[Literal]:
        """What a literal is the AND or the XOR of, through gates that nothing else reads."""
        terms, waiting = list[Literal](), [literal]
        while waiting:
            term = waiting.pop()
            is_own = self._is_inner(term, selects) and not self._is_shared(term, literal)
            is_own |= term == literal
            opens = is_own and len(terms) + len(waiting) < _MOST_TERMS
            if opens and _Form(op) in self._forms(term):
                first, second = self._operands(term)
                waiting += second, first ^ (term & 1 if op is Op.XOR else 0)
            else:
                terms.append(term)
        return terms

    def _is_inner(self, literal: Literal, selects: Set[NodeId]) -> bool:
        """A gate with a select for an operand may be a folded bit of a choice, so it is not."""
        is_alone = self._readers[literal >> 1] == 1 and self._is_free(literal)
        return is_alone and selects.isdisjoint(varying(self._operands(literal)))

    def _add_terms(
        self, op: Op, negated: int, alike: dict[int, Literal], others: dict[int, Literal]
    ) -> None:
        """Sort the terms of each bit into operands, each beside the term that it is most like.

        Where all terms but one were folded away, a bit of `others` joins in.
        """
        inner = (x for literal in alike.values() for x in self._operands(literal))
        selects = varying(self._operands(x)[0] for x in inner if self._is(x, Op.MUX))
        terms = {slot: self._terms(op, bit ^ negated, selects) for slot, bit in alike.items()}
        usual = Counter(map(len, terms.values())).most_common(1)[0][0]
        middle = sorted(slot for slot in terms if len(terms[slot]) == usual)
        first = middle[len(middle) // 2]
        columns = [{first: term} for term in terms.pop(first)]
        for slot in sorted(terms, key=lambda slot: abs(slot - first)):
            self._sort(columns, slot, terms[slot])
        for slot in _nearest_first(others, alike):
            likeness, column = self._likest(columns, slot, term := others[slot] ^ negated)
            if likeness > 1:
                column[slot], alike[slot] = term, others.pop(slot)
        # Terms of single bits are worked out as levels, so that they take one operand between them.
        neutral, odd = int(op is Op.AND), defaultdict[int, list[NodeId]](list)
        for column in (column for column in columns if len(column) < _LEAST_BITS):
            for slot, term in column.items():
                odd[slot].append(self._gates.node_of(term))
        columns = [column for column in columns if len(column) >= _LEAST_BITS]
        if not columns:
            return
        if odd:
            self._gates.span = self._nodes[alike[first] >> 1].span
            levels = (self._gates.reduce(op, nodes) for nodes in odd.values())
            columns.append(dict(zip(odd, self._literals(levels), strict=True)))
        operands = (self._bundle(dict.fromkeys(alike, neutral) | column) for column in columns)
        results = self._bundle({slot: literal ^ negated for slot, literal in alike.items()})
        self._add(Word(WordKind.AND if op is Op.AND else WordKind.XOR, (results,), tuple(operands)))

    def _likest(
        self, columns: Sequence[dict[int, Literal]], slot: int, term: Literal
    ) -> tuple[float, dict[int, Literal]]:
        return max(((self._fit(c, slot, term), c) for c in columns), key=lambda pair: pair[0])

    def _fit(self, column: Mapping[int, Literal], slot: int, term: Literal) -> float:
        near = min(column, key=lambda other: abs(other - slot))
        if term == column[near] > 1 and [*column.values()].count(term) == 1:
            return 1.5  # enough to join as a repeat, but less than a word that goes on
        return self._likeness(column[near], term, slot - near, _LOOK_AHEAD)

    def _sort(self, columns: list[dict[int, Literal]], slot: int, terms: list[Literal]) -> None:
        pairs = [
            (-self._fit(column, slot, term), abs(number - position), number, position)
            for number, column in enumerate(columns)
            for position, term in enumerate(terms)
        ]
        left = dict(enumerate(terms))
        for *_, number, position in sorted(pairs):
            if position in left and slot not in columns[number]:
                columns[number][slot] = left.pop(position)
        columns += [{slot: term} for term in left.values()]

    def _likeness(self, one: Literal, other: Literal, apart: int, depth: int) -> float:
        """How well two literals would stand so many slots apart in one bundle, from 0 to 2."""
        if one == other:
            return 2.0
        a, b = (self.words.owners.get(literal >> 1) for literal in (one, other))
        if a and b and a.word is b.word:
            return 2.0 if (b.slot - a.slot - apart) % self._frame == 0 else 0.5
        if a or b or not depth or not self._is_free(one) or not self._is_free(other):
            return 0.25 * ((a is None) == (b is None))
        if not set(self._forms(one)) & set(self._forms(other)):
            return 0.0
        ours, theirs = self._operands(one), self._operands(other)
        best = (max(self._likeness(x, y, apart, depth - 1) for y in theirs) for x in ours)
        return 0.4 + 0.75 * sum(best) / len(ours)
