"""For commands that take either a design's source or a pattern."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from lifecircuit.cli.arguments import Sources
from lifecircuit.cli.output import UNPROVED, progress_bar
from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import SOURCE_SUFFIXES, UNREAD_SUFFIXES
from lifecircuit.options import Options

if TYPE_CHECKING:
    from lifecircuit.circuit.model import Compiled
    from lifecircuit.life.pattern import Pattern
    from lifecircuit.netlist.nodes import Netlist
    from lifecircuit.prove.prover import Verdict


def is_source(sources: Sources) -> bool:
    """Pattern files are told apart by content and may have any name, so go by the sources'."""
    suffix = sources.paths[0].suffix.lower()
    return len(sources.paths) > 1 or suffix in SOURCE_SUFFIXES + UNREAD_SUFFIXES


def build(netlist: Netlist, options: Options, values: Mapping[str, int] | None = None) -> Compiled:
    """Lay out and prove."""
    from lifecircuit import api

    with progress_bar() as progress:
        machine = api.build_machine(netlist, options, values, progress)
        record_verdict(api.prove_fresh(machine, progress))
    return machine.compiled


def record_verdict(verdict: Verdict) -> None:
    """If the pattern is not proved, the command finishes its work and then exits with 3."""
    if not verdict:
        click.get_current_context().meta[UNPROVED] = verdict


def open_subject(
    sources: Sources, options: Options, values: Mapping[str, int] | None = None
) -> Compiled | Pattern:
    """Compile a source or load a pattern, and give its inputs `values`."""
    if is_source(sources):
        return build(sources.load(fold=options.optimise).netlist, options, values)

    from lifecircuit.circuit.storage import from_pattern, load_pattern
    from lifecircuit.run.preset import with_inputs

    name = str(sources.paths[0])
    pattern = load_pattern(sources.paths[0])
    if sources.top or sources.defines or sources.include or options != Options():
        raise LifeCircuitError(
            "options for the compiler do not apply to a pattern", Span(name), "give the source"
        )
    if compiled := from_pattern(pattern, name):
        return with_inputs(compiled, values or {})
    if values:
        raise LifeCircuitError("the pattern has no inputs", Span(name), "leave out --set")
    return pattern
