"""Calls the router's kernels as a layout does, so that `jit.warm_up` can compile them ahead."""

import numpy as np

from lifecircuit.layout.db.records import Conflict
from lifecircuit.layout.db.scratch import MoveRow, Scratch
from lifecircuit.layout.route.moves import index_turns, run_moves, survey


def rehearse() -> None:
    scratches = np.zeros(1, Scratch.dtype)
    index_turns(scratches)
    run_moves(scratches, np.empty(0, MoveRow.dtype), 0, True)
    survey(scratches, np.empty(0, np.int64), np.empty(0, Conflict.dtype))


if __name__ == "__main__":
    rehearse()
