"""What the lanes held at generation 0, kept so that a pattern in mid-run can be proved from there.

It is only a hint. The proof shows that the start which it describes is right, and the engine that
the cells have the gliders which would follow from such a start.
"""

from __future__ import annotations

import base64
import contextlib
from dataclasses import replace
from itertools import islice

import numpy as np

from lifecircuit.circuit.model import Compiled
from lifecircuit.machine.extract.folding import Folding
from lifecircuit.machine.machine import Machine


def with_start(machine: Machine) -> Compiled:
    """A pattern at generation 0, with the hint if it has a clock."""
    compiled = machine.compiled
    if not compiled.ports.clock:
        return compiled
    bits = np.packbits(
        np.array([on for link in machine.extraction.links for on in link.contents], bool)
    )
    start = base64.b64encode(bits.tobytes()).decode()
    return replace(compiled, blueprint=replace(compiled.blueprint, start=start))


def at_start(machine: Machine) -> Machine | None:
    """The same parts with the gliders of generation 0, or None if the file does not tell them."""
    compiled, found = machine.compiled, machine.extraction
    if not compiled.pattern.generation:
        return machine
    packed = b""
    with contextlib.suppress(ValueError):
        packed = base64.b64decode(compiled.blueprint.start)
    if 8 * len(packed) < sum(len(link.contents) for link in found.links):
        return None
    bits = iter(np.unpackbits(np.frombuffer(packed, np.uint8)).view(bool).tolist())
    contents = {link: list(islice(bits, len(link.contents))) for link in found.links}
    start = Machine(compiled)
    start.extraction = replace(found, folding=Folding(found.sites, contents))
    return start
