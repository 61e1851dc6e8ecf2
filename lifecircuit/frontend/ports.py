"""What the readers of Verilog and of Yosys's gates say about ports."""

from __future__ import annotations

from collections.abc import Sequence

from lifecircuit.diagnostics import LifeCircuitError, Span, warn


def tristate_error(name: str, spans: Span | Sequence[Span], cause: str = "") -> LifeCircuitError:
    hint = "a glider stream is 0 or 1: use separate inputs and outputs, and a multiplexer"
    return LifeCircuitError(f"`{name}` is a tri-state port{cause}", spans, hint)


def no_outputs_error(span: Span) -> LifeCircuitError:
    hint = "compile the design, not its test bench"
    return LifeCircuitError("the circuit has no outputs", span, hint)


def warn_of_open_output(name: str, loose: int, width: int, span: Span) -> None:
    if loose:
        some = f"{loose} of the {width} bits of " * (loose < width)
        so = "they are" if some and loose > 1 else "it is"
        warn(f"nothing drives {some}the output `{name}`, so {so} 0", span)
