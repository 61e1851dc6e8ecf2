"""Logic for seven-segment digits. Segment a is the lowest bit, and the lowest digit is first."""

from __future__ import annotations

from lifecircuit.frontend.hdl.values import BusValue, bounds, is_signed
from lifecircuit.netlist.arithmetic import negated_if
from lifecircuit.netlist.gates import ZERO, Gates, extend
from lifecircuit.netlist.nodes import Bus
from lifecircuit.netlist.tables import look_up
from lifecircuit.netlist.validate import SEGMENTS

HEX = bytes.fromhex("3f 06 5b 4f 66 6d 7d 07 7f 6f 77 7c 39 5e 79 71")
_DECIMAL = HEX[:8] + HEX[8:10] * 4  # codes past 9 never occur; these make the least logic


def hex_digits(gates: Gates, bits: Bus, shapes: bytes = HEX) -> Bus:
    nibbles = (extend(bits[low:], 4) for low in range(0, len(bits), 4))
    return tuple(bit for nibble in nibbles for bit in look_up(gates, nibble, shapes, SEGMENTS))


def decimal_digits(gates: Gates, value: BusValue) -> Bus:
    """As many digits as the largest value has. A signed value has one more, for its minus."""
    sign = value.bits[-1] if is_signed(value) else ZERO
    count = len(str(max(map(abs, bounds(value)))))
    with gates.folding():
        code = (ZERO,) * 4 * count
        for bit in reversed(negated_if(gates, sign, value.bits)):
            adjusted = (b for low in range(0, len(code), 4) for b in _adjust(gates, code[low:]))
            code = (bit, *adjusted)[:-1]
        digits = hex_digits(gates, code, _DECIMAL)
    return (*digits, *[ZERO] * (SEGMENTS - 1), sign) if is_signed(value) else digits


def _adjust(gates: Gates, digit: Bus) -> Bus:
    """Add 3 to a digit from 5 to 9, so that doubling it carries at ten ("double dabble")."""
    one, two, four, eight = digit[:4]
    low = gates.or_(one, two)
    large = gates.or_(eight, gates.and_(four, low))
    six = gates.and_(four, gates.not_(one))
    return (
        gates.xor(one, large),
        gates.or_(gates.and_(eight, gates.not_(one)), gates.and_(two, gates.not_(six))),
        gates.or_(gates.and_(eight, one), gates.and_(four, gates.not_(low))),
        large,
    )
