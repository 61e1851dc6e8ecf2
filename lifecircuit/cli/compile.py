"""`lifecircuit compile`."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lifecircuit.cli import arguments, sharing, summary
from lifecircuit.cli.output import note, print_facts, print_json, progress_bar, say
from lifecircuit.cli.subject import record_verdict
from lifecircuit.files import PATTERN_SUFFIXES, check_destination
from lifecircuit.options import Options

if TYPE_CHECKING:
    from lifecircuit.circuit.model import Compiled

_PATH_LINES = 12  # of a long critical path, only both ends are printed


@click.command("compile")
@arguments.source_options()
@click.option(
    "-o", "--output", required=True, type=arguments.FILE, help="OUT.rle, OUT.mc or OUT.zip."
)
@arguments.set_option
@click.option("--no-verify", is_flag=True, help="Skip the proof and the simulation.")
@click.option("--verbose", is_flag=True, help="Report each stage of the layout on stderr.")
@click.option(
    "--congestion", type=arguments.FILE, help="Draw where the layout was crowded, in X.png."
)
@sharing.embed_option
@sharing.demo_option
@arguments.layout_options
@arguments.json_option
def command(
    sources: arguments.Sources,
    output: Path,
    values: dict[str, int],
    no_verify: bool,
    verbose: bool,
    congestion: Path | None,
    no_embed: bool,
    demo: list[dict[str, int]],
    options: Options,
    as_json: bool,
) -> None:
    """Compile a design to a Life pattern, prove it and simulate its cells."""
    suffix = check_destination(output, PATTERN_SUFFIXES)
    if congestion:
        check_destination(congestion, (".png",))
    options = replace(options, congestion=congestion)
    netlist = sources.load(fold=options.optimise).netlist

    from lifecircuit import api
    from lifecircuit.circuit.critical import rest_of_the_time
    from lifecircuit.circuit.edges import opened
    from lifecircuit.present.lifeviewer import check_demo, size_warning

    check_demo(demo, netlist, suffix)
    with progress_bar() as progress, _reporting() if verbose else nullcontext():
        machine = api.build_machine(netlist, options, values, progress)
        verdict = verification = None
        if no_verify:
            api.mark_unproved(machine)
        else:
            verdict, verification = api.confirm(machine, progress)
            record_verdict(verdict)
        compiled = machine.compiled
        progress("Writing", 0, 0)
        api.save(compiled, output, not no_embed, demo)

    pattern = opened(compiled)
    ports, path = compiled.ports, compiled.blueprint.critical_path
    if suffix == ".rle" and (warning := size_warning(pattern)):
        note(warning)
    if as_json:
        report = {
            "name": netlist.name,
            "output": str(output),
            "carries": sharing.carried(no_embed),
            **summary.size_json(pattern),
        }
        report |= {"period": ports.period, "settle": ports.settle, "clock": ports.clock}
        report["critical_path"] = [
            {"file": span.file, "line": span.line, "generation": time} for span, time in path
        ]
        report["beyond_path"] = [
            {"cause": cause, "generations": time} for cause, time in rest_of_the_time(compiled)
        ]
        report["proof"] = None if verdict is None else verdict.as_json()
        report["verification"] = None if verification is None else verification.as_json()
        print_json(report)
        return
    print_facts(
        [
            ("wrote", output),
            ("it carries", sharing.carried(no_embed)),
            *summary.size_facts(pattern),
            *summary.timing_facts(ports),
            *[("open lanes", f"lifecircuit info {output} tells where")] * bool(options.streams),
            *summary.built_memory_facts(compiled),
            ("proof", "skipped; the design rules hold" if verdict is None else verdict),
            ("simulation", "skipped" if verification is None else verification),
        ]
    )
    _print_path(compiled)


@contextmanager
def _reporting() -> Iterator[None]:
    logger, handler = logging.getLogger("lifecircuit"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(relativeCreated)8.0f ms  %(message)s"))
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _print_path(compiled: Compiled) -> None:
    from lifecircuit.circuit.critical import rest_of_the_time

    arrivals: list[tuple[str, str, int]] = []
    for span, time in compiled.blueprint.critical_path:
        place = f"{span.file}:{span.line}" if span.line else span.file
        if arrivals and arrivals[-1][0] == place:
            arrivals.pop()
        arrivals.append((place, span.text.strip()[:60], time))
    if not arrivals:
        return
    width = max(len(place) for place, _, _ in arrivals)
    lines = [f"{time:>10,}  {place:<{width}}  {text}".rstrip() for place, text, time in arrivals]
    if (hidden := len(lines) - _PATH_LINES) > 1:
        lines[_PATH_LINES // 2 : -_PATH_LINES // 2] = [f"{'...':>10}  {hidden} more; see --json"]
    lines += [f"{time:>+10,}  {cause}" for cause, time in rest_of_the_time(compiled)]
    clock, settle = compiled.ports.clock, compiled.ports.settle
    lines.append(f"{clock or settle:>10,}  {'a clock cycle' if clock else 'the settling time'}")
    say("critical path, by generation:")
    say("\n".join(lines))
