"""Compiled kernels on disk, keyed on all the source that went into them.

numba's own cache looks only at the file that defines a kernel, although constants, records and
other kernels from any file are compiled into it. It also keeps an index that two processes can
write in conflicting ways. Here each compiled form is one file, named by a hash and put in place
whole. No name depends on where the source lies, so checkouts can share one `NUMBA_CACHE_DIR`.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, config, serialize
from numba.core.types.containers import BaseNamedTuple, BaseTuple

_POLL_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 120  # for another process; compiling any one kernel takes less
_KEPT_SECONDS = 7 * 24 * 3600  # since a kernel of other sources was last used
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)


class KernelCache(caching.FunctionCache):
    """Takes the place of a dispatcher's cache. Raises RuntimeError if no folder is writable."""

    def __init__(
        self, function: Callable[..., Any], options: dict[str, Any], is_coming: Callable[[], bool]
    ) -> None:
        super().__init__(function)
        source = Path(function.__code__.co_filename)
        name = re.sub(r"[<>]", "", f"{function.__module__}.{function.__qualname__}")
        shared = vars(config)["CACHE_DIR"]  # absent from numba's stubs
        self._cache_file = _Files(
            Path(shared, "lifecircuit") if shared else Path(self.cache_path),
            f"{name}.{sys.implementation.cache_tag}",
            _digest_of_sources(function.__module__, source),
            (function.__code__.co_firstlineno, sorted(options.items())),
            is_coming,
        )


@dataclass(frozen=True, slots=True)
class _Files:
    """The compiled forms of one kernel. A key is (argument types, processor, hashes of code)."""

    folder: Path
    name: str
    sources: str
    variant: object
    is_coming: Callable[[], bool]  # from another process, so that waiting is quicker than compiling

    def load(self, key: tuple[Any, ...]) -> Any:
        path = self._path(key)
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while not path.exists() and self.is_coming() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        try:
            stored = zlib.decompress(path.read_bytes())  # its checksum shows any damage
        except (OSError, zlib.error):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return pickle.loads(stored)

    def save(self, key: tuple[Any, ...], compiled: Any) -> None:
        path = self._path(key)
        unfinished = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
        with contextlib.suppress(OSError):  # a full disk only means compiling again next time
            self.folder.mkdir(exist_ok=True)
            unfinished.write_bytes(zlib.compress(serialize.dumps(compiled), level=0))
            unfinished.replace(path)
            for other in self.folder.glob(f"{self.name}.*"):
                unused = time.time() - other.stat().st_mtime
                if self.sources not in other.name and unused > _KEPT_SECONDS:
                    other.unlink()

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, *rest = key
        text = repr((_describe(signature), rest, self.variant, numba.__version__))
        return self.folder / f"{self.name}.{self.sources}.{_digest(text.encode())}.nbc"


def _describe(kind: Any) -> object:
    """A type as text, with the names of a tuple's fields, which numba's own text leaves out."""
    if isinstance(kind, BaseNamedTuple):
        return kind.instance_class.__module__, kind.name, kind.fields, _describe(kind.types)
    if isinstance(kind, tuple | BaseTuple):
        return [_describe(member) for member in kind]
    return str(kind)


@functools.cache
def _digest_of_sources(module: str, source: Path) -> str:
    """Hash a module and everything in its package that it imports, at any remove."""
    root = source.parents[module.count(".") + (source.name == "__init__.py")]
    digests = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if path not in digests:
            digests[path], imported = _read(path, root)
            waiting += imported
    return _digest("".join(digests[path] for path in sorted(digests)).encode())


@functools.cache
def _read(path: Path, root: Path) -> tuple[str, list[Path]]:
    """A file's hash, and the files under `root` that it imports."""
    content = path.read_bytes()
    stems = [root.joinpath(*name.split(".")) for name in _imported(content.decode())]
    candidates = [file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py")]
    return _digest(content), [file for file in candidates if file.is_file()]


def _imported(text: str) -> Iterator[str]:
    """Every dotted name that an import in `text` may mean. Parsing would slow each start."""
    for package, names in _IMPORT.findall(text):
        if package:
            yield package
        for name in re.findall(r"\w[\w.]*", names):
            yield f"{package}.{name}" if package else name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
