"""How the bits of a named signal read as a value: signed, by an enum's names, or as an array."""

from __future__ import annotations

import operator
from dataclasses import dataclass

from lifecircuit.diagnostics import LifeCircuitError

_LONGEST_SHOWN = 256  # bits


@dataclass(frozen=True, slots=True)
class Format:
    """In an array, `signed` and `names` describe each element; in a memory, each word."""

    signed: bool = False  # two's complement
    names: tuple[tuple[str, int], ...] = ()  # the members of an enum, and their codes
    element: int = 0  # the bits in each element of an array; 0 if it is not one

    def number(self, bits: int, width: int) -> int:
        """The value that `bits` stand for. A whole array is one unsigned number."""
        negative = self.signed and not self.element and bits >> width - 1
        return bits - (1 << width) if negative else bits

    def text(self, bits: int, width: int) -> str:
        """Such as `5`, `-3`, `GREEN` or `[1, 2]`."""
        if size := self.element:
            one = Format(self.signed, self.names)
            items = (one.text(bits >> low & (1 << size) - 1, size) for low in range(0, width, size))
            return f"[{', '.join(items)}]"
        named = (name for name, code in self.names if code == bits)
        return next(named, None) or str(self.number(bits, width))

    def bits(self, value: int | str, width: int, what: str) -> int:
        """The bits for a number or a member's name. A negative number is two's complement."""
        if isinstance(value, str):
            codes = {} if self.element else dict(self.names)
            if value not in codes:
                raise LifeCircuitError(
                    f"`{value[:60]}` is not a value of the {what}",
                    hint=f"choose from {', '.join(codes)}" if codes else "give a whole number",
                )
            return codes[value]
        number, lowest = int(operator.index(value)), -(1 << width - 1)
        if not lowest <= number < 1 << width:
            shown = number if number.bit_length() <= _LONGEST_SHOWN else "the value"
            least = lowest if number < 0 or self.signed else 0
            raise LifeCircuitError(
                f"{shown} does not fit the {width}-bit {what}",
                hint=f"give a value from {least} to {(1 << width - self.signed) - 1}",
            )
        return number & (1 << width) - 1


PLAIN = Format()
