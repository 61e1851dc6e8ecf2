"""Truth tables as values in kernels, with `&`, `|`, `^` and `~`. One is true unless it is all 0.

Each is one LLVM vector. That spares the kernels a loop over words for every operation, which
would be slower both to compile and to run.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import NDArray

VARIABLES = 10
_WORDS = (1 << VARIABLES) // 64
_CACHE_LINE = 64
_OF_VARIABLES = np.packbits(np.arange(1 << VARIABLES) >> np.arange(VARIABLES)[:, None] & 1, axis=1)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, _WORDS)

Table = Any
Tables = NDArray[np.uint64]  # a row for each table


def new_tables(count: int) -> Tables:
    """`count` tables of zeros, and then one for each variable."""
    count += VARIABLES
    room = np.zeros(count * _WORDS * 8 + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    tables = room[start : start - _CACHE_LINE].reshape(count, -1)
    tables[-VARIABLES:] = _OF_VARIABLES
    return tables.view(np.uint64)


class _TableType(types.Type):
    pass


_TABLE = _TableType("TruthTable")


@extending.register_model(_TableType)
class _TableModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any):
        super().__init__(manager, kind, _VECTOR)


def _row(context: Any, builder: Any, kind: Any, tables: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, tables).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


@extending.intrinsic
def table_of(_: Any, tables: Any, literal: Any) -> Any:
    """Row `literal // 2`, inverted if the literal is odd."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = _row(context, builder, tables, arguments[0], builder.lshr(arguments[1], _WORD(1)))
        sign = builder.neg(builder.and_(arguments[1], _WORD(1)))
        first = builder.insert_element(_VECTOR(None), sign, _WORD(0))
        signs = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _WORDS)(None))
        return builder.xor(builder.load(row, align=8), signs)

    return _TABLE(tables, types.int64), emit


@extending.intrinsic
def store_table(_: Any, tables: Any, row: Any, table: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row(context, builder, tables, *arguments[:2]), align=8)
        return context.get_dummy_value()

    return types.none(tables, types.int64, _TABLE), emit


def _is_true(builder: Any, table: Any) -> Any:
    kind = ir.FunctionType(_WORD, [_VECTOR])
    fold = builder.module.declare_intrinsic(f"llvm.vector.reduce.or.v{_WORDS}i64", fnty=kind)
    return builder.icmp_unsigned("!=", builder.call(fold, [table]), _WORD(0))


def _define(
    function: Callable[..., Any], result: Any, count: int, emit: Callable[..., Any]
) -> None:
    def accept(*kinds: Any) -> Any:
        return result if kinds == (_TABLE,) * count else None

    typer = (lambda a: accept(a)) if count == 1 else (lambda a, b: accept(a, b))
    extending.type_callable(function)(lambda _: typer)
    extending.lower_builtin(function, *[_TableType] * count)(
        lambda context, builder, _, values: emit(builder, *values)
    )


_define(operator.and_, _TABLE, 2, ir.IRBuilder.and_)
_define(operator.or_, _TABLE, 2, ir.IRBuilder.or_)
_define(operator.xor, _TABLE, 2, ir.IRBuilder.xor)
_define(
    operator.invert, _TABLE, 1, lambda builder, table: builder.xor(table, _VECTOR([-1] * _WORDS))
)
_define(bool, types.boolean, 1, _is_true)
