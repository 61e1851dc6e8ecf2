"""A network as arrays. The placer reshapes the fan-out trees in a copy of its own.

Kernels import this, and compile again when its imports change, so `graph_of` is in `graphing`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Reals = NDArray[np.float64]


class Graph(NamedTuple):
    sources: Numbers  # [wire]
    sides: Numbers  # [wire] -> which output of its source it is
    sinks: Numbers
    plain: NDArray[np.bool_]  # [wire] -> whether a change passes on through its sink
    inputs: Numbers  # [node] -> its wires, and then NONE
    outputs: Numbers
