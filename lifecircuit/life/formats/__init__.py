"""Pattern files: read by content, written by suffix, with Golly's coordinates."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import MAX_FILE_BYTES, decode_text, read_bytes
from lifecircuit.life.formats import macrocell, plaintext, rle
from lifecircuit.life.formats.text import TextFile
from lifecircuit.life.formats.viewers import check_as_viewed
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import Quadtree

_ENCODERS: dict[str, Callable[[Pattern], str]] = {
    ".rle": rle.encode,
    ".mc": lambda pattern: macrocell.encode(Quadtree.from_pattern(pattern), pattern.torus),
    ".cells": plaintext.encode_cells,
    ".lif": plaintext.encode_life_105,
    ".life": plaintext.encode_life_106,
}
_LOST = {".cells": "position or generation", ".lif": "generation", ".life": "generation"}
_DBLIFE_ROW = re.compile(r"[.O]*+[0-9][0-9.O]*+|(?:[0-9]*+[hjkl])++@!?")  # or a move of the cursor
_FORMATS_HINT = "lifecircuit reads RLE, macrocell, .cells, Life 1.05 and Life 1.06, gzipped or not"


def read_pattern(path: Path | str) -> Pattern:
    return parse_pattern(read_bytes(Path(path)), str(path))


def parse_pattern(data: bytes | str, name: str = "<pattern>") -> Pattern:
    found = parse_pattern_or_tree(
        data.encode(errors="replace") if isinstance(data, str) else data, name
    )
    try:
        return as_pattern(found)
    except LifeCircuitError as error:
        raise LifeCircuitError(error.message, Span(name), error.hint) from None


def as_pattern(pattern: Pattern | Quadtree) -> Pattern:
    return pattern.to_pattern() if isinstance(pattern, Quadtree) else pattern


def pattern_suffix(name: Path | str) -> str:
    """The suffix, such as `.rle` or `.mc.gz`, that picks the format in which to write a file."""
    found = re.search(r"(\.\w+?)(\.gz)?$", str(name).lower())
    if found is None or found[1] not in _ENCODERS:
        raise LifeCircuitError(
            "cannot tell the pattern format from the file's name",
            Span(str(name)),
            f"end it with one of {', '.join(_ENCODERS)}, and add .gz to compress it",
        )
    return found[0]


def lost_in(suffix: str) -> str:
    """What a format cannot record, if anything."""
    return _LOST.get(suffix.removesuffix(".gz"), "")


def encode_pattern(pattern: Pattern | Quadtree, suffix: Path | str) -> bytes:
    """The bytes of a file with this suffix; its whole name serves too."""
    suffix = pattern_suffix(suffix)
    kind = suffix.removesuffix(".gz")
    if kind == ".mc" and isinstance(pattern, Quadtree):
        data = macrocell.encode(pattern).encode()
    else:
        data = _ENCODERS[kind](as_pattern(pattern)).encode()
    return data if kind == suffix else gzip.compress(data, compresslevel=6, mtime=0)


def parse_pattern_or_tree(data: bytes, name: str) -> Pattern | Quadtree:
    """Like `parse_pattern`, but leave a macrocell file as a tree, which may be of any size."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, name)
    # Text pasted from web pages and saved by DOS editors picks these up.
    text = decode_text(data).replace("\xa0", " ").replace("\ufeff", "").rstrip("\x1a")
    if "\0" in text:
        raise LifeCircuitError("this is not a text file", Span(name), _FORMATS_HINT)
    source = TextFile(name, text)
    pattern = _recognise(source)(source)
    check_as_viewed(data, source)
    return pattern


def _recognise(source: TextFile) -> Callable[[TextFile], Pattern | Quadtree]:
    text = source.text
    if re.match(r"\s*\[M2\]", text):
        return macrocell.parse
    if re.match(r"(?i)\s*#MCell", text):
        raise _unread("an MCell", source)
    if rle.HEADER_START.search(text):
        return rle.parse
    if re.search(r"(?im)^#\s?life *1\.0[56]\s", text + "\n"):
        return plaintext.parse_life
    offset, first = next((line for line in source.lines() if line[1][0] not in "#!"), (0, ""))
    if not first:
        raise LifeCircuitError("the file has no cells", Span(source.name), _FORMATS_HINT)
    if plaintext.PAIR.fullmatch(first):
        return plaintext.parse_life
    if _is_dblife(source):
        raise _unread("a dblife", source)
    if re.fullmatch(f"[. {plaintext.LIVE_MARKS}]+", first) and not re.search(
        r"(?m)^[^#!\n]*[$b]", text
    ):
        return plaintext.parse_life if re.search(r"(?m)^#P\b", text) else plaintext.parse_cells
    if re.match(r"[\s0-9$.boxyABO]+(!|$)", first):
        return rle.parse
    raise LifeCircuitError("this is not a Life pattern", source.span(offset), _FORMATS_HINT)


def _is_dblife(source: TextFile) -> bool:
    """It counts cells as RLE does, but has a line for each row. Read as RLE, they would be one."""
    if re.search(r"(?m)^[^#!\n]*[$b]", source.text):
        return False
    rows = [line for _, line in source.lines() if line[0] not in "#!"]
    has_rows = len(rows) > 1 or source.text.lstrip().startswith("!")
    return has_rows and any(map(_DBLIFE_ROW.fullmatch, rows))


def _unread(kind: str, source: TextFile) -> LifeCircuitError:
    hint = "open it in Golly, and save it as RLE"
    return LifeCircuitError(f"this is {kind} file, which is not read", Span(source.name), hint)


def _gunzip(data: bytes, name: str) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise LifeCircuitError(
            f"the compressed file is damaged: {error}", Span(name), "copy the file again"
        ) from None
    if len(data) > MAX_FILE_BYTES:
        raise LifeCircuitError(
            f"the file unpacks to more than {MAX_FILE_BYTES >> 20} MiB",
            Span(name),
            "use a smaller file",
        )
    return data
