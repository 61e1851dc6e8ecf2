"""Records that kernels share with Python, declared once for numpy and for the type checker.

A subclass of `Struct` is never instantiated: kernels get rows of an array of its `dtype`. A field
is an `int` or a `float` of 32 bits, a `bool`, another struct, one of the types below, or an array
such as `Annotated[list[int], 8]`.
"""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]  # of some struct

Byte = Annotated[int, "u1"]
Short = Annotated[int, "i2"]
Long = Annotated[int, "i8"]
Address = Annotated[int, "u8"]
Double = Annotated[float, "f8"]


class Struct:
    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        cls.dtype = np.dtype([(name, _format(hint)) for name, hint in hints.items()], align=True)


def _format(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        kind, detail = get_args(hint)
        return detail if isinstance(detail, str) else (_format(get_args(kind)[-1]), detail)
    return {int: "i4", float: "f4", bool: "?"}.get(hint) or hint.dtype
