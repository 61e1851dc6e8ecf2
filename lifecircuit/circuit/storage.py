"""A compiled circuit inside the comments of its pattern.

The comments open with a few lines for people, closed by `lc:format 1.3`. Three sections follow,
each a run of `lc:NAME TEXT` lines: the port map, the netlist and the blueprint. Joined up, a
section is JSON, or the base 64 of compressed JSON after `z` for zlib or `b` for bzip2. Any other
comment is kept and ignored. `upgrade` tells how older formats differ.
"""

from __future__ import annotations

import base64
import bz2
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from lifecircuit.circuit import columns, encoding
from lifecircuit.circuit.edges import opened, sealed
from lifecircuit.circuit.introduction import AUTHOR, LINE_WIDTH, TITLE, introduction
from lifecircuit.circuit.model import Compiled, PortMap
from lifecircuit.circuit.switches import read_switches
from lifecircuit.circuit.upgrade import FORMATS, upgraded
from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.files import MAX_FILE_BYTES, SOURCE_SUFFIXES, read_bytes
from lifecircuit.life.formats import parse_pattern, parse_pattern_or_tree
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import Quadtree
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.serialise import from_json, to_json

MAX_SECTION_BYTES = 64 << 20  # once decompressed
_LARGEST_PLAIN = 4096
_MARK = "lc:"
_FORMAT_LINE = f"{_MARK}format "
_RECOMPILE = "compile the source again"

T = TypeVar("T")


def to_pattern(compiled: Compiled, embed: bool = True, rigs: bool = False) -> Pattern:
    """The cells, with everything else in their comments. Without `embed`, only words for people."""
    pattern = compiled.pattern if rigs else opened(compiled)
    others = _other_comments(compiled.pattern.comments)
    if not embed:
        return replace(pattern, comments=(*introduction(compiled, False), *others))
    comments = (
        *introduction(compiled),
        f"{_FORMAT_LINE}{FORMATS[-1]}",
        *others,
        *_section("ports", encoding.encode_ports(compiled.ports), _LARGEST_PLAIN),
        *_section("netlist", to_json(compiled.netlist)),
        *_section("blueprint", columns.encode_blueprint(compiled.blueprint)),
    )
    return replace(pattern, comments=comments)


def from_pattern(pattern: Pattern, name: str = "") -> Compiled | None:
    """Undo `to_pattern`, or return None for a plain pattern. Errors mention the file `name`."""
    where = Span(name) if name else None
    lines = [line.strip() for line in pattern.comments]
    formats = [line.removeprefix(_FORMAT_LINE) for line in lines if line.startswith(_FORMAT_LINE)]
    if not formats:
        return None
    if len(formats) > 1:
        raise LifeCircuitError("the comments describe more than one circuit", where, _RECOMPILE)
    if formats[0] not in FORMATS:
        raise LifeCircuitError(
            f"the port map has format {formats[0][:20]}, "
            f"and this lifecircuit reads formats {FORMATS[0]} to {FORMATS[-1]}",
            where,
            "upgrade lifecircuit, or " + _RECOMPILE,
        )

    def read(section: str, decode: Callable[[Any], T]) -> T:
        try:
            return decode(upgraded(section, _read_section(lines, section), formats[0]))
        except LifeCircuitError as error:
            cause = error.message.rpartition("damaged: ")[2]
        except (ValueError, zlib.error, OSError, RecursionError) as error:
            cause = str(error)
        raise LifeCircuitError(
            f"the `{_MARK}{section}` comments are damaged: {cause}", where, _RECOMPILE
        )

    ports = read("ports", encoding.decode_ports)
    netlist = read("netlist", from_json)
    blueprint = read("blueprint", columns.decode_blueprint)
    if difference := port_difference(ports, netlist):
        raise LifeCircuitError(f"the comments are damaged: {difference}", where, _RECOMPILE)
    cells = sealed(replace(pattern, comments=_other_comments(pattern.comments)), ports)
    if cells is None:
        warn("other cells lie beside the open lanes, so this counts as a plain pattern", where)
        return None
    ports = replace(ports, values=read_switches(ports, cells.cells))
    return Compiled(cells, ports, netlist, blueprint)


def load_pattern(path: Path) -> Pattern:
    """Read a pattern file, or the pattern inside a bundle for Golly."""
    return _load(path, parse_pattern)


def load_pattern_or_tree(path: Path) -> Pattern | Quadtree:
    """Like `load_pattern`, but leave a macrocell file as a tree, which may be of any size."""
    return _load(path, parse_pattern_or_tree)


