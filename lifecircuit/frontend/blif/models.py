"""BLIF text as a list of models, not yet connected."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.clock import latch_error
from lifecircuit.netlist.named import Declared

# Timing, and the annotations of Yosys and VPR: none of them changes the logic.
_IGNORED = frozenset(
    """.area .delay .wire_load_slope .wire .input_arrival .default_input_arrival .output_required
    .default_output_required .input_drive .default_input_drive .output_load .default_output_load
    .max_input_load .default_max_input_load .and_gate_delay .cycle .clock_event .latch_order
    .attr .attrib .param .cname .no_merge""".split()  # noqa: SIM905
)
_REFUSED = {
    ".gate": "it needs a cell library: unmap the design first, as with ABC's `unmap`",
    ".mlatch": "it needs a cell library: write the flip-flop as `.latch`",
    ".start_kiss": "encode the state machine as `.latch` and `.names` first",
    ".blackbox": "replace the black box with its logic",
}
_START_VALUES = {
    "0": 0,
    "1": 1,
    "2": None,
    "3": None,
}  # the last two are "don't care" and "unknown"


@dataclass(slots=True)
class Cover:
    """`output` is `value` where any cube matches the inputs, and the opposite elsewhere."""

    inputs: list[str]
    output: str
    span: Span
    cubes: list[str] = field(default_factory=list)
    value: str = "1"


@dataclass(frozen=True, slots=True)
class Latch:
    input: str
    output: str
    clock: str | None
    rising: bool
    start: int | None
    span: Span


@dataclass(frozen=True, slots=True)
class Subcircuit:
    model: str
    connections: list[tuple[str, str]]  # the model's pin, and the signal on it
    span: Span


@dataclass(slots=True)
class BlifModel:
    name: str
    span: Span
    inputs: list[Declared] = field(default_factory=list)
    outputs: list[Declared] = field(default_factory=list)
    clocks: list[Declared] = field(default_factory=list)
    covers: list[Cover] = field(default_factory=list)
    latches: list[Latch] = field(default_factory=list)
    subcircuits: list[Subcircuit] = field(default_factory=list)
    refusal: LifeCircuitError | None = None  # raised only if the model is used


def parse_models(text: str, name: str) -> tuple[list[BlifModel], list[Declared]]:
    """The models of a file, and the files that its `.search` lines name."""
    models: list[BlifModel] = []
    searched: list[Declared] = []
    model: BlifModel | None = None
    cover: Cover | None = None
    skipping, skipped = False, set[str]()
    for words, span in _statements(text, name):
        keyword, *operands = words
        if skipping and keyword not in (".end", ".model"):
            continue
        if keyword[0] != ".":
            _add_cube(cover, words, span)
            continue
        cover, skipping = None, False
        if keyword == ".search":
            searched.append((" ".join(operands), span))
        elif keyword == ".end":
            model = None
        elif keyword == ".model" or not models:
            named = keyword == ".model" and operands
            model = BlifModel(" ".join(operands) if named else PurePath(name).stem, span)
            models.append(model)
        if (keyword in _IGNORED or keyword == ".exdc") and keyword not in skipped:
            skipped.add(keyword)
            warn(f"every `{keyword}` is skipped", span, "it does not change the logic")
        if keyword in (".search", ".end", ".model") or keyword in _IGNORED:
            continue
        if model is None:
            raise LifeCircuitError(
                f"`{keyword}` follows `.end`", span, "start the next model with `.model NAME`"
            )
        if keyword in _REFUSED:
            model.refusal = LifeCircuitError(f"cannot read `{keyword}`", span, _REFUSED[keyword])
        # The network after `.exdc` lists don't-cares, which we are free not to use.
        skipping = keyword == ".exdc" or keyword in _REFUSED
        if not skipping:
            cover = _add_statement(model, keyword, operands, span)
    return models, searched


def _statements(text: str, name: str) -> Iterator[tuple[list[str], Span]]:
    words: list[str] = []
    span = Span(name)
    for number, line in enumerate((*text.split("\n"), ""), 1):
        code = line.partition("#")[0].rstrip()
        if not words:
            span = Span(name, number, 0, line)
        words += code.removesuffix("\\").split()
        if words and not code.endswith("\\"):
            yield words, span
            words = []


def _add_statement(model: BlifModel, keyword: str, operands: list[str], span: Span) -> Cover | None:
    """Return the cover that the coming rows belong to, if any."""
    if keyword == ".names" and operands:
        model.covers.append(Cover(operands[:-1], operands[-1], span))
        return model.covers[-1]
    ports = {".inputs": model.inputs, ".outputs": model.outputs, ".clock": model.clocks}
    if keyword in ports:
        ports[keyword] += [(name, span) for name in operands]
    elif keyword in (".conn", ".barbuf") and len(operands) == 2:
        model.covers.append(Cover(operands[:1], operands[1], span, ["1"]))
    elif keyword == ".latch":
        model.latches.append(_latch(operands, span))
    elif keyword == ".subckt" and operands:
        pairs = [operand.partition("=")[::2] for operand in operands[1:]]
        if not all(pin and signal for pin, signal in pairs):
            raise LifeCircuitError(
                "a connection is not like `pin=signal`", span, "leave no spaces around `=`"
            )
        model.subcircuits.append(Subcircuit(operands[0], pairs, span))
    else:
        raise LifeCircuitError(
            f"unknown or incomplete directive `{keyword}`",
            span,
            "a model is made of .inputs, .outputs, `.names IN... OUT`, .latch and `.subckt MODEL`",
        )
    return None


def _add_cube(cover: Cover | None, words: list[str], span: Span) -> None:
    if cover is None:
        raise LifeCircuitError(
            "expected a directive", span, "the rows of a table come right after its `.names`"
        )
    cube, value = "".join(words[:-1]), words[-1]
    if len(cube) != len(cover.inputs) or cube.strip("01-") or value not in ("0", "1"):
        raise LifeCircuitError(
            f"this row does not suit the table of `{cover.output}`",
            span,
            f"write 0, 1 or - for each of its {len(cover.inputs)} inputs, a space, and 0 or 1",
        )
    if cover.cubes and value != cover.value:
        raise LifeCircuitError(
            f"the table of `{cover.output}` has rows for both 0 and 1",
            span,
            "list only the rows where it is 1, or only those where it is 0",
        )
    cover.cubes.append(cube)
    cover.value = value


def _latch(operands: list[str], span: Span) -> Latch:
    start = operands[-1] if len(operands) in (3, 5) else "3"
    kind, clock = operands[2:4] if len(operands) > 3 else ("re", "NIL")
    if kind in ("ah", "al", "as"):
        raise latch_error(operands[1], span)
    if not 2 <= len(operands) <= 5 or kind not in ("re", "fe") or start not in _START_VALUES:
        raise LifeCircuitError(
            "cannot read this latch", span, "write `.latch INPUT OUTPUT [re|fe CLOCK] [0|1|2|3]`"
        )
    control = None if clock == "NIL" else clock
    return Latch(operands[0], operands[1], control, kind == "re", _START_VALUES[start], span)
