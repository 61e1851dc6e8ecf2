"""Yosys's `$mem_v2` cell, once its ports are one word wide and its reads asynchronous."""

from __future__ import annotations

from collections.abc import Callable

from lifecircuit.frontend.clock import ClockPin, latch_error
from lifecircuit.frontend.yosys.checks import check_memory_size
from lifecircuit.frontend.yosys.modules import Bits, Cell, number
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, Op

_OFFSET_BITS = 32


def add_memory(
    builder: Builder, cell: Cell, read: Callable[[Bits], Bus], drive: Callable[[Bits, Bus], None]
) -> list[ClockPin]:
    """Columns with write enables of their own, such as byte lanes, make a masked write."""
    values = {key: number(value) for key, value in cell.parameters.items()}
    name = cell.memory
    width, size = values["WIDTH"], values["SIZE"]
    check_memory_size(name, width * size, cell.span)

    def per_port(side: str, pin: str, bits: int) -> list[Bits]:
        ports = values[f"{side}_PORTS"]
        whole = cell.pin(f"{side}_{pin}", ports * bits)
        return [whole[port * bits : (port + 1) * bits] for port in range(ports)]

    def addresses(side: str) -> list[Bus]:
        buses = map(read, per_port(side, "ADDR", values["ABITS"]))
        return [_word_index(builder, bus, values["OFFSET"]) for bus in buses]

    enables = per_port("WR", "EN", width)
    reads = list(zip(addresses("RD"), per_port("RD", "DATA", width), strict=True))
    writes = list(zip(addresses("WR"), per_port("WR", "DATA", width), strict=True))
    start = f"{values['INIT']:0{width * size}b}"
    ends = range(len(start), len(start) - width * size, -width)
    builder.memory(name, width, [int(start[end - width : end], 2) for end in ends])
    for address, data in reads:
        drive(data, builder.read(name, address))
    for mask, (address, data) in zip(map(read, enables), writes, strict=True):
        lanes = list(dict.fromkeys(mask))
        with builder.folding():
            enable = builder.reduce(Op.OR, lanes)
        if enable != ZERO:
            builder.write(name, enable, address, read(data), mask if lanes[1:] else None)

    if values["WR_CLK_ENABLE"] != (1 << len(writes)) - 1:
        raise latch_error(name, cell.span)
    return [
        ClockPin(name, read(clock)[0], bool(values["WR_CLK_POLARITY"] >> port & 1), cell.span)
        for port, clock in enumerate(per_port("WR", "CLK", 1))
    ]


def _word_index(builder: Builder, address: Bus, offset: int) -> Bus:
    """`address - offset` for `reg m[4:7]`, wrapping so that lower addresses lie past the end."""
    addend = (1 << _OFFSET_BITS) - offset
    index, carry = [], ZERO
    with builder.folding():
        for position, bit in enumerate(address):
            other = ONE if addend >> min(position, _OFFSET_BITS - 1) & 1 else ZERO
            index.append(builder.xor(builder.xor(bit, other), carry))
            carry = builder.or_(bit, carry) if other == ONE else builder.and_(bit, carry)
    while len(index) > 1 and index[-1] == ZERO:
        index.pop()
    return tuple(index)
