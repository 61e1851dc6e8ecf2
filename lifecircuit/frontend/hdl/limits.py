"""How large a source may be. docs/language.md lists the same figures."""

from __future__ import annotations

from lifecircuit.diagnostics import LifeCircuitError, Span

MAX_SOURCE_BYTES = 1 << 20
MAX_NESTING = 100
MAX_INSTANCE_DEPTH = 64
MAX_NUMBER_BITS = 8192
_MAX_REPEATS = 100_000  # loop passes, in all
_MAX_WORK = 5_000_000  # bits handled, so that logic that folds to nothing cannot run for ever
MAX_TEST_CYCLES = 100_000_000
MAX_SWEEP_BITS = 16

# What things count as, in the time it takes to handle one bit.
EXPRESSION_WORK = 4
STORED_BIT_WORK = 16
INSTANCE_WORK = 200
SWEPT_STEP_WORK = 4


def check_number(bits: int, span: Span) -> None:
    if bits > MAX_NUMBER_BITS:
        raise LifeCircuitError(
            f"this constant has more than {MAX_NUMBER_BITS} bits", span, "use a smaller one"
        )


class Budget:
    """What is left of the limits that hold for a design as a whole."""

    def __init__(self) -> None:
        self._repeats = _MAX_REPEATS
        self._work = _MAX_WORK

    def repeat(self, times: int, span: Span) -> None:
        self._repeats -= times
        if self._repeats < 0:
            raise LifeCircuitError(
                f"there are more than {_MAX_REPEATS:,} loop passes",
                span,
                "make the loops shorter",
            )

    def spend(self, bits: int, span: Span) -> None:
        self._work -= bits
        if self._work < 0:
            raise LifeCircuitError(
                f"the design is too large: it takes more than {_MAX_WORK:,} steps to unroll",
                span,
                "make its buses, loops or tables smaller, or use fewer instances",
            )
