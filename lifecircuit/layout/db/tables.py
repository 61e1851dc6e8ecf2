"""How kernels reach a board's tables.

numba passes an array as seven or more words, at every call. A search is many small calls, so its
kernels take only their thread's scratch record, which holds the address of each table.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.extending import intrinsic

from lifecircuit.layout.db import records
from lifecircuit.layout.db.records import SCRATCH, Board, Records


def bind(scratches: Records, board: Board) -> None:
    """The caller must keep the board alive for as long as kernels use the scratches."""
    for name, table in zip(board._fields, board, strict=True):
        scratches[name] = table.ctypes.data
    scratches["side"], scratches["node_count"] = len(board.bins), len(board.nodes)
    scratches["feud_count"] = len(board.feuds)


def _row_of(name: str, dtype: np.dtype[Any]) -> Any:
    offset, row = SCRATCH.fields[name][1], from_dtype(dtype)  # type: ignore[index]

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        word, (scratch, index) = context.get_value_type(types.intp), arguments
        field = builder.add(builder.ptrtoint(scratch, word), word(offset))
        start = builder.load(builder.inttoptr(field, word.as_pointer()))
        address = builder.add(start, builder.mul(index, word(dtype.itemsize)))
        return builder.inttoptr(address, context.get_value_type(row))

    return intrinsic(lambda _, scratch, index: (row(scratch, types.intp), generate))


bin_at = _row_of("bins", records.BIN)  # by row * side + column
shape_at = _row_of("shapes", records.SHAPE)
piece_at = _row_of("pieces", records.ITEM)
variant_at = _row_of("variants", records.VARIANT)
node_at = _row_of("nodes", records.NODE)
wire_at = _row_of("wires", records.WIRE)
lifted_at = _row_of("lifted", records.LIFTED)
rent_at = _row_of("rents", records.RENT)
feud_at = _row_of("feuds", records.FEUD)
