"""How kernels reach a board's tables.

numba passes an array as seven or more words, at every call. A search is many small calls, so its
kernels take only their thread's scratch record, which holds the address of each table.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from numba import from_dtype, types
from numba.extending import intrinsic

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db import records
from lifecircuit.layout.db.records import Board, WireRow
from lifecircuit.layout.db.scratch import Scratch, Tables
from lifecircuit.layout.db.structs import Records, Struct

_Row = TypeVar("_Row", bound=Struct)


def bind(scratches: Records, board: Board) -> None:
    """The caller must keep the board alive for as long as kernels use the scratches."""
    tables = scratches["tables"]
    for name, table in zip(board._fields, board, strict=True):
        tables[name] = table.ctypes.data
    tables["side"], tables["node_count"] = len(board.bins), len(board.nodes)
    tables["pair_count"] = len(board.pairs)


def _row_of(name: str, kind: type[_Row]) -> Callable[[Scratch, int], _Row]:
    offset = Scratch.dtype.fields["tables"][1] + Tables.dtype.fields[name][1]  # type: ignore[index]
    row = from_dtype(kind.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        word, (scratch, index) = context.get_value_type(types.intp), arguments
        field = builder.add(builder.ptrtoint(scratch, word), word(offset))
        start = builder.load(builder.inttoptr(field, word.as_pointer()))
        address = builder.add(start, builder.mul(index, word(kind.dtype.itemsize)))
        return builder.inttoptr(address, context.get_value_type(row))

    return intrinsic(lambda _, scratch, index: (row(scratch, types.intp), generate))


bin_at = _row_of("bins", records.Bin)  # by row * side + column
shape_at = _row_of("shapes", records.ShapeRow)
piece_at = _row_of("pieces", records.Item)
variant_at = _row_of("variants", records.VariantRow)
node_at = _row_of("nodes", records.NodeRow)
wire_at = _row_of("wires", records.WireRow)
lifted_at = _row_of("lifted", records.Lifted)
rent_at = _row_of("rents", records.Rent)
pair_at = _row_of("pairs", records.PairHistory)


@lean_kernel
def is_node(scratch: Scratch, occupant: int) -> bool:
    return occupant < scratch.tables.node_count


@lean_kernel
def occupant_of(scratch: Scratch, wire: int) -> int:
    return scratch.tables.node_count + wire


@lean_kernel
def wire_of(scratch: Scratch, occupant: int) -> WireRow:
    return wire_at(scratch, occupant - scratch.tables.node_count)
