"""Reading text as people save it, and writing files atomically."""

from __future__ import annotations

import codecs
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span

MAX_FILE_BYTES = 256 << 20
PATTERN_SUFFIXES = (".rle", ".mc", ".zip", ".rle.gz", ".mc.gz")  # those that keep a port map
PICTURE_SUFFIXES = (".png", ".svg", ".gif")
VERILOG_SUFFIXES = (".v", ".sv", ".vh", ".svh")
PROJECT_SUFFIXES = (".yaml", ".yml")  # Tiny Tapeout's info.yaml
RTLIL_SUFFIXES = (".il", ".rtlil")
_NETLIST_SUFFIXES = (*RTLIL_SUFFIXES, ".json", ".bench", ".blif", ".aig", ".aag", ".pla")
TABLE_SUFFIXES = (".csv", ".tsv")
SOURCE_SUFFIXES = (
    ".hdl",
    *VERILOG_SUFFIXES,
    *PROJECT_SUFFIXES,
    *_NETLIST_SUFFIXES,
    *TABLE_SUFFIXES,
)
# Designs that are not read, but known well enough to say what to do.
VHDL_SUFFIXES = (".vhd", ".vhdl")
PYTHON_SUFFIXES = (".py", ".ipynb")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
UNREAD_SUFFIXES = (".circ", ".dig", *VHDL_SUFFIXES, *PYTHON_SUFFIXES, *WORKBOOK_SUFFIXES)

PathName = str | os.PathLike[str]

# While inputs are protected: whether each file, by device and inode, is read or to be written.
_uses: ContextVar[dict[tuple[int, int], str] | None] = ContextVar("uses", default=None)
Stamp = tuple[int, int, int] | None  # changes whenever a file is saved; None while it is missing
_stamps: ContextVar[dict[Path, Stamp] | None] = ContextVar("stamps", default=None)


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def noting_reads() -> Iterator[dict[Path, Stamp]]:
    """Gives each file that is read meanwhile, with its stamp from just before."""
    stamps: dict[Path, Stamp] = {}
    token = _stamps.set(stamps)
    try:
        yield stamps
    finally:
        _stamps.reset(token)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Refuse to both read and write one file, under whatever names."""
    token = _uses.set({})
    try:
        yield
    finally:
        _uses.reset(token)


def _claim(path: Path, use: str) -> None:
    uses = _uses.get()
    if uses is not None and os.path.isfile(path):
        status = path.stat()
        if status.st_ino and uses.setdefault((status.st_dev, status.st_ino), use) != use:
            raise LifeCircuitError(
                "the output would replace a source", Span(str(path)), "choose another name"
            )


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    _claim(path, "read")
    if (stamps := _stamps.get()) is not None:
        stamps.setdefault(path, stamp_of(path))
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise LifeCircuitError(
            f"cannot read the file: {cause}", Span(str(path)), "check the path"
        ) from None
    if len(data) > limit:
        raise LifeCircuitError(
            f"the file is larger than {limit >> 20} MiB", Span(str(path)), "use a smaller file"
        )
    return data


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 with a BOM, Windows-1252 or Mac Roman, with LF for each line end."""
    import ftfy

    try:
        text, _ = ftfy.guess_bytes(data.removeprefix(codecs.BOM_UTF8))
    except UnicodeDecodeError:  # the library gives up only on damaged UTF-16
        text = data.decode("utf-16", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, limit))


def write_atomically(path: Path, data: bytes) -> None:
    """Write the whole file or leave what was there untouched. It keeps its permissions."""
    _check_replaceable(path)
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".lifecircuit-{secrets.token_hex(6)}.tmp")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a device or a pipe must not be replaced
            return
        try:
            with scratch.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, scratch)  # before a private file's contents are there
                stream.write(data)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise LifeCircuitError(
            f"cannot write the file: {error.strerror}",
            Span(str(path)),
            "check that its folder exists and that you may write there",
        ) from None


def check_destination(path: Path, suffixes: tuple[str, ...]) -> str:
    """Refuse an output name before any slow work is done. Return the suffix that it ends with."""
    suffix = next((suffix for suffix in suffixes if path.name.lower().endswith(suffix)), None)
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path):
        cause, hint = "it is a folder", "name a file inside it"
    elif suffix is None:
        cause, hint = "its name tells no format", f"end the name with {' or '.join(suffixes)}"
    elif not os.path.isdir(folder):
        cause, hint = "its folder does not exist", "make the folder first"
    elif not os.access(folder, os.W_OK) and (os.path.isfile(path) or not os.path.exists(path)):
        cause, hint = "you may not write in its folder", "choose another folder"
    else:
        _check_replaceable(path)
        return suffix
    raise LifeCircuitError(f"cannot write the file: {cause}", Span(str(path)), hint)


def _check_replaceable(path: Path) -> None:
    """Renaming over a file needs no leave to write it, and root needs none at all."""
    _claim(path, "written")
    anyone = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    if os.path.isfile(path) and not (path.stat().st_mode & anyone and os.access(path, os.W_OK)):
        raise LifeCircuitError(
            "cannot write the file: it is read-only",
            Span(str(path)),
            "choose another name, or allow writing to it",
        )
