"""Life on a square of 64 x 64 cells held in vector registers: the core of both fast engines.

These numba intrinsics emit LLVM vector code, which LLVM splits to suit the processor. Each row is
one word, with column x in bit x. Each generation spoils one more cell along every edge.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SIDE = 64
HALO = 8  # cells around a tile, and so the most generations for one exchange with its neighbours
TILE = SIDE - 2 * HALO
LEAF = SIDE // 2  # the side of a HashLife leaf

_LANES = 8  # rows in a vector; the code relies on this being both HALO and the root of SIDE
_WORD, _HALF_WORD, _INDEX = ir.IntType(64), ir.IntType(32), ir.IntType(32)


class _Rows:
    """A vector of rows, with Python's operators."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value):
        self.builder, self.value = builder, value

    @classmethod
    def load(cls, builder: ir.IRBuilder, address: ir.Value, word: ir.Type) -> _Rows:
        pointer = builder.inttoptr(address, ir.VectorType(word, _LANES).as_pointer())
        return cls(builder, builder.load(pointer, align=word.width // 8))

    def store(self, address: ir.Value) -> None:
        pointer = self.builder.inttoptr(address, self.value.type.as_pointer())
        self.builder.store(self.value, pointer, align=self.value.type.element.width // 8)

    def pick(self, lanes: Sequence[int], more: _Rows | None = None) -> _Rows:
        order = ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes))
        return _Rows(
            self.builder, self.builder.shuffle_vector(self.value, (more or self).value, order)
        )

    def resized(self, word: ir.Type) -> _Rows:
        convert = self.builder.zext if word is _WORD else self.builder.trunc
        return _Rows(self.builder, convert(self.value, ir.VectorType(word, _LANES)))

    def any(self) -> ir.Value:
        lanes = self.builder.icmp_unsigned("!=", self.value, self.value.type(None))
        bits = self.builder.bitcast(lanes, ir.IntType(_LANES))
        return self.builder.icmp_unsigned("!=", bits, bits.type(0))

    def _apply(self, operation: Callable[..., ir.Value], other: _Rows | int | ir.Value) -> _Rows:
        vector = self.value.type
        if isinstance(other, int):
            other = _Rows(self.builder, ir.Constant(vector, [other] * _LANES))
        elif not isinstance(other, _Rows):
            first = self.builder.insert_element(vector(ir.Undefined), other, _INDEX(0))
            other = _Rows(self.builder, first).pick([0] * _LANES)
        return _Rows(self.builder, operation(self.value, other.value))

    def __and__(self, other: _Rows | int) -> _Rows:
        return self._apply(self.builder.and_, other)

    def __or__(self, other: _Rows) -> _Rows:
        return self._apply(self.builder.or_, other)

    def __xor__(self, other: _Rows | int) -> _Rows:
        return self._apply(self.builder.xor, other)

    def __invert__(self) -> _Rows:
        return self ^ -1

    def __lshift__(self, other: int | ir.Value) -> _Rows:
        return self._apply(self.builder.shl, other)

    def __rshift__(self, other: int | ir.Value) -> _Rows:
        return self._apply(self.builder.lshr, other)


def _transposed(vectors: Sequence[_Rows]) -> list[_Rows]:
    """Swap lane i of vector j with lane j of vector i."""
    result = list(vectors)
    for distance in (1, 2, 4):
        low = [lane - distance + _LANES if lane & distance else lane for lane in range(_LANES)]
        high = [lane + distance for lane in low]
        for i in range(_LANES):
            if not i & distance:
                first, second = result[i], result[i + distance]
                result[i], result[i + distance] = first.pick(low, second), first.pick(high, second)
    return result


class _Stepper:
    """Emits the rule, as functions of three inputs: AVX-512 does any of them in one instruction."""

    def __init__(self, context: Any, builder: ir.IRBuilder):
        self._builder = builder
        self._has_ternary_logic = "+avx512f" in context.codegen().magic_tuple()[2].split(",")

    def evolve(self, bands: Sequence[_Rows], generations: ir.Value) -> list[_Rows]:
        """Advance a square given as bands of consecutive rows."""
        builder = self._builder
        # Transposed, most rows have their neighbours in the same lane of the next vectors.
        variables = [cgutils.alloca_once_value(builder, rows.value) for rows in _transposed(bands)]

        def current() -> list[_Rows]:
            return [_Rows(builder, builder.load(variable)) for variable in variables]

        with cgutils.for_range(builder, generations):
            for rows, variable in zip(self._step(current()), variables, strict=True):
                builder.store(rows.value, variable)
        return _transposed(current())

    def _step(self, square: list[_Rows]) -> list[_Rows]:
        sums = [self._add(rows << 1, rows, rows >> 1) for rows in square]
        above = [bits.pick([_LANES - 1, *range(_LANES - 1)]) for bits in sums[-1]]
        below = [bits.pick([*range(1, _LANES), 0]) for bits in sums[0]]
        sums = [above, *sums, below]
        result = []
        for i, cells in enumerate(square):
            ones, twos = zip(*sums[i : i + 3], strict=True)
            (one, two), (other_two, four) = self._add(*ones), self._add(*twos)
            # These four bits add up to the 3 x 3 block. A cell lives if that is 3, or is 4 and the
            # cell is alive. An exhaustive search found this way to say so in three gates.
            pairs = self._gate(lambda a, b, c: (a ^ b) | (a & c), two, other_two, four)
            fitting = self._gate(lambda a, b, c: (a | b) & ~(a ^ c), one, cells, pairs)
            result.append(self._gate(lambda a, b, c: c & ~(a & b), one, four, fitting))
        return result

    def _add(self, *bits: _Rows) -> list[_Rows]:
        """The sum and carry of three bits."""
        return [
            self._gate(lambda a, b, c: a ^ b ^ c, *bits),
            self._gate(lambda a, b, c: (a & b) | (c & (a ^ b)), *bits),
        ]

    def _gate(self, formula: Callable[[Any, Any, Any], Any], *inputs: _Rows) -> _Rows:
        if not self._has_ternary_logic:
            return formula(*inputs)
        vector = inputs[0].value.type
        instruction = cgutils.get_or_insert_function(
            self._builder.module,
            ir.FunctionType(vector, [vector] * 3 + [_INDEX]),
            "llvm.x86.avx512.pternlog.q.512",
        )
        truth_table = _INDEX(formula(0b11110000, 0b11001100, 0b10101010) & 0xFF)
        arguments = [*(rows.value for rows in inputs), truth_table]
        return _Rows(self._builder, self._builder.call(instruction, arguments))


def _unpack(context: Any, builder: ir.IRBuilder, kind: Any, numbers: ir.Value) -> list[ir.Value]:
    values = cgutils.unpack_tuple(builder, numbers)
    return [context.cast(builder, v, t, types.int64) for v, t in zip(values, kind, strict=True)]


def _row_address(
    context: Any, builder: ir.IRBuilder, kind: Any, array: ir.Value
) -> Callable[[ir.Value], ir.Value]:
    """Where each row of an array starts."""
    fields = context.make_array(kind)(context, builder, array)
    start, stride = builder.ptrtoint(fields.data, _WORD), builder.extract_value(fields.strides, 0)
    return lambda index: builder.add(start, builder.mul(index, stride))


def _prefetch(builder: ir.IRBuilder, address: ir.Value) -> None:
    hints = [_INDEX(0), _INDEX(3), _INDEX(1)]  # to read, to keep, and as data
    pointer = ir.IntType(8).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [pointer, *[_INDEX] * len(hints)])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(prefetch, [builder.inttoptr(address, pointer), *hints])


