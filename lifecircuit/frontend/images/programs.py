"""Images that linkers and programmers write, with byte addresses: Intel HEX and ELF."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import Any

from lifecircuit.diagnostics import Span, warn
from lifecircuit.frontend.images.image import Image, Pieces, Run

_INTEL_RECORD = re.compile(r"^[ \t]*:[0-9a-fA-F]{8}", re.MULTILINE)
_INTEL_END = re.compile(r"^[ \t]*:00000001FF", re.MULTILINE | re.IGNORECASE)
_DATA, _END = 0, 1
_BASE_SHIFTS = {2: 4, 4: 16}  # records that give a segment, or the upper half of addresses
_ENTRY_SHIFTS = {3: 4, 5: 16}  # records that give the entry point, in the same two ways


def is_intel_hex(text: str, whole: bool) -> bool:
    """Raw bytes may hold text like a record, so from them a `whole` file is asked."""
    return bool((_INTEL_END if whole else _INTEL_RECORD).search(text))


def intel_words(image: Image) -> Iterator[Run]:
    pieces: Pieces = []
    base, entry, ended = 0, None, False
    for offset, kind, address, data in _intel_records(image):
        if ended:
            raise image.error("this record follows the end record", "remove it", offset)
        if kind == _DATA:
            pieces.append((base + address, data))
        elif kind in _BASE_SHIFTS and len(data) == 2:
            base = int.from_bytes(data) << _BASE_SHIFTS[kind]
        elif kind in _ENTRY_SHIFTS and len(data) == 4:
            entry = (int.from_bytes(data[:2]) << _ENTRY_SHIFTS[kind]) + int.from_bytes(data[2:])
        elif not (ended := kind == _END):
            raise image.error("this record is of no known kind", "make the file again", offset)
    if not ended:
        raise image.error("the Intel HEX file is cut short", "it should end with `:00000001FF`")
    yield from image.placed_bytes(pieces, "little")
    _check_entry(image, pieces, entry)


def _intel_records(image: Image) -> Iterator[tuple[int, int, int, bytes]]:
    import bincopy

    for line in re.finditer(r".+", image.text):
        if record := re.sub(r"(?://|[#;]).*|\x1a", "", line[0]).strip():
            try:
                kind, address, _, data = bincopy.unpack_ihex(record)
            except (bincopy.Error, ValueError) as error:
                cause = "its checksum is wrong" if "crc" in str(error) else "its form is wrong"
                raise image.error(
                    f"this is not an Intel HEX record: {cause}", "make the file again", line.start()
                ) from None
            yield line.start(), kind, address, bytes(data)


def elf_words(image: Image, data: bytes) -> Iterator[Run]:
    """What `objcopy -O binary` would take: sections with contents, at their load addresses."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(io.BytesIO(data))
        segments = [segment for segment in elf.iter_segments("PT_LOAD") if segment["p_memsz"]]
        places = list(_elf_places(elf, segments))
    except (ELFError, OverflowError, ValueError, AssertionError) as error:
        raise image.error(f"the ELF file is damaged: {error}", "build it again") from None
    if not places:
        raise image.error("the ELF file has nothing to load", "link it; an object file will not do")
    if any(offset + size > len(data) for _, offset, size in places):
        raise image.error("the ELF file is cut short", "build it again")
    pieces = [(address, data[offset : offset + size]) for address, offset, size in places]
    yield from image.placed_bytes(pieces, "little" if elf.little_endian else "big")
    if image.depth is not None:
        base = image.base(pieces)
        limit = base + image.depth * image.word_bytes()
        # Variables that begin past the end belong to another memory.
        for low, size in ((segment["p_vaddr"], segment["p_memsz"]) for segment in segments):
            if low < limit < low + size:
                raise image.error(
                    f"the program's variables (.bss) run on to {low + size - 1:#x}, and "
                    f"{image.depth:,} words hold only {base:#x} to {limit - 1:#x}",
                    "use a larger memory, or link the variables into another one",
                )
    _check_entry(image, pieces, elf["e_entry"])


def _elf_places(elf: Any, segments: list[Any]) -> Iterator[tuple[int, int, int]]:
    """Load address, offset in the file and size."""
    sections = [section for section in elf.iter_sections() if section["sh_type"] != "SHT_NOBITS"]
    # Some linkers leave every load address 0. Then objcopy goes by where the segments run.
    is_unset = len(segments) > 1 and not any(each["p_paddr"] for each in elf.iter_segments())
    for segment in segments:
        address = segment["p_vaddr" if is_unset else "p_paddr"]
        if not sections:
            yield address, segment["p_offset"], segment["p_filesz"]
        for section in filter(segment.section_in_segment, sections):
            offset = section["sh_offset"]
            yield address + offset - segment["p_offset"], offset, section["sh_size"]


def _check_entry(image: Image, pieces: Pieces, entry: int | None) -> None:
    """An entry point outside the image is that of code in another memory, or is not set."""
    base = image.base(pieces)
    if entry and entry != base and any(0 <= entry - at < len(data) for at, data in pieces):
        warn(
            f"the program's entry point, {entry:#x}, is not the memory's first word, {base:#x}",
            Span(str(image.path)),
            "link the start-up code first, unless the processor starts there",
        )
