"""The rules that every netlist obeys."""

from __future__ import annotations

from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.gates import GATE_ARITY
from lifecircuit.netlist.nodes import BYTE, CORNERS, Bus, Display, Memory, Netlist, Op

SCREEN_WIDTHS, MAX_COLUMNS, MAX_ROWS = range(8, 65), 128, 64
MAX_PACE = 10_000
SEGMENTS = 7


def validate(netlist: Netlist) -> None:
    """Raise ValueError, saying which rule is broken."""
    for index, node in enumerate(netlist.nodes):
        _require(all(0 <= i < index for i in node.inputs), f"node {index} reads a later node")
        arity = len(node.inputs) if node.op is Op.READ else GATE_ARITY.get(node.op, 0)
        _require(len(node.inputs) == arity, f"node {index} has the wrong number of inputs")
    for ports in (netlist.inputs, netlist.outputs, netlist.signals):
        for name, bus in ports.items():
            _check_bus(netlist, name, bus)
    for r in netlist.registers:
        _check_bus(netlist, r.name, r.next)
        _require(len(r.next) == len(r.state), f"`{r.name}` has two widths")
        _require(r.start >> len(r.state) == 0, f"the start value of `{r.name}` does not fit")
    owners = {
        Op.INPUT: list(netlist.inputs.values()),
        Op.STATE: [register.state for register in netlist.registers],
        Op.READ: [port.data for memory in netlist.memories for port in memory.reads],
    }
    for op, buses in owners.items():
        nodes = [index for index, node in enumerate(netlist.nodes) if node.op is op]
        owned = sorted(node for bus in buses for node in bus)
        _require(owned == nodes, f"the {op.value} nodes do not match their owners")
    for group in (netlist.registers, netlist.memories):
        _require(len({item.name for item in group}) == len(group), "a name is used twice")
    for memory in netlist.memories:
        _check_memory(netlist, memory)
        fault = memory.screen and screen_fault(len(memory.start), memory.width, memory.screen)
        is_unwritten = memory.screen and not memory.writes
        _require(not (fault or is_unwritten), f"`{memory.name}` cannot be a screen")
    for display in netlist.displays:
        _check_display(netlist, display)
    for name, form in netlist.formats.items():
        _require(0 <= form.element <= MAX_WIDTH, f"`{name}` has impossible elements")
    for key in netlist.keys:
        fits = key.input in netlist.inputs and key.value >> len(netlist.inputs[key.input]) == 0
        _require(fits, f"the key `{key.key}` does not fit an input")
    _require(0 <= netlist.pace <= MAX_PACE, "the pace is impossible")
    _check_console(netlist)


def screen_fault(words: int, width: int, columns: int) -> str:
    """What to change so that a memory can be a screen, if anything."""
    if width not in SCREEN_WIDTHS:
        return f"give its words from {SCREEN_WIDTHS[0]} to {SCREEN_WIDTHS[-1]} bits"
    if columns < 1 or columns % width:
        return f"a row is made of whole words, so give it a multiple of {width} columns"
    if words * width % columns:
        return f"every row must be full, so give it a multiple of {columns // width} words"
    if columns > MAX_COLUMNS or words * width > columns * MAX_ROWS:
        return f"a screen has at most {MAX_COLUMNS} columns and {MAX_ROWS} rows"
    return ""


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _check_bus(netlist: Netlist, name: str, bus: Bus) -> None:
    _require(1 <= len(bus) <= MAX_WIDTH, f"`{name}` has an impossible width")
    _require(all(0 <= node < len(netlist.nodes) for node in bus), f"`{name}` names no node")


def _check_memory(netlist: Netlist, memory: Memory) -> None:
    name = memory.name
    _require(1 <= memory.width <= MAX_WIDTH and bool(memory.start), f"`{name}` has no size")
    _require(all(w >> memory.width == 0 for w in memory.start), f"a word of `{name}` does not fit")
    for read in memory.reads:
        _require(len(read.data) == memory.width, f"`{name}` has two widths")
        addressed = all(netlist.nodes[node].inputs == read.address for node in read.data)
        _require(addressed, f"a read port of `{name}` has two addresses")
    for write in memory.writes:
        _require(len(write.data) == memory.width, f"`{name}` has two widths")
        for bus in ((write.enable,), write.address or (write.enable,), write.data):
            _check_bus(netlist, name, bus)


def _check_console(netlist: Netlist) -> None:
    inputs, outputs, needs = netlist.inputs, netlist.outputs, []
    if printer := netlist.printer:
        needs += [(outputs, printer.byte, BYTE), (outputs, printer.strobe, 1)]
    if keys := netlist.keyboard:
        needs += [(inputs, keys.byte, BYTE), (inputs, keys.valid, 1), (outputs, keys.ready, 1)]
    for ports, name, width in needs:
        _require(len(ports.get(name, ())) == width, f"`{name}` does not fit the console")


def _check_display(netlist: Netlist, display: Display) -> None:
    width = len(netlist.outputs.get(display.output, ()))
    unit = {"segments": SEGMENTS, "pixels": display.columns}.get(display.kind, 0)
    _require(0 < unit <= width and width % unit == 0, f"`{display.output}` cannot be displayed")
    _require(display.corner in CORNERS, f"`{display.output}` starts in no corner")
    _require(display.spells in ("", *netlist.outputs), f"`{display.output}` shows no output")
