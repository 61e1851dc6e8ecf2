"""Yosys JSON and RTLIL. Unless a netlist is flat gates, Yosys writes it as Verilog for us to read.

Word operations and memories stay whole on the way. Yosys's script holds no text of the user's.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.extras import require
from lifecircuit.frontend.yosys.gates import convert, is_gate_level
from lifecircuit.frontend.yosys.modules import Document, find_place, number
from lifecircuit.frontend.yosys.program import run_script
from lifecircuit.netlist.builder import MAX_MEMORY_BITS
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.nodes import Netlist

# Cells that `write_verilog` cannot spell, by the library that describes them.
_LIBRARIES = {
    "%adder": ("$alu",),
    "+/techmap.v": ("$fa", "$lcu", "$sop"),
    "+/simcells.v": ("$_MUX4_", "$_MUX8_", "$_MUX16_", "$_TBUF_"),
}
_SCRIPT = r"""
read_verilog <<END
module \$alu #(parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1) (
    input [A_WIDTH-1:0] A, input [B_WIDTH-1:0] B, input CI, BI, output [Y_WIDTH-1:0] X, Y, CO);
  wire [Y_WIDTH-1:0] a, b;
  if (A_SIGNED && B_SIGNED) assign a = $signed(A), b = BI ? ~$signed(B) : $signed(B);
  else assign a = A, b = BI ? ~B : B;
  assign X = a ^ b, Y = a + b + CI, CO = a & b | X & ~Y;
endmodule
END
design -stash adder
{read} design
proc -noopt
delete t:$print t:$check t:$assert t:$assume t:$cover t:$live t:$fair t:$specify2 t:$specify3
maccmap -unmap
{expand}
opt_clean
write_verilog design.v
"""
_RTLIL_SIZE = re.compile(
    r"^[ \t]*(?:wire|memory) .*?width (\d+)(?: .*?size (\d+))?.*", re.MULTILINE
)
_RTLIL_TOP = re.compile(r"^attribute \\top 1\n(?:attribute .*\n)*module \\(\S+)", re.MULTILINE)
_PLACE = re.compile(r'\(\* src = "([^"]*)"')
_INVENTED = re.compile(r"(?:^|\.)_[0-9]+_(?:\[[0-9]+\])?$")


def read_yosys_json(
    text: str, name: str, top: str | None, fold: bool, signs: bool = False
) -> Netlist:
    document = Document(text, name)
    top = document.choose_top(top)
    if is_gate_level(module := document.module(top)):
        signed = (port.name for port in module.ports if signs and port.is_signed)
        return replace(convert(module, fold), formats=dict.fromkeys(signed, Format(signed=True)))
    for other in map(document.module, document.modules):  # Yosys can crash on a malformed one
        _check_sizes((bits, other.span) for bits in other.memory_bits)
        for cell in other.cells:
            sizes = [number(cell.parameters.get(key, 1)) for key in ("WIDTH", "SIZE")]
            _check_sizes([(sizes[0] * sizes[1], cell.span)])
    return _through_verilog("read_json", document.as_text(), Span(name), top, fold, signs)


def read_rtlil(text: str, name: str, top: str | None, fold: bool, signs: bool = False) -> Netlist:
    for found in _RTLIL_SIZE.finditer(text):
        bits = int(found[1][:20]) * int((found[2] or "1")[:20])
        if bits > MAX_MEMORY_BITS:
            _check_sizes([(bits, Span(name, text.count("\n", 0, found.start()) + 1, 0, found[0]))])
    marked = _RTLIL_TOP.search(text)
    return _through_verilog(
        "read_rtlil", f"{text}\n", Span(name), top or (marked and marked[1]), fold, signs
    )


def _check_sizes(sizes: Iterable[tuple[int, Span]]) -> None:
    for bits, span in sizes:
        if bits > MAX_MEMORY_BITS:
            hint = f"use at most {MAX_MEMORY_BITS:,} bits in one wire or memory"
            raise LifeCircuitError(f"this has {bits:,} bits", span, hint)


def _through_verilog(
    read: str, design: str, file: Span, top: str | None, fold: bool, signs: bool
) -> Netlist:
    require("pyslang", file)
    expand = [
        f"techmap -map {library} {' '.join(f't:{kind}' for kind in kinds)}"
        for library, kinds in _LIBRARIES.items()
        if any(f'{kind}"' in design or f"{kind} " in design for kind in kinds)
    ]
    verilog = run_script(_SCRIPT.format(read=read, expand="\n".join(expand)), design, file)
    lines = verilog.split("\n")

    def origin(line: int) -> Span:
        """A place stands within its statement, or among the attributes just before it."""
        while not (found := _PLACE.search(lines[line - 1])) and line > 1:
            line -= 1
            if lines[line - 1].endswith(";") and not lines[line].startswith("    "):
                return file
        return (find_place(found[1]) if found else None) or file

    from lifecircuit.frontend.verilog.reader import read_verilog

    netlist = read_verilog({file.file: verilog}, top, {}, (), fold, origin, signs)
    named = {name: bus for name, bus in netlist.signals.items() if not _INVENTED.search(name)}
    formats = {name: form for name, form in netlist.formats.items() if not _INVENTED.search(name)}
    return replace(netlist, signals=named, formats=formats)
