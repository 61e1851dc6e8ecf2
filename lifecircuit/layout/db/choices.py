"""Which blocks can serve as each node of a network."""

from __future__ import annotations

from collections.abc import Hashable

from lifecircuit.layout.db import primitives
from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.library.bank import bank
from lifecircuit.library.blocks import library_blocks
from lifecircuit.library.delay import delay_line, shortest_delay
from lifecircuit.library.rings import loops, padding, padding_slots, rings
from lifecircuit.mapping.network import Network, Node, Role


def choose_blocks(network: Network, catalogue: Catalogue) -> list[range]:
    """The variants of each node. What stands outside the core has none until it is set out."""
    known: dict[Hashable, range] = {}
    choices = []
    for node in network.nodes:
        kind: tuple[Hashable, ...] = node.role, node.block, node.slots, tuple(sorted(node.outputs))
        kind += len(node.holds), node.role is Role.RING and _is_full(node), node.bank
        if kind not in known:
            known[kind] = _add(catalogue, node)
        choices.append(known[kind])
    for line in network.paddings:  # the router's `Lines` makes them shorter
        frame = network.wires[network.nodes[line].outputs[0]].frame
        if frame not in known:
            known[frame] = catalogue.add([padding(padding_slots(frame)[-1], frame)])
        choices[line] = known[frame]
    return choices


def _is_full(ring: Node) -> bool:
    """Then it holds the opposite, in fewer gliders."""
    return 2 * sum(ring.holds) > len(ring.holds)


def _add(catalogue: Catalogue, node: Node) -> range:
    match node.role:
        case Role.INPUT:
            return catalogue.add_switches(primitives.switches())
        case Role.ONE:
            return catalogue.add(primitives.guns())
        case Role.GATE:
            return catalogue.add(primitives.gates(tuple(sorted(node.outputs))))
        case Role.SPLIT:
            return catalogue.add(primitives.splitters())
        case Role.OUTPUT:
            return catalogue.add_outputs()
        case Role.DROP:
            return catalogue.add(primitives.eaters(any_polarity=True))
        case Role.DELAY:
            # The router's `Lines` gives it other lengths.
            slots = max(node.slots, shortest_delay(node.slots))
            return catalogue.add([delay_line(slots, node.slots)])
        case Role.RING:
            return catalogue.add(rings(len(node.holds), inverted=_is_full(node)))
        case Role.LOOP:
            return catalogue.add(loops(len(node.holds)))
        case Role.BANK if node.bank and node.bank.flat:
            return catalogue.add_solid(bank(node.bank).block)
        case Role.BLOCK | Role.REGISTER:
            return catalogue.add(library_blocks(node.block))
    return range(0)
