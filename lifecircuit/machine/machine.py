"""A compiled pattern, with what has been read from its cells."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from lifecircuit.circuit.model import Compiled

if TYPE_CHECKING:
    from lifecircuit.machine.extract.rules import Extraction
    from lifecircuit.machine.gliders.reading import Recognition
    from lifecircuit.machine.network import TimedNetwork
    from lifecircuit.machine.state import Home


class Machine:
    """Reads the cells once, when first asked. Pass it on, so that later stages need not."""

    def __init__(self, compiled: Compiled):
        self.compiled = compiled
        # Where the state lives. Only a proof of the stored design, from these cells, sets it.
        self.homes: tuple[Home, ...] | None = None

    @staticmethod
    def of(subject: Compiled | Machine) -> Machine:
        return subject if isinstance(subject, Machine) else Machine(subject)

    @cached_property
    def extraction(self) -> Extraction:
        """Raises Violation if a design rule is broken."""
        from lifecircuit.machine.extract.rules import extract

        return extract(self.compiled)

    @cached_property
    def network(self) -> TimedNetwork:
        """Also raises Violation if a probe is on no lane."""
        from lifecircuit.machine.extract.rules import network_of

        return network_of(self.extraction, self.compiled.ports)

    @cached_property
    def reading(self) -> Recognition:
        """The tables that the engines run and draw. Raises Declined."""
        from lifecircuit.machine.gliders.reading import Recognition

        return Recognition(self)

    def __reduce__(self) -> tuple[type[Machine], tuple[Compiled]]:
        return Machine, (self.compiled,)  # the parts are linked too deeply to pickle
