"""The project's one way to compile a hot loop. Importing this module does not import numba."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any

_notices: list[Callable[[], None]] = []
_listening = False
# Asked when a kernel is not in the cache: whether another process is compiling its module.
is_coming: Callable[[str], bool] = lambda module: False  # noqa: E731


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, cached on disk. Use `@kernel` or `@kernel(inline="always")`.

    The cache is beside the source or else in the user's cache folder. Where neither can be
    written, the kernel is compiled afresh in each process.
    """
    if function is None:
        return lambda decorated: kernel(decorated, **options)
    from lifecircuit.jit.cache import KernelCache
    from lifecircuit.jit.compiler import Kernel

    _listen()
    # Unchecked division lets loops vectorise; no kernel is called through a C pointer.
    usual = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = Kernel(function, usual | options)
    # This private name is for right results, not speed: numba's own cache would keep stale kernels.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = KernelCache(function, options, lambda: is_coming(function.__module__))
    return dispatcher


# For kernels that never allocate an array, and so need not count references.
lean_kernel = functools.partial(kernel, _nrt=False)


def announce_compilation(notice: Callable[[], None] | None = None) -> None:
    """Call `notice` once if a kernel is not in the cache. The default writes to stderr."""
    _notices[:] = [notice or _say_compiling]


def _say_compiling() -> None:
    print("compiling kernels; later runs start faster", file=sys.stderr, flush=True)


def _listen() -> None:
    global _listening
    if _listening:
        return
    _listening = True
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            while _notices:
                _notices.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
