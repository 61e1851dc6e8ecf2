"""Turns a network into the arrays that the kernels take."""

import numpy as np

from lifecircuit.layout.db.graph import Graph
from lifecircuit.layout.db.records import MOST_SIDES, NONE
from lifecircuit.mapping.network import Link, Network


def graph_of(network: Network) -> Graph:
    inputs, outputs = np.full((2, len(network.nodes), MOST_SIDES), NONE)
    sides = np.zeros(len(network.wires), np.int64)
    for index, node in enumerate(network.nodes):
        wires = [wire for _, wire in sorted(node.outputs.items())]
        inputs[index, : len(node.inputs)], outputs[index, : len(wires)] = node.inputs, wires
        sides[wires] = range(len(wires))
    return Graph(
        np.array([wire.source for wire in network.wires], np.int64),
        sides,
        np.array([wire.sink for wire in network.wires], np.int64),
        np.array([wire.link in (Link.PLAIN, Link.SHARED) for wire in network.wires], bool),
        inputs,
        outputs,
    )
