"""BLIF models flattened into one netlist."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import read_text
from lifecircuit.frontend.blif.models import BlifModel, Cover, Subcircuit, parse_models
from lifecircuit.frontend.clock import ClockPin, finish_clocked
from lifecircuit.frontend.hierarchy import check_hierarchy, find_file
from lifecircuit.frontend.starts import warn_of_chosen_starts
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.named import NamedSignals
from lifecircuit.netlist.nodes import Netlist, NodeId, Op

# The two cubes of a multiplexer, and the columns of its select, its value at 0 and its value at 1.
_MULTIPLEXERS = {
    frozenset(
        "".join(cube[order.index(column)] for column in range(3)) for cube in ("01-", "1-1")
    ): order
    for order in permutations(range(3))
}


def read_blif(
    texts: Mapping[str, str], top: str | None, include: Sequence[Path], fold: bool
) -> Netlist:
    """The first model is the top, unless `top` names another."""
    models = _read_models(texts, include)
    first_file = Span(next(iter(texts)))
    if not models:
        raise LifeCircuitError("the file has no model", first_file, "start with `.model NAME`")
    if top is not None and top not in models:
        raise LifeCircuitError(
            f"there is no model `{top}`", first_file, f"choose from: {', '.join(models)}"
        )
    model = models[top or next(iter(models))]
    check_hierarchy(model.name, lambda name: _parts(models, models[name]))
    if not model.outputs:
        raise LifeCircuitError("the circuit has no outputs", model.span, "add `.outputs y`")

    flattener = _BlifFlattener(models, Builder(model.name, fold=fold))
    inputs = {name for name, _ in model.inputs}
    clocks = {name: span for name, span in model.clocks if name not in inputs}
    flattener.signals.declare_inputs([*model.inputs, *clocks.items()])
    flattener.add(model, "")
    flattener.builder.instance = ""
    flattener.signals.declare_outputs(model.outputs)
    netlist, _ = finish_clocked(flattener.builder, flattener.clock_pins)
    warn_of_chosen_starts(flattener.open_starts, "end its `.latch` with 0 or 1")
    return netlist


def _read_models(texts: Mapping[str, str], include: Sequence[Path]) -> dict[str, BlifModel]:
    models: dict[str, BlifModel] = {}
    pending = list(texts.items())
    seen = {os.path.realpath(name) for name in texts}
    for name, text in pending:
        found, searched = parse_models(text, name)
        for model in found:
            if models.setdefault(model.name, model) is not model:
                raise LifeCircuitError(
                    f"there are two models called `{model.name}`",
                    [models[model.name].span, model.span],
                    "rename or remove one",
                )
        for wanted, span in searched:
            path = find_file(wanted, [Path(name).parent, *include])
            if path is None:
                raise LifeCircuitError(f"cannot find `{wanted}`", span, "give its folder with -I")
            if os.path.realpath(path) not in seen:
                seen.add(os.path.realpath(path))
                pending.append((str(path), read_text(path)))
    return models


def _parts(models: Mapping[str, BlifModel], model: BlifModel) -> Iterator[tuple[str, Span]]:
    if model.refusal:
        raise model.refusal
    for part in model.subcircuits:
        if part.model not in models:
            raise LifeCircuitError(
                f"there is no model `{part.model}`",
                part.span,
                "in Yosys, run `synth; async2sync; dffunmap` before `write_blif`"
                if part.model.startswith("$")
                else "define it, or name its file in a `.search` line",
            )
        yield part.model, part.span


class _BlifFlattener:
    def __init__(self, models: Mapping[str, BlifModel], builder: Builder) -> None:
        self._models = models
        self.builder = builder
        self.signals = NamedSignals(builder)
        self.clock_pins: list[ClockPin] = []
        self.open_starts: dict[str, Span] = {}

    def add(self, model: BlifModel, prefix: str) -> None:
        builder, signals = self.builder, self.signals
        builder.instance = prefix[:-1]
        for cover in model.covers:
            builder.span = cover.span
            operands = [signals[prefix + name] for name in cover.inputs]
            signals[prefix + cover.output] = _cover_logic(builder, cover, operands)
        for latch in model.latches:
            builder.span, name = latch.span, prefix + latch.output
            (signals[name],) = builder.register(name, 1, latch.start or 0)
            if latch.start is None:
                self.open_starts[name] = latch.span
            builder.set_next(name, [signals[prefix + latch.input]])
            if latch.clock is not None:
                pin = ClockPin(name, signals[prefix + latch.clock], latch.rising, latch.span)
                self.clock_pins.append(pin)
        for index, part in enumerate(model.subcircuits):
            # `#` starts a comment, so no name in a file can clash with these.
            self._add_subcircuit(part, prefix, f"{prefix}{part.model}#{index}.")

    def _add_subcircuit(self, part: Subcircuit, outer: str, inner: str) -> None:
        model, signals = self._models[part.model], self.signals
        inputs = {name for name, _ in (*model.inputs, *model.clocks)}
        outputs = {name for name, _ in model.outputs}
        self.builder.span = part.span
        for pin, signal in part.connections:
            if pin in inputs:
                signals[inner + pin] = signals[outer + signal]
            elif pin in outputs:
                signals[outer + signal] = signals[inner + pin]
            else:
                raise LifeCircuitError(
                    f"the model `{model.name}` has no pin `{pin}`",
                    [part.span, model.span],
                    "use the names of its .inputs and .outputs",
                )
        self.add(model, inner)


def _cover_logic(builder: Builder, cover: Cover, operands: list[NodeId]) -> NodeId:
    def literal(mark: str, operand: NodeId) -> NodeId:
        return operand if mark == "1" else builder.not_(operand)

    if sorted(cover.cubes) == ["01", "10"]:
        node = builder.xor(*operands)
    elif sorted(cover.cubes) == ["00", "11"]:
        node = builder.not_(builder.xor(*operands))
    elif multiplexer := _MULTIPLEXERS.get(frozenset(cover.cubes)):
        node = builder.mux(*(operands[index] for index in multiplexer))
    else:
        products = [
            builder.reduce(
                Op.AND,
                [literal(*pair) for pair in zip(cube, operands, strict=True) if pair[0] != "-"],
            )
            for cube in cover.cubes
        ]
        node = builder.reduce(Op.OR, products)
    return literal(cover.value, node)
