"""A chip and its parts, flattened into one netlist."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.nand2tetris.builtins import BUILTINS, CPU_REGISTERS, KEYBOARD
from lifecircuit.frontend.nand2tetris.chips import CONSTANTS, Chip, ChipPart, SubBus
from lifecircuit.frontend.nand2tetris.library import gather_chips
from lifecircuit.frontend.nand2tetris.memories import ROM, WORD, memory_contents
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, Netlist, NodeId

_Pins = dict[str, Bus]


def read_chip(
    texts: Mapping[str, str],
    top: str | None,
    include: Sequence[Path],
    fold: bool,
    watched: Collection[str] = (),
    defines: Mapping[str, int | str] | None = None,
) -> Netlist:
    """Internal pins of the top chip that are in `watched` become outputs too."""
    chip, chips = gather_chips(texts, top, include)
    built_in = {part.builtin for part in chips.values() if part.builtin}
    folders, file = [Path(chip.span.file).parent, *include], Span(chip.span.file)
    contents = memory_contents(defines or {}, built_in, folders, file)
    if ROM in contents and ROM not in (defines or {}):
        warn(f"`{ROM}` holds no program", file, f"give one with -D {ROM}=Program.hack")
    builder = Builder(chip.name, fold=fold)
    builder.span = chip.span
    inputs = {name: builder.input(name, width) for name, width in chip.inputs.items()}
    key = builder.input(KEYBOARD, WORD) if KEYBOARD in built_in else ()
    flattener = _Flattener(chips, builder, contents, key)
    pins = flattener.add(chip, inputs, "")
    builder.span, builder.instance = chip.span, ""
    inner = {name: bus for name, bus in pins.items() if name not in inputs}
    # The Computer has no outputs, so it shows its registers, or else its internal pins.
    shown = chip.outputs or flattener.registers or inner
    if not shown:
        raise LifeCircuitError(f"`{chip.name}` has no outputs", chip.span, "add `OUT out;`")
    for name, bus in (inner if chip.outputs else flattener.registers | inner).items():
        if name in shown or name in watched:
            builder.output(name, bus)
        else:
            builder.signal(name, bus)
    return builder.finish()


class _Flattener:
    def __init__(
        self,
        chips: Mapping[str, Chip],
        builder: Builder,
        contents: Mapping[str, list[int]],
        key: Bus,
    ) -> None:
        self._chips, self._builder, self._contents, self._key = chips, builder, contents, key
        self.registers: _Pins = {}  # the first of each of the CPU's built-in registers

    def add(self, chip: Chip, inputs: _Pins, prefix: str) -> _Pins:
        """Build one instance, and return its pins. `prefix` is its path, as in `RAM8.Bit_3.`."""
        if chip.builtin:
            return self._add_builtin(chip.builtin, inputs, prefix[:-1] or chip.name)
        pins = inputs | self._wires(chip, prefix)
        totals, counts = Counter(part.chip for part in chip.parts), Counter[str]()
        for part in chip.parts:
            label = f"{part.chip}#{counts[part.chip]}" if totals[part.chip] > 1 else part.chip
            counts[part.chip] += 1
            self._add_part(part, pins, f"{prefix}{label}.")
        for name in chip.outputs:  # as in the course's simulator, what nothing drives is 0
            loose = [node for node in pins[name] if self._builder.wires[node].source is None]
            for node in loose:
                self._builder.drive(node, ZERO)
            if len(loose) == len(pins[name]):
                warn(f"nothing drives the output `{name}`, so it is 0", chip.span)
        return pins

    def _add_builtin(self, kind: str, inputs: _Pins, name: str) -> _Pins:
        builtin = BUILTINS[kind]
        buses = [self._key] if kind == KEYBOARD else [inputs[pin] for pin in builtin.inputs]
        words = {"start": self._contents[kind]} if kind in self._contents else {}
        outputs = builtin.logic(self._builder, name, *buses, **words)
        if kind in CPU_REGISTERS:
            self.registers.setdefault(kind, outputs[0])
        return dict(zip(builtin.outputs, outputs, strict=True))

    def _wires(self, chip: Chip, prefix: str) -> _Pins:
        """Outputs, and the internal pins, which take their widths from what drives them."""
        widths = dict(chip.outputs)
        for part in chip.parts:
            inner = self._chips[part.chip]
            for pin, signal in part.connections:
                if pin.name not in inner.inputs and pin.name not in inner.outputs:
                    raise LifeCircuitError(
                        f"`{inner.name}` has no pin `{pin.name}`",
                        pin.span,
                        f"its pins are {', '.join([*inner.inputs, *inner.outputs])}",
                    )
                if pin.name in inner.outputs and signal.name not in (*CONSTANTS, *chip.outputs):
                    _check_drivable(chip, signal)
                    widths.setdefault(signal.name, len(_bits(pin, inner.outputs[pin.name])))
        return {
            name: tuple(
                self._builder.wire(prefix + name + (f"[{bit}]" if width > 1 else ""))
                for bit in range(width)
            )
            for name, width in widths.items()
        }

    def _add_part(self, part: ChipPart, pins: _Pins, prefix: str) -> None:
        inner, builder = self._chips[part.chip], self._builder
        inputs = {name: [ZERO] * width for name, width in inner.inputs.items()}
        for pin, signal in part.connections:
            if pin.name in inputs:
                _feed(inputs[pin.name], pin, signal, pins)
        builder.span, builder.instance = part.span, prefix[:-1]
        results = self.add(inner, {name: tuple(bus) for name, bus in inputs.items()}, prefix)
        for pin, signal in part.connections:
            # Students write `carry=false` to throw an output away.
            if pin.name in inner.outputs and signal.name not in CONSTANTS:
                builder.span = signal.span
                bits = _bits(pin, inner.outputs[pin.name])
                for bit, wire in zip(bits, _matching(signal, pins, pin, len(bits)), strict=True):
                    builder.drive(wire, results[pin.name][bit])


def _check_drivable(chip: Chip, signal: SubBus) -> None:
    if signal.name in chip.inputs:
        raise LifeCircuitError(
            f"a part's output cannot drive the input `{signal.name}`",
            signal.span,
            "give the result a new name",
        )
    if signal.bits is not None:
        raise LifeCircuitError(
            f"an output cannot drive only some bits of the internal pin `{signal.name}`",
            signal.span,
            "give each piece its own name, and join them where they are read: in[0]=a, in[1]=b",
        )


def _feed(bus: list[NodeId], pin: SubBus, signal: SubBus, pins: _Pins) -> None:
    """`false` gives way, so `b=false, b[0]=true` is the number 1."""
    bits = _bits(pin, len(bus))
    if signal.name in CONSTANTS:
        nodes = (ONE if signal.name == "true" else ZERO,) * len(bits)
    else:
        nodes = _matching(signal, pins, pin, len(bits))
    for bit, node in zip(bits, nodes, strict=True):
        if node != ZERO:
            if bus[bit] not in (ZERO, node):
                raise LifeCircuitError(
                    f"bit {bit} of `{pin.name}` is connected twice", pin.span, "keep one connection"
                )
            bus[bit] = node


def _matching(signal: SubBus, pins: _Pins, pin: SubBus, width: int) -> Bus:
    """The bits of `signal`, which must be as many as those of the part's pin."""
    if signal.name not in pins:
        raise LifeCircuitError(
            f"`{signal.name}` is read, but nothing drives it",
            signal.span,
            "the pattern's clock has no level to read: use DFF"
            if signal.name == "clk"
            else "check its spelling, or connect a part's output to it",
        )
    bus = pins[signal.name]
    bits = _bits(signal, len(bus))
    if len(bits) != width:
        raise LifeCircuitError(
            f"the widths differ: `{pin.name}` has {width} here, and `{signal.name}` {len(bits)}",
            signal.span,
            "take a sub-bus of the wider one, such as [0] or [0..7]",
        )
    return bus[bits.start : bits.stop]


def _bits(bus: SubBus, width: int) -> range:
    if bus.bits is None:
        return range(width)
    if bus.bits.stop > width:
        raise LifeCircuitError(
            f"`{bus.name}` has no bit {bus.bits[-1]}", bus.span, f"its bits are 0..{width - 1}"
        )
    return bus.bits
