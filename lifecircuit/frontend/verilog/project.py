"""A Tiny Tapeout project, whose `info.yaml` names the top module and the files in `src/`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import read_text
from lifecircuit.frontend.hierarchy import find_file
from lifecircuit.frontend.verilog.reader import read_verilog
from lifecircuit.netlist.nodes import Netlist


def read_project(
    texts: Mapping[str, str],
    top: str | None,
    defines: Mapping[str, int | str],
    include: Sequence[Path],
    fold: bool,
) -> Netlist:
    """The first of `texts` is the project. Any others are Verilog that it needs."""
    (name, text), *others = texts.items()
    try:
        document = yaml.load(text, yaml.BaseLoader)  # makes only strings, lists and dictionaries
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        span = (
            Span(name, mark.line + 1, 0, "".join(text.split("\n")[mark.line :][:1]))
            if mark
            else Span(name)
        )
        cause = getattr(error, "problem", None) or "it cannot be read"
        raise LifeCircuitError(f"broken YAML: {cause}", span, "check its indentation") from None
    project = document.get("project") if isinstance(document, dict) else None
    settings = project if isinstance(project, dict) else {}
    listed, named_top = settings.get("source_files"), settings.get("top_module")
    if not (listed and isinstance(listed, list) and all(isinstance(f, str) for f in listed)):
        raise LifeCircuitError(
            "this is not the info.yaml of a Tiny Tapeout project in Verilog",
            Span(name),
            "list the files under `project:` and `source_files:`, or name them in its place",
        )
    folder, sources = Path(name).parent / "src", {}
    for wanted in listed:
        path = find_file(wanted, [folder, *include])
        if path is None:
            raise LifeCircuitError(f"cannot find `{wanted}`", Span(name), f"put it in {folder}")
        sources[str(path)] = read_text(path)
    if top is None and named_top and isinstance(named_top, str):
        top = named_top
    return read_verilog(sources | dict(others), top, defines, [*include, folder], fold)
