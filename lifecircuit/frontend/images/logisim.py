"""Logisim-evolution's images of the kind `v3.0 hex`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lifecircuit.frontend.images.image import Image, Order, Run
from lifecircuit.frontend.images.words import read_word

HEADER = re.compile(r"\s*v3\.0 +(.*)")
_TAGS = {"hex", "words", "bytes", "plain", "addressed", "big-endian", "little-endian"}


def logisim_words(image: Image, header: re.Match[str]) -> Iterator[Run]:
    """Words or a stream of bits, with or without addresses."""
    tags = set(header[1].partition("#")[0].lower().split())
    if tags - _TAGS or "hex" not in tags or len(tags & {"words", "bytes"}) != 1:
        raise image.error(
            "this kind of Logisim image is not read",
            "save it as `v3.0 hex words addressed`",
            header.start(1),
        )
    lines = [
        (header.end() + line.start(), line[1])
        for line in re.finditer(r"^[ \t]*([^#\s][^#\n]*)", image.text[header.end() :], re.MULTILINE)
    ]
    addressed = "addressed" in tags or ("plain" not in tags and any(":" in t for _, t in lines))
    if not addressed:
        image.refuse_load_address()
    # Its addresses count from the first word that is filled, or from the load address.
    address, base = 0, image.load or 0
    pieces: list[tuple[int, int, list[str]]] = []
    for offset, line in lines:
        if addressed:
            label, line, *_ = (*re.split(r":\s*|\s+", line.strip(), maxsplit=1), "")
            address = _bare_word(image, label, offset) - base
            if address < 0:
                raise image.error("this lies before the load address", "check them both", offset)
            line, _, remark = line.partition("  ")  # where xxd puts its column of characters
            if "words" in tags and re.fullmatch(r"[0-9a-fA-F\s]+", remark):
                raise image.error(
                    "Logisim ignores the words after two spaces", "leave one space", offset
                )
        if "bytes" in tags:
            digits = "".join(group.lower().removeprefix("0x") for group in line.split())
            if addressed or not pieces:
                pieces.append((address, offset, [digits]))
            else:
                pieces[-1][2].append(digits)
            continue
        for word in line.split():
            yield address, 1, _bare_word(image, word, offset), offset
            address += 1
    if pieces:
        yield from _bit_stream(image, pieces, "little" if "little-endian" in tags else "big")


def _bare_word(image: Image, text: str, offset: int) -> int:
    prefix, value = read_word(image, text, offset)
    if prefix:
        raise image.error(f"`{text[:40]}` is not a hex word", "write each word out", offset)
    return value


def _bit_stream(
    image: Image, pieces: list[tuple[int, int, list[str]]], order: Order
) -> Iterator[Run]:
    """Cut Logisim's bytes into words with no padding between them."""
    width, flat, reached = image.needed_width(), bytearray(), 0
    for address, offset, groups in sorted(pieces):
        digits = "".join(groups)
        if not re.fullmatch("[0-9a-f]*", digits):
            raise image.error("these are not hex bytes", "write bytes such as `3f a0`", offset)
        if address < reached:
            raise image.error(
                f"the byte at {address:#x} is given twice", "check the addresses", offset
            )
        data = bytes.fromhex(digits + "0" * (len(digits) % 2))
        reached = address + len(data)
        image.check_end(max(8 * reached - 8, 0) // width, offset)
        flat += bytes(address - len(flat)) + data
    step = 1 if order == "big" else -1
    bits = "".join(f"{byte:08b}"[::step] for byte in flat)
    for word, start in enumerate(range(0, len(bits), width)):
        value = int(bits[start : start + width].ljust(width, "0")[::step], 2)
        if value or start < len(bits) - 7:  # zeros that only fill the last byte are no word
            yield word, 1, value, None
