"""From Verilog or Yosys JSON to a netlist. Yosys's scripts hold no text of the user's.

Yosys elaborates and flattens the design. We check it and rewrite what Yosys would get wrong or
refuse, and Yosys then turns it into gates.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import MAX_FILE_BYTES
from lifecircuit.frontend.hierarchy import choose_top
from lifecircuit.frontend.yosys import processes, unknowns
from lifecircuit.frontend.yosys.buses import resolve_buses, settle_doubts
from lifecircuit.frontend.yosys.checks import check_drivers, check_outline
from lifecircuit.frontend.yosys.draft import Draft, to_json
from lifecircuit.frontend.yosys.fills import order_fills
from lifecircuit.frontend.yosys.gates import convert, is_gate_level
from lifecircuit.frontend.yosys.messages import explained, pass_on_warnings
from lifecircuit.frontend.yosys.modules import PORT_MARKS, Document, Module, Source
from lifecircuit.frontend.yosys.powers import lower_powers
from lifecircuit.frontend.yosys.program import YosysError, run_script
from lifecircuit.frontend.yosys.resets import lower_resets
from lifecircuit.frontend.yosys.staging import IDENTIFIER, Staging
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.writes import merge_writes

_WRAPPER = "lifecircuit_top"

# Buffers keep apart the two sides of each `assign`, so that a second driver still shows.
# Instances lose their places, so that a gate's place is its own expression.
_ELABORATE = f"""
hierarchy -check -top {_WRAPPER}
delete {_WRAPPER}
hierarchy -auto-top
insbuf
setattr -set {PORT_MARKS["input"]} 1 i:*
setattr -set {PORT_MARKS["output"]} 1 o:*
"""
# `proc` would first prune the bits that nothing assigns, and then miss them in a partial reset.
_FIND_RESETS = """
proc_clean
proc_rmdead
proc_arst
"""
_FLATTEN = """
setattr -unset src c:* t:$* %d t:$paramod* %u
setattr -unset keep_hierarchy
setattr -mod -unset keep_hierarchy
flatten
delete t:$print t:$check t:$assert t:$assume t:$cover t:$live t:$fair t:$specify2 t:$specify3
delete t:$scopeinfo
write_json flat.json
"""

# Memories are not optimised, as Yosys would choose their unknown words. ABC would lose the lines.
_SYNTHESISE = """
read_json draft.json
opt -noff -mux_undef
wreduce -memx
memory_nordff
memory_share -nowiden -nosat
memory_narrow
memory_collect
setundef -zero -init
opt -mux_undef
alumacc
techmap -map ripple_techmap.v -map +/techmap.v
opt -fast -mux_undef
write_json gates.json
"""

# Yosys's own look-ahead carries need half as many gates again.
_RIPPLE_CARRY = r"""
(* techmap_celltype = "$lcu" *)
module _10_ripple_carry #(parameter WIDTH = 1) (
    input [WIDTH-1:0] P, G, input CI, output [WIDTH-1:0] CO);
  wire [WIDTH:0] carry = {CO, CI};
  assign CO = G | P & carry[WIDTH-1:0];
