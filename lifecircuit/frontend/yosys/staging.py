"""Copies of Verilog sources under names of our own, so that Yosys never sees the user's paths."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import decode_text, read_bytes, read_text
from lifecircuit.frontend.hierarchy import find_file
from lifecircuit.frontend.images import read_words
from lifecircuit.frontend.yosys.modules import Source
from lifecircuit.frontend.yosys.slices import size_slice_writes

IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_$]*+"
_NAME = rf"(?:{IDENTIFIER}|\\\S++)"
_COMMENT_OR_STRING = re.compile(
    r'\\\S++|//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?P<string>(?:[^"\\\n]|\\.)*+)"', re.DOTALL
)
_BEFORE_PATH = re.compile(r"(?:(?P<include>`include)|\$readmem(?P<radix>[bh])\s*\()\s*\Z")
_PLAIN_IMAGE = re.compile(r"(?:[\s0-9a-fA-FxXzZ_@?]++|//.*+|/\*(?s:.*?)\*/)*+")
_BEFORE_OUTPUT = re.compile(r"\$(?:dumpfile|fopen|writemem[bh])\s*\(\s*\Z")
_LIKE_A_PATH = re.compile(r".+\.\w+")
_MODULE = re.compile(rf"\b(?:macro)?module\s+(?:automatic\s+|static\s+)?({_NAME})")
_INSTANCE = re.compile(rf"(?<![\w$\\])({_NAME})(?=\s*+#|\s++{_NAME}\s*+[(\[])")
_MACRO = re.compile(rf"`(?:(?:ifdef|ifndef|elsif)\s+)?({IDENTIFIER})")
_LOOK_BACK = 80


class Staging:
    """The sources with their included files and memory images, as clean UTF-8 in `folder`."""

    def __init__(self, texts: Mapping[str, str], include: Sequence[Path], folder: Path) -> None:
        self._include, self._folder = include, folder
        self._staged: dict[str, str] = {}  # by real path
        self._pending: list[str] = []  # the staged names of Verilog that is not yet copied
        self._images: dict[str, str] = {}  # the `b` or `h` of the `$readmem`, if it is known
        self._image_errors: dict[str, LifeCircuitError] = {}
        self._includes: dict[str, list[str]] = {}  # by files that have no `ifdef` to stop them
        self._reads_images = any("$readmem" in text for text in texts.values())
        self.sources: dict[str, Source] = {}
        self.code: dict[str, str] = {}  # with comments and strings blanked
        self.roots = list(dict.fromkeys(self._add(name, text) for name, text in texts.items()))
        while self._pending:
            self._copy_code(self._pending.pop(0))
        for staged in self._images:
            self._copy_image(staged)
        try:
            TopologicalSorter(self._includes).prepare()
        except CycleError as error:
            staged = error.args[1][0]
            line = self.code[staged].partition("`include")[0].count("\n") + 1
            raise LifeCircuitError(
                "this file includes itself", self.sources[staged].span(line), "add an `ifndef guard"
            ) from None

    def string(self, text: str) -> str:
        """A Verilog literal for a parameter's value, which may name a memory image."""
        if _LIKE_A_PATH.fullmatch(text) and (path := find_file(text, [Path(), *self._include])):
            text = self._add_image(path, "")
            self._copy_image(text)
        plain = (chr(c) if chr(c).isalnum() and c < 128 else f"\\{c:03o}" for c in text.encode())
        return f'"{"".join(plain)}"'

    def macros(self) -> set[str]:
        return {name for code in self.code.values() for name in _MACRO.findall(code)}

    def modules(self) -> tuple[list[str], list[str]]:
        """All modules, and those that could be the top: test benches, having no ports, cannot."""
        bodies = dict(self._bodies())
        designs = {name: body for name, body in bodies.items() if _has_ports(body)}
        used = {
            part.removeprefix("\\")
            for name, body in designs.items()
            for part in _INSTANCE.findall(body)
            if part != name
        }
        return list(bodies), [name for name in designs or bodies if name not in used]

    def find(self, pattern: str) -> Span | None:
        """The first line of code that matches."""
        for staged, code in self.code.items():
            if found := re.search(pattern, code):
                return self.sources[staged].span(code.count("\n", 0, found.start()) + 1)
        return None

    def code_at(self, span: Span) -> tuple[str, int]:
        """The code of a file, and the offset in it of a place that Yosys gave."""
        code = next((c for s, c in self.code.items() if self.sources[s].name == span.file), "")
        starts = _line_starts(code)
        return code, starts[min(span.line or 1, len(starts)) - 1] + max(span.column - 1, 0)

    def image_error(self, error: LifeCircuitError) -> LifeCircuitError | None:
        """Why an image was not copied, if that is the file that Yosys misses."""
        return next((e for name, e in self._image_errors.items() if name in error.message), None)

    def _bodies(self) -> Iterator[tuple[str, str]]:
        for code in self.code.values():
            pieces = _MODULE.split(code)
            for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
                yield name.removeprefix("\\"), body

    def _add(self, name: str, text: str | None = None) -> str:
        real = os.path.realpath(name)
        if real not in self._staged:
            staged = self._staged[real] = f"_{len(self._staged)}_.v"
            lines = (read_text(Path(name)) if text is None else text).split("\n")
            self.sources[staged] = Source(name, lines)
            self._pending.append(staged)
        return self._staged[real]

    def _add_image(self, path: Path, radix: str) -> str:
        real = os.path.realpath(path)
        if real not in self._staged:
            staged = self._staged[real] = f"_{len(self._staged)}_.v"
            self.sources[staged], self._images[staged] = Source(str(path), []), radix
        return self._staged[real]

    def _copy_code(self, staged: str) -> None:
        source = self.sources[staged]
        text = "\n".join(source.lines)
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise LifeCircuitError("this is not a text file", source.span(line), "check the path")
        self._reads_images |= "$readmem" in text
        text = _COMMENT_OR_STRING.sub(_plain_comment, self._redirect_paths(staged, text))
        text = size_slice_writes(text, _COMMENT_OR_STRING.sub(_blank, text))
        self.code[staged] = _COMMENT_OR_STRING.sub(_blank, text)
        (self._folder / staged).write_bytes(f"{text}\n".encode(errors="replace"))

    def _copy_image(self, staged: str) -> None:
        """Yosys takes any word for a number, so it gets only images that it reads rightly."""
        if staged not in self._images:
            return
        path, code = Path(self.sources[staged].name), "".join(self.code.values())
        radix = self._images[staged] or ("h" if "$readmemh" in code else "b")
        try:
            text = decode_text(read_bytes(path))
            if not _PLAIN_IMAGE.fullmatch(text) or (radix == "b" and _has_hex_words(text)):
                words = read_words(path, binary=radix == "b")
                text = "\n".join(
                    f"@{address:x} " * (address > 0 and address - 1 not in words)
                    + format(words[address], "b" if radix == "b" else "x")
                    for address in sorted(words)
                )
        except LifeCircuitError as error:
            self._image_errors[str(path)] = error  # the design may never read it
        else:
            (self._folder / staged).write_bytes(f"{text}\n".encode(errors="replace"))

    def _redirect_paths(self, staged: str, text: str) -> str:
        """A file that is not found may be under an `ifdef`, so it is left for Yosys to judge."""
        home = Path(self.sources[staged].name).parent
        guarded = "`if" in _COMMENT_OR_STRING.sub(_blank, text)

        def redirect(token: re.Match[str]) -> str:
            wanted = token["string"]
            if not wanted:
                return token[0]
            before = _BEFORE_PATH.search(text, max(token.start() - _LOOK_BACK, 0), token.start())
            # The name of a memory image often reaches `$readmemh` through a parameter.
            is_path = before or (self._reads_images and _LIKE_A_PATH.fullmatch(wanted))
            if _BEFORE_OUTPUT.search(text, max(token.start() - _LOOK_BACK, 0), token.start()):
                return token[0]
            path = is_path and find_file(wanted, [home, *self._include, Path()])
            if not path:
                return token[0]
            if not before or not before["include"]:
                return f'"{self._add_image(path, before["radix"] if before else "")}"'
            copy = self._add(str(path))
            if not guarded:
                self._includes.setdefault(staged, []).append(copy)
            return f'"{copy}"'

        return _COMMENT_OR_STRING.sub(redirect, text)


def _blank(token: re.Match[str]) -> str:
    return token[0] if token[0][0] == "\\" else re.sub(".", " ", token[0])


def _plain_comment(token: re.Match[str]) -> str:
    """Yosys counts columns in bytes."""
    return token[0].encode("ascii", "replace").decode() if token[0][0] == "/" else token[0]


def _has_hex_words(image: str) -> bool:
    return bool(re.search("[2-9a-fA-F]", re.sub(r"//.*|/\*(?s:.*?)\*/|@\w+", "", image)))


@functools.lru_cache(4)
def _line_starts(code: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", code))]


def _has_ports(body: str) -> bool:
    return not re.match(r"\s*+(?:\(\s*+\))?\s*+;", body)
