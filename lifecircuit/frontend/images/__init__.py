"""Memory images: the one reader for every file that gives the contents of a memory."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lifecircuit.files import decode_text, read_bytes
from lifecircuit.frontend.images import logisim, programs, words
from lifecircuit.frontend.images.image import Image, Run

MAX_IMAGE_BYTES = 16 << 20
_PROGRAM_SOURCES = ".c", ".s", ".asm"
_LOAD_ADDRESS = re.compile(r"(.+)@(?:0[xX]([0-9a-fA-F_]{1,20})|([0-9]{1,20}))", re.DOTALL)


def split_load_address(name: str) -> tuple[str, int | None]:
    """`rom.elf@0xFC00` names a file, and the address in it that is the memory's first word."""
    if not (found := _LOAD_ADDRESS.fullmatch(name)):
        return name, None
    return found[1], int("0" + found[2].replace("_", ""), 16) if found[2] else int(found[3])


def read_image(
    path: Path,
    width: int | None = None,
    depth: int | None = None,
    *,
    binary: bool = False,
    load: int | None = None,
) -> list[int]:
    """The words of an image, from address 0 to `depth` or else to the last one given.

    Words that the file leaves out are 0. See `read_words` for the rest.
    """
    given = read_words(path, width, depth, binary=binary, load=load)
    return [given.get(address, 0) for address in range(depth or max(given) + 1)]


def read_words(
    path: Path,
    width: int | None = None,
    depth: int | None = None,
    *,
    binary: bool = False,
    load: int | None = None,
    first: int = 0,
    start: int | None = None,
    finish: int | None = None,
) -> dict[int, int]:
    """The words that an image gives, by address. It must fit `depth` words of `width` bits.

    The contents tell the format, and the suffix tells raw bytes (.bin) and lines of bits (.hack).
    `binary` reads plain text as `$readmemb` does. Formats that hold bytes need a `width`.
    `load` is the image's own address for the memory's first word. That word's index is `first`,
    and `start` and `finish` are the third and fourth arguments of `$readmemh`.
    """
    image = Image(path, "", width, depth, load, first)
    last = None if depth is None else first + depth - 1
    start, finish = first if start is None else start, last if finish is None else finish
    for end in (start, finish):
        if end is not None and last is not None and not first <= end <= last:
            hint = f"its words are {first} to {last}"
            raise image.error(f"the memory has no word {end} to read this image into", hint)
    step = -1 if finish is not None and finish < start else 1
    room = None if finish is None else abs(finish - start) + 1
    image = replace(image, depth=room, start=start, step=step)
    image, runs = _runs(image, read_bytes(path, MAX_IMAGE_BYTES), binary)
    return {start + step * place: word for place, word in image.collect(runs).items()}


def _runs(image: Image, data: bytes, binary: bool) -> tuple[Image, Iterable[Run]]:
    if data.startswith(b"\x7fELF"):
        return image, programs.elf_words(image, data)
    suffix, raw = image.path.suffix.lower(), image
    image = replace(image, text=decode_text(data))
    may_be_raw = suffix == ".bin" and not binary
    if "\0" not in image.text:
        if suffix in _PROGRAM_SOURCES:
            hint = "compile or assemble it, and give the .elf, .hex, .bin or .hack file"
            raise image.error("this is a program's source, not a memory image", hint)
        if header := logisim.HEADER.match(image.text):
            return image, logisim.logisim_words(image, header)
        if programs.is_intel_hex(image.text, whole=may_be_raw):
            return image, programs.intel_words(image)
        if words.LOGISIM_RAW.match(image.text):
            return image, words.plain_words(image, binary=False)
        if not may_be_raw or words.is_lines_of_bits(image):
            return image, words.plain_words(image, binary or suffix in (".hack", ".bin"))
    elif not may_be_raw:
        raise image.error("this is not a text file", "end the name of a raw image with .bin")
    raw.refuse_load_address()
    return raw, raw.placed_bytes([(0, data)], "little")
