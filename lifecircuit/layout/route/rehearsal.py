"""Calls the router's kernels as a layout does, so that `jit.warm_up` can compile them ahead."""

import numpy as np

from lifecircuit.layout.db.records import HIT, MOVE, SCRATCH
from lifecircuit.layout.route.moves import COMMIT, run_moves, survey


def rehearse() -> None:
    scratches = np.zeros(1, SCRATCH)
    run_moves(scratches, np.empty(0, MOVE), 0, COMMIT)
    survey(scratches, np.empty(0, np.int64), np.empty(0, HIT))


if __name__ == "__main__":
    rehearse()
