"""Calls the engines' kernels, so that `jit.warm_up` can compile them ahead."""

from lifecircuit.engines import create_engine
from lifecircuit.engines.node_store import NodeStore
from lifecircuit.engines.protocol import DEFAULT_MEMORY
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Pattern


def rehearse() -> None:
    cells = Glider(0, 0, 0, 0).cells()
    for name in ("bitparallel", "hashlife"):
        engine = create_engine(Pattern(cells), name)
        engine.advance(PERIOD)
        engine.toggle(cells)
        engine.alive(cells)
        engine.bounds()
        engine.pattern()
    store = NodeStore(DEFAULT_MEMORY)
    for power in range(21):  # growing has kernels of its own
        store.reserve(1 << power)


if __name__ == "__main__":
    rehearse()
