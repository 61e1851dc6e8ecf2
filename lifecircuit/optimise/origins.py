"""Tie an optimised graph back to its source: prove the outputs, recover names and source lines."""

from __future__ import annotations

from lifecircuit.diagnostics import Span
from lifecircuit.logic.aig import Aig
from lifecircuit.logic.sweep import Sweeper

_CONFLICTS_INSIDE = 500
_CONFLICTS_AT_OUTPUTS = 10_000


def reconcile(source: Aig, result: Aig) -> Aig | None:
    """`result` with the source's spans and signals, or None unless it is quickly proved equal.

    Refusing a graph that is hard to prove here keeps the finished pattern provable too.
    """
    sweeper = Sweeper(source.inputs, _CONFLICTS_INSIDE)
    old = sweeper.include(source, sweeper.inputs())
    new = sweeper.include(result, sweeper.inputs())
    for wanted, got in zip(source.outputs, result.outputs, strict=True):
        if sweeper.differs(old[wanted], new[got], _CONFLICTS_AT_OUTPUTS) is not False:
            return None

    survivors = {shared: literal for literal, shared in reversed(list(enumerate(new)))}
    for wanted, got in zip(source.outputs, result.outputs, strict=True):
        survivors.setdefault(old[wanted], got)
        survivors.setdefault(old[wanted] ^ 1, got ^ 1)
    signals = {
        name: [None if bit is None else survivors.get(old[bit]) for bit in bits]
        for name, bits in source.signals.items()
    }
    spans: list[Span | None] = [None] * result.size
    for index, span in enumerate(source.spans):
        literal = survivors.get(old[2 * (source.first_and + index)])
        if literal is not None and literal >> 1 >= result.first_and:
            spans[literal >> 1] = spans[literal >> 1] or span
    # A new AND belongs to the line whose value it helps to compute.
    for node in reversed(range(result.first_and, result.size)):
        for operand in result.ands[node - result.first_and]:
            spans[operand >> 1] = spans[operand >> 1] or spans[node]
    return Aig(result.inputs, result.ands, result.outputs, spans[result.first_and :], signals)
