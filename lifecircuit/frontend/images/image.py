"""An image file, and the checks that it fits its memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lifecircuit.diagnostics import LifeCircuitError, Span

MAX_IMAGE_WORDS = 1 << 20
_REGION = 1 << 16  # a program linked at a multiple of this is taken to start its memory there

Order = Literal["little", "big"]
# Words from the first that is filled, number of words, value, offset in the text.
Run = tuple[int, int, int, int | None]
Pieces = list[tuple[int, bytes]]  # by byte address


@dataclass(frozen=True, slots=True)
class Image:
    """A file, and the memory that it must fit."""

    path: Path
    text: str
    width: int | None
    depth: int | None  # the words that may be filled
    load: int | None = None  # the file's address for the memory's first word
    first: int = 0  # that word's index
    start: int = 0  # the index of the word that is filled first
    step: int = 1

    def error(self, cause: str, hint: str, offset: int | None = None) -> LifeCircuitError:
        span = Span(str(self.path))
        if offset is not None:
            start = self.text.rfind("\n", 0, offset) + 1
            line = self.text[start:].partition("\n")[0]
            span = Span(span.file, self.text.count("\n", 0, offset) + 1, offset - start + 1, line)
        return LifeCircuitError(cause, span, hint)

    def needed_width(self) -> int:
        if self.width is None:
            raise self.error(
                "this image holds bytes, and the width of its words is not known here",
                "give it to a memory directly, or convert it to a list of hex words",
            )
        return self.width

    def refuse_load_address(self) -> None:
        if self.load is not None:
            hint = "leave out the `@` and its number: the image starts at the first word"
            raise self.error("this image has no addresses, so it takes no load address", hint)

    def place(self, address: int, offset: int) -> int:
        """How many words from the first that is filled a word address in the text lies."""
        index = address if self.load is None else address - self.load + self.first
        place = (index - self.start) * self.step
        if place < 0:
            hint = "check the address, and the memory's range or the load address"
            raise self.error(f"the address {address:#x} lies before the first word", hint, offset)
        return place

    def check_end(self, end: int, offset: int | None) -> None:
        if self.depth is not None and end > self.depth:
            raise self.error(
                f"the image is too long: it goes past the memory's {self.depth:,} words, "
                f"to word {end - 1:,}",
                "use a larger memory or a smaller image, or give a load address: FILE@ADDRESS",
                offset,
            )
        if end > MAX_IMAGE_WORDS:
            raise self.error(
                f"the image goes past word {MAX_IMAGE_WORDS:,}",
                "no memory can be that large",
                offset,
            )

    def collect(self, runs: Iterable[Run]) -> dict[int, int]:
        words: dict[int, int] = {}
        for start, count, value, offset in runs:
            self.check_end(start + count, offset)
            if self.width is not None and value >> self.width:
                shown = f"{value:,}" if value < 1 << 64 else f"a value of {value.bit_length()} bits"
                raise self.error(
                    f"{shown} does not fit in a word of {self.width} bits "
                    f"(at @{self.start + self.step * start:x})",
                    "use a wider memory, or an image made for this one",
                    offset,
                )
            for address in range(start, start + count):
                if address in words:
                    raise self.error(
                        f"the word at @{self.start + self.step * address:x} is given twice",
                        "check the addresses",
                        offset,
                    )
                words[address] = value
        if not words:
            raise self.error("the image has no words", "write at least one")
        return words

    def word_bytes(self) -> int:
        """Each word takes a whole number of bytes."""
        return -(-self.needed_width() // 8)

    def base(self, pieces: Pieces) -> int:
        """The byte address of the first word."""
        if self.load is not None:
            return self.load
        region = max(_REGION, 1 << (self.word_bytes() * (self.depth or 1) - 1).bit_length())
        return min((address for address, data in pieces if data), default=0) // region * region

    def placed_bytes(self, pieces: Pieces, order: Order) -> Iterator[Run]:
        """Words from bytes at byte addresses."""
        size, base = self.word_bytes(), self.base(pieces)
        pieces = sorted(piece for piece in pieces if piece[1])
        if not pieces:
            return
        low, end = pieces[0][0], max(address + len(data) for address, data in pieces)
        lie = f"its bytes lie from {low:#x} to {end - 1:#x}"
        if low < base:
            cause = f"the image starts before its load address, {base:#x}: {lie}"
            raise self.error(cause, "give the address of the memory's first word")
        if self.depth is not None and end - base > size * self.depth:
            raise self.error(
                f"the image is too long: {lie}, and "
                f"{self.depth:,} words hold only {base:#x} to {base + size * self.depth - 1:#x}",
                f"if the memory starts at {low:#x}, name the file as {self.path.name}@{low:#x}"
                if end - low <= size * self.depth
                else "use a larger memory",
            )
        self.check_end(-((base - end) // size), None)
        flat, used, reached = bytearray(end - base + size), set[int](), base
        for address, data in pieces:
            if address < reached:
                hint = "check the addresses, which must count bytes and not words"
                raise self.error(f"the byte at {address:#x} is given twice", hint)
            reached = address + len(data)
            flat[address - base : reached - base] = data
            used.update(range((address - base) // size, -((base - reached) // size)))
        for word in sorted(used):
            yield word, 1, int.from_bytes(flat[word * size : (word + 1) * size], order), None
