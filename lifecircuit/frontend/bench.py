"""The ISCAS `.bench` format: one gate on each line, in any order."""

from __future__ import annotations

import re
from pathlib import PurePath

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ONE, ZERO, constant
from lifecircuit.netlist.named import Declared, NamedSignals
from lifecircuit.netlist.nodes import Netlist, NodeId, Op
from lifecircuit.netlist.tables import select

_NAME = r"[^\s=(),]++"
_PORT = re.compile(rf"(INPUT|OUTPUT)\s*\(\s*({_NAME})\s*\)", re.IGNORECASE)
_GATE = re.compile(rf"({_NAME})\s*=\s*(\w++)\s*(?:(0x[0-9a-fA-F]+)\s*)?(?:\(([^()]*)\))?")
_WIDE = {"AND": Op.AND, "NAND": Op.AND, "OR": Op.OR, "NOR": Op.OR, "XOR": Op.XOR, "XNOR": Op.XOR}
_INVERTING = ("NAND", "NOR", "XNOR", "NOT")
_ARITY = {"NOT": 1, "BUF": 1, "BUFF": 1, "DFF": 1, "GND": 0, "VDD": 0}
_LARGEST_TABLE = 8


def parse_bench(text: str, name: str, *, fold: bool = True) -> Netlist:
    builder = Builder(PurePath(name).stem, fold=fold)
    signals = NamedSignals(builder)
    ports: dict[str, list[Declared]] = {"INPUT": [], "OUTPUT": []}
    for number, line in enumerate(text.split("\n"), 1):
        statement = line.partition("#")[0].strip()
        if not statement:
            continue
        builder.span = Span(name, number, len(line) - len(line.lstrip()) + 1, line)
        if port := _PORT.fullmatch(statement):
            ports[port[1].upper()].append((port[2], builder.span))
        elif gate := _GATE.fullmatch(statement):
            target, kind, table, listed = gate.groups("")
            names = listed.replace(",", " ").split()
            if kind.upper() == "DFFRSE" and names[1:] == ["gnd"] * 4:  # ABC's plain flip-flop
                kind, names = "DFF", names[:1]
            operands = [signals[operand] for operand in names]
            if kind.upper() == "LUT" and table:
                signals[target] = _table(builder, int(table, 16), operands)
            else:
                signals[target] = _gate(builder, target, kind.upper() + table, operands)
        else:
            raise LifeCircuitError(
                "this line is neither a port nor a gate",
                builder.span,
                "write INPUT(a), OUTPUT(y) or y = AND(a, b)",
            )
    if not ports["OUTPUT"]:
        raise LifeCircuitError("the circuit has no outputs", Span(name), "add a line OUTPUT(y)")
    signals.declare_inputs(ports["INPUT"])
    signals.declare_outputs(ports["OUTPUT"])
    return builder.finish()


def _gate(builder: Builder, target: str, kind: str, operands: list[NodeId]) -> NodeId:
    if kind == "DFFRSE":
        raise LifeCircuitError(
            "this DFFRSE uses its reset, set or enable",
            builder.span,
            "write them as logic before a DFF, or give `gnd` four times, as ABC does",
        )
    if kind not in _WIDE and kind not in _ARITY:
        raise LifeCircuitError(
            f"unknown gate `{kind}`", builder.span, f"use one of {', '.join([*_WIDE, *_ARITY])}"
        )
    if len(operands) != _ARITY.get(kind, max(len(operands), 1)):
        raise LifeCircuitError(
            f"{kind} cannot have {len(operands)} inputs",
            builder.span,
            f"give it {_ARITY.get(kind, 'at least 1')}",
        )
    if kind == "DFF":
        (state,) = builder.register(target)
        builder.set_next(target, operands)
        return state
    if not operands:
        return ONE if kind == "VDD" else ZERO
    node = builder.reduce(_WIDE[kind], operands) if kind in _WIDE else operands[0]
    return builder.not_(node) if kind in _INVERTING else node


def _table(builder: Builder, table: int, operands: list[NodeId]) -> NodeId:
    """ABC's `write_bench` gives gates as `LUT 0x8 (a, b)`, the first operand lowest."""
    if len(operands) > _LARGEST_TABLE or table >> (1 << len(operands)):
        raise LifeCircuitError(
            "the table does not suit this LUT",
            builder.span,
            f"a LUT has up to {_LARGEST_TABLE} inputs, and a bit for each combination of them",
        )
    with builder.folding():
        return select(builder, tuple(operands), constant(table, 1 << len(operands)))
