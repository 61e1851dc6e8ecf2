"""The values of the inputs, which only the cells can tell."""

from __future__ import annotations

import numpy as np

from lifecircuit.circuit.model import PortMap, Switch
from lifecircuit.life.pattern import Cells


def read_switches(ports: PortMap, cells: Cells) -> dict[str, int]:
    """The inputs that are not 0, at any generation. A bit is 0 while its eater stands."""
    rows = [y for bits in ports.inputs.values() for bit in bits for _, y in bit.toggle]
    alive = set(map(tuple, cells[np.isin(cells[:, 1], rows)].tolist()))

    def is_on(switch: Switch) -> bool:
        # An eater keeps 6 of its 7 cells as it eats, and a glider going by covers at most 3.
        return 2 * len(alive.intersection(switch.toggle)) < len(switch.toggle)

    values = {
        name: sum(is_on(bit) << index for index, bit in enumerate(bits))
        for name, bits in ports.inputs.items()
    }
    return {name: value for name, value in values.items() if value}