endmodule
"""


def read_verilog(
    texts: Mapping[str, str],
    top: str | None,
    defines: Mapping[str, int | str],
    include: Sequence[Path],
    fold: bool,
) -> Netlist:
    file = Span(next(iter(texts)))
    with _scratch_folder(file) as folder:
        staging = Staging(texts, include, folder)
        top = choose_top(top, *staging.modules(), file)
        (folder / "wrapper.v").write_text(_wrapper(top, defines, staging, file), "utf-8")
        try:
            _elaborate(staging, folder, file)
        except YosysError as error:
            raise staging.image_error(error) or explained(error, top, defines, staging) from None
        draft = Draft(_result(folder / "flat.json", top, file, staging.sources))
        order_fills(draft, staging)
        return _synthesise(draft, folder, file, fold)


def read_yosys_json(text: str, name: str, top: str | None, fold: bool) -> Netlist:
    """A flat netlist of gates needs no Yosys. Any other goes the way of Verilog."""
    document, file = Document(text, name, {}), Span(name)
    top = document.choose_top(top)
    module = document.module(top)
    check_outline(module)
    if is_gate_level(module):
        draft = Draft(module)
        _settle(draft)
        return convert(draft.module(), fold)
    for other in document.modules:
        document.module(other)  # Yosys can crash on a malformed one
    modules = {_WRAPPER if key == top else key: body for key, body in document.modules.items()}
    with _scratch_folder(file) as folder:
        design = json.dumps({"modules": modules}, ensure_ascii=False)
        (folder / "design.json").write_text(design, "utf-8", "replace")
        script = f"read_json design.json\nhierarchy -check -top {_WRAPPER}\n{_FLATTEN}"
        pass_on_warnings(run_script(script, folder, {}, file), {}, file)
        return _synthesise(Draft(_result(folder / "flat.json", top, file, {})), folder, file, fold)


@contextmanager
def _scratch_folder(file: Span) -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix="lifecircuit-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise LifeCircuitError(
            f"cannot write Yosys's working files: {error.strerror}",
            file,
            "make room in the temporary folder, or set TMPDIR",
        ) from None


def _elaborate(staging: Staging, folder: Path, file: Span) -> None:
    """Write `flat.json`. Most designs need no edit of their processes, and so one run of Yosys."""
    sources = staging.sources
    tables = (
        "-norom" if staging.find(processes.Z_IN_SOURCE) else ""
    )  # a table in a ROM would hide its z
    after_resets = f"proc -noopt {tables}\ninsbuf\n{_FLATTEN}"
    after_cases = f"{_FIND_RESETS}write_rtlil resets.il\n{after_resets}"
    log = _parse(staging, f"{_ELABORATE}write_rtlil cases.il\n{after_cases}", folder, file)
    pass_on_warnings(log, sources, file)
    for name, edit, rest in (
        (
            "cases.il",
            partial(processes.drop_unknown_items, sources=sources, file=file),
            after_cases,
        ),
        ("resets.il", processes.lift_competing_resets, after_resets),
    ):
        design = _output(folder / name, file)
        if (edited := edit(design)) != design:
            (folder / name).write_text(processes.restore_z(edited, staging.code), "utf-8")
            run_script(f"read_rtlil {name}\n{rest}", folder, sources, file)


def _parse(staging: Staging, script: str, folder: Path, file: Span) -> str:
    """Read a .v file as Verilog, where `logic` and `bit` are names, or else as SystemVerilog."""
    names = {staged: staging.sources[staged].name for staged in staging.roots}
    newer = {staged for staged, name in names.items() if name.lower().endswith((".sv", ".svh"))}
    errors: list[YosysError] = []
    while True:
        reading = "".join(
            f"read_verilog -defer -noblackbox {'-sv' * (staged in newer)} {staged}\n"
            for staged in names
        )
        try:
            return run_script(
                f"read_verilog wrapper.v\n{reading}{script}", folder, staging.sources, file
            )
        except YosysError as error:
            place = error.spans[0]
            if errors and error.is_of_syntax and place.file == errors[-1].spans[0].file:
                error = max(errors[-1], error, key=lambda tried: tried.spans[0].line)
            blamed = {staged for staged, name in names.items() if name == place.file} or set(names)
            if not error.is_of_syntax or blamed <= newer:
                raise error from None
            errors.append(error)
            newer |= blamed


def _output(path: Path, file: Span) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise LifeCircuitError(
            "the design is too large to read", file, "keep it under about 100,000 gates"
        )
    return path.read_text("utf-8", "replace")


def _result(
    path: Path,
    top: str,
    file: Span,
    sources: Mapping[str, Source],
    places: Mapping[str, Span] | None = None,
) -> Module:
    document = Document(_output(path, file), file.file, sources, places)
    return replace(document.module(document.choose_top(None)), name=top)


def _settle(draft: Draft) -> None:
    unknowns.settle_starts(draft)
    unknowns.tie_open_outputs(draft)
    check_drivers(draft.module())


def _synthesise(draft: Draft, folder: Path, file: Span, fold: bool) -> Netlist:
    check_outline(draft.module())
    lower_resets(draft)
    doubts = resolve_buses(draft)
    unknowns.decide_comparisons(draft)
    lower_powers(draft)
    _settle(draft)
    flat = draft.module()
    design, places = to_json(flat)
    (folder / "draft.json").write_text(design, "utf-8", "replace")
    (folder / "ripple_techmap.v").write_text(_RIPPLE_CARRY)
    run_script(_SYNTHESISE, folder, {}, file)
    gates = _result(folder / "gates.json", flat.name, file, {}, {"": flat.span, **places})
    registers = [wire.name for wire in flat.registers()]
    return merge_writes(settle_doubts(convert(gates, fold, registers), doubts))


def _wrapper(top: str, defines: Mapping[str, int | str], staging: Staging, file: Span) -> str:
    """Verilog that sets the macros, and makes one instance of the top with its parameters."""
    macros = staging.macros() if defines else set()
    lines, parameters = [], []
    for name, value in defines.items():
        if not re.fullmatch(IDENTIFIER, name):
            raise LifeCircuitError(
                f"`{name}` is not a Verilog name", file, "give -D a parameter or a macro"
            )
        if isinstance(value, str):
            literal = staging.string(value)
        elif abs(value) >> 31:
            literal = f"{'-' * (value < 0)}{value.bit_length() + 1}'sh{abs(value):x}"
        else:
            literal = f"{value:d}"
        if name in macros:
            lines.append(f"`define {name} {literal}")
        else:
            parameters.append(f".\\{name} ({literal})")
    overrides = f"#({', '.join(parameters)})" if parameters else ""
    return "\n".join([*lines, f"module {_WRAPPER}; \\{top} {overrides} top(); endmodule\n"])