@intrinsic
def prefetch_row(_: Any, table: Any, index: Any) -> Any:
    """Start bringing a short row, or one number, into the processor's cache. Any index is safe."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        _prefetch(builder, _row_address(context, builder, signature.args[0], values[0])(values[1]))

    return types.void(table, types.int64), generate


@intrinsic
def prefetch_tile(_: Any, tiles: Any, index: Any) -> Any:
    """Start bringing a tile into the processor's cache."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        start = _row_address(context, builder, signature.args[0], values[0])(values[1])
        for row in range(0, TILE, _LANES):
            _prefetch(builder, builder.add(start, _WORD(8 * row)))

    return types.void(tiles, types.int64), generate


@intrinsic
def evolve_tile(_: Any, source: Any, block: Any, pitches: Any, target: Any, job: Any) -> Any:
    """Advance the middle tile of a 3 x 3 `block` of indices into `source`.

    `pitches` are the distances from its corner to those of its west, east, north and south
    neighbours, and `job` is the index in `target` to write and the generations to run. The result
    has a bit for each tile of the block that can see a cell of `target` that changed.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        source_at, target_at = (
            _row_address(context, builder, signature.args[i], values[i]) for i in (0, 3)
        )
        tiles, (west, east, north, south), (index, generations) = (
            _unpack(context, builder, signature.args[i], values[i]) for i in (1, 2, 4)
        )

        def offset(address: ir.Value, row: ir.Value) -> ir.Value:
            return builder.add(address, builder.mul(row, _WORD(8)))

        def band(above: int, row: ir.Value) -> _Rows:
            left, middle, right = (
                _Rows.load(builder, offset(source_at(tile), row), _WORD)
                for tile in tiles[3 * above : 3 * above + 3]
            )
            left = (left >> builder.sub(west, _WORD(HALO))) & (1 << HALO) - 1
            return left | middle << HALO | (right >> builder.sub(_WORD(TILE), east)) << SIDE - HALO

        starts = range(0, TILE, HALO)
        bands = [band(0, builder.sub(north, _WORD(HALO)))]
        bands += [band(1, _WORD(row)) for row in starts]
        bands += [band(2, builder.sub(_WORD(TILE), south))]
        bands = _Stepper(context, builder).evolve(bands, generations)

        places = [offset(target_at(index), _WORD(row)) for row in starts]
        results = [rows >> HALO & (1 << TILE) - 1 for rows in bands[1:-1]]
        changes = [
            rows ^ _Rows.load(builder, place, _WORD)
            for rows, place in zip(results, places, strict=True)
        ]
        anywhere = reduce(_Rows.__or__, changes)
        with builder.if_then(anywhere.any()):  # pages that stay empty are never touched
            for rows, place in zip(results, places, strict=True):
                rows.store(place)
        flags = [
            part.any()
            for rows in (changes[0], anywhere, changes[-1])
            for part in (rows & (1 << HALO) - 1, rows, rows >> TILE - HALO)
        ]
        bits = [builder.shl(builder.zext(flag, _WORD), _WORD(i)) for i, flag in enumerate(flags)]
        return reduce(builder.or_, bits)

    return types.int64(source, block, pitches, target, job), generate


@intrinsic
def evolve_leaves(_: Any, leaves: Any, job: Any) -> Any:
    """Advance four leaves and write the middle of their square as another.

    `job` is the indices of the four, the index to write, and at most `LEAF // 2` generations.
    """

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        leaf_at = _row_address(context, builder, signature.args[0], values[0])
        *quarters, target, generations = _unpack(context, builder, signature.args[1], values[1])

        def band_at(leaf: ir.Value, row: int) -> ir.Value:
            return builder.add(leaf_at(leaf), _WORD(row * _HALF_WORD.width // 8))

        def band(leaf: ir.Value, row: int) -> _Rows:
            return _Rows.load(builder, band_at(leaf, row), _HALF_WORD).resized(_WORD)

        starts = range(0, LEAF, _LANES)
        bands = [
            band(west, row) | band(east, row) << LEAF
            for west, east in (quarters[:2], quarters[2:])
            for row in starts
        ]
        bands = _Stepper(context, builder).evolve(bands, generations)
        for row, rows in zip(starts, bands[len(starts) // 2 :], strict=False):
            (rows >> LEAF // 2).resized(_HALF_WORD).store(band_at(target, row))

    return types.void(leaves, job), generate