def _load(path: Path, parse: Callable[[bytes, str], T]) -> T:
    data, suffix = read_bytes(path), path.suffix.lower()
    try:
        return parse(_unzip(data, path) if suffix == ".zip" else data, str(path))
    except LifeCircuitError:
        if suffix not in SOURCE_SUFFIXES:
            raise
    raise LifeCircuitError(
        "this is a design, not a Life pattern",
        Span(str(path)),
        f"make its pattern first: lifecircuit compile {path} -o {path.stem}.rle",
    )


def has_ports(comments: tuple[str, ...]) -> bool:
    return any(line.strip().startswith(_FORMAT_LINE) for line in comments)


def load_compiled(path: Path) -> Compiled:
    return require_compiled(load_pattern(path), path)


def require_compiled(pattern: Pattern, path: Path) -> Compiled:
    compiled = from_pattern(pattern, str(path))
    if compiled is None:
        raise LifeCircuitError(
            "the pattern has no port map",
            Span(str(path)),
            "use a file written by `lifecircuit compile` without --no-embed; "
            "Golly may drop the comments on saving",
        )
    return compiled


def port_difference(ports: PortMap, netlist: Netlist) -> str | None:
    """Say how a pattern's ports differ from a design's, if they do."""
    pairs: tuple[tuple[str, Mapping[str, Sized], Mapping[str, Sized]], ...] = (
        ("input", ports.inputs, netlist.inputs),
        ("output", ports.outputs, netlist.outputs),
    )
    for kind, built, wanted in pairs:
        for name in (*wanted, *built):
            if name not in built:
                return f"the pattern has no {kind} `{name}`"
            if name not in wanted:
                return f"the design has no {kind} `{name}`"
            if len(built[name]) != len(wanted[name]):
                return (
                    f"{kind} `{name}` has width {len(built[name])} in the pattern "
                    f"and {len(wanted[name])} in the design"
                )
    memories = {memory.name: memory for memory in netlist.memories}
    for name, stored in ports.memories.items():
        if name not in memories or not stored.fits(memories[name]):
            return f"the design has no memory like the pattern's `{name}`"
    return None


def _other_comments(comments: tuple[str, ...]) -> tuple[str, ...]:
    lines = [line.strip() for line in comments]
    end = next((i for i, line in enumerate(lines) if line.startswith(_FORMAT_LINE)), 0)
    start = next((i for i in range(end) if lines[i].startswith(TITLE)), end)
    if start >= 2 and lines[start - 1] == AUTHOR:  # an RLE file's `#N` and `#O` lines
        start -= 2
    return tuple(
        comment
        for index, comment in enumerate(comments)
        if not (start <= index < end or lines[index].startswith(_MARK))
    )


def _section(name: str, value: object, largest_plain: int = 0) -> list[str]:
    text = json.dumps(value, separators=(",", ":"))
    # Spaces and brackets in a user's name could be lost at a line's end or start a script.
    if len(text) > largest_plain or not re.fullmatch(r'(?:[\w.,:{}"\]-]|\[(?!\[))*', text):
        packings = ("z", zlib.compress(text.encode(), 9)), ("b", bz2.compress(text.encode()))
        mark, data = min(packings, key=lambda packing: len(packing[1]))
        text = mark + base64.b64encode(data).decode()
    prefix = f"{_MARK}{name} "
    width = LINE_WIDTH - len(prefix)
    return [prefix + text[start : start + width] for start in range(0, len(text), width)]


def _read_section(lines: list[str], name: str) -> Any:
    prefix = f"{_MARK}{name} "
    text = "".join(line.removeprefix(prefix) for line in lines if line.startswith(prefix))
    if not text:
        raise ValueError("they are missing")
    if text.startswith(("z", "b")):
        stream = zlib.decompressobj() if text[0] == "z" else bz2.BZ2Decompressor()
        data = stream.decompress(base64.b64decode(text[1:], validate=True), MAX_SECTION_BYTES + 1)
        if len(data) > MAX_SECTION_BYTES:
            raise ValueError(f"they expand to more than {MAX_SECTION_BYTES >> 20} MiB")
        if not stream.eof:
            raise ValueError("they are cut short")
        text = data.decode()
    return json.loads(text)


def _unzip(data: bytes, path: Path) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as bundle:
            members = [name for name in bundle.namelist() if name.endswith((".rle", ".mc"))]
            if len(members) != 1:
                raise ValueError(f"it holds {len(members)} patterns")
            with bundle.open(members[0]) as member:
                content = member.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"its pattern is larger than {MAX_FILE_BYTES >> 20} MiB")
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError) as error:
        raise LifeCircuitError(
            f"cannot read the zip file: {error}", Span(str(path)), "unpack the pattern you want"
        ) from None
    return content
