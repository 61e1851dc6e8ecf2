"""The number in a cell of a table, as people type it and as programs write it."""

from __future__ import annotations

import re

_TRUTHS = {"true": 1, "false": 0}
_LONGEST_NUMBER = 4200  # a binary one for the widest port fits
_LOGISIM_DIGITS = {"0x": 4, "0o": 3, "0b": 1}  # the bits that each digit stands for


def unwrap(cell: str) -> str:
    """Drop padding and the marks that make a spreadsheet keep a cell as text."""
    if cell.isalnum():
        return cell
    cell = re.sub("[\ufeff\u200b\x1a]", "", cell).strip()
    if kept := re.fullmatch(r"""="(.*)"|'(.*?)'?""", cell):
        return (kept[1] or kept[2] or "").strip()
    return cell


def readings(cell: str) -> list[int]:
    """Every whole number that the cell may stand for."""
    text = cell.casefold()
    if len(text) >= _LONGEST_NUMBER:
        return []
    if text.startswith(("-", "\u2212")):
        return [-number for number in _magnitudes(text[1:])] if text[1:2].isdigit() else []
    return _magnitudes(text.removeprefix("+"))


def logisim_bits(cell: str, width: int) -> tuple[int, int] | None:
    """A value and the mask of its `x` digits, unless it is decimal.

    Logisim takes a number for binary if it has exactly one digit for each bit.
    """
    text = cell.casefold().replace("_", "")
    if len(text) == width and set(text) <= set("01x") and not re.match("0x.", text):
        text = f"0b{text}"
    size, digits = _LOGISIM_DIGITS.get(text[:2], 0), text[2:]
    if not (size and digits and set(digits) <= set("0123456789abcdef"[: 1 << size] + "x")):
        return None
    unknown = "".join(("1" if digit == "x" else "0") * size for digit in digits)
    return int(digits.replace("x", "0"), 1 << size), int(unknown, 2) & (1 << width) - 1


def _magnitudes(text: str) -> list[int]:
    if text in _TRUTHS:
        return [_TRUTHS[text]]
    if re.fullmatch(r"0x[\da-f]+(_[\da-f]+)*|0b[01]+(_[01]+)*", text, re.ASCII):
        return [int(text, 0)]
    if re.fullmatch(r"0[01]+", text):
        return [int(text), int(text, 2)]
    if power := re.fullmatch(r"(\d)(?:[.,](\d+)e\+?|e\+)(\d\d?)", text):
        # A spreadsheet that prints fewer digits than the number has may have rounded it.
        digits, places = power[1] + (power[2] or ""), int(power[3]) + 1
        exact = len(digits) >= places and not digits[places:].strip("0")
        return [int(digits[:places])] if exact else []
    found = []
    if whole := re.fullmatch(r"(\d+)([.,]0*)?", text, re.ASCII):
        found.append(int(whole[1]))
    if grouped := re.fullmatch(
        r"[1-9]\d{0,2}([,.'\s\u2019_])\d{3}(?:\1\d{3})*(?!\1)([.,]0+)?", text
    ):
        found.append(int(re.sub(r"\D", "", text.removesuffix(grouped[2] or ""))))
    return found
