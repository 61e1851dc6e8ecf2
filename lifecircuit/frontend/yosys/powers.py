"""Verilog's `**`, which Yosys cannot turn into gates, by squaring and multiplying."""

from __future__ import annotations

from lifecircuit.frontend.yosys.draft import Draft
from lifecircuit.frontend.yosys.modules import Bits, Cell, number


def lower_powers(draft: Draft) -> None:
    powers = [cell for cell in draft.cells if cell.type == "$pow"]
    for cell in powers:
        draft.span = cell.span
        draft.assign(cell.pins.get("Y", ()), _power(draft, cell))
    draft.remove(powers)
    draft.survey()


def _power(draft: Draft, cell: Cell) -> Bits:
    width = len(cell.pins.get("Y", ()))
    one: Bits = ("1", *["0"] * (width - 1))

    def binary(kind: str, a: Bits, b: Bits, size: int) -> Bits:
        result = draft.nets(size)
        sizes = {"A_WIDTH": len(a), "B_WIDTH": len(b), "Y_WIDTH": size}
        draft.add(kind, {"A_SIGNED": 0, "B_SIGNED": 0, **sizes}, A=a, B=b, Y=result)
        return result

    def choose(select: Bits, low: Bits, high: Bits) -> Bits:
        result = draft.nets(width)
        draft.add("$mux", {"WIDTH": width}, A=low, B=high, S=select, Y=result)
        return result

    exponent = [draft.origin(bit) for bit in cell.pins.get("B", ())] or ["0"]
    sign = exponent[-1] if number(cell.parameters.get("B_SIGNED")) else "0"
    result, square = one, cell.extended("A", width)
    for index, bit in enumerate(exponent):
        if index and set(exponent[index:]) != {"0"}:
            square = binary("$mul", square, square, width)
        if bit != "0":
            product = square if result is one else binary("$mul", result, square, width)
            result = choose((bit,), result, product)
    if sign == "0":
        return result
    # To a negative power, 1 and -1 give what the bits above gave, and every other base gives 0.
    base = cell.pins.get("A", ())
    unit = binary("$eq", base, one, 1)
    if number(cell.parameters.get("A_SIGNED")):
        unit = binary("$or", unit, binary("$eq", base, ("1",) * len(base), 1), 1)
    return choose((sign,), result, choose(unit, ("0",) * width, result))
