"""`run --console`: a design's console, joined to stdin and stdout."""

from __future__ import annotations

import codecs
import os
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from lifecircuit.cli.output import note
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.run.console import Console, Keys, no_console

_CHUNK = 4096
_END_OF_INPUT = b"\x04"  # Ctrl-D
_MOVES = "\n\r\t\b"


def harmless(text: str, allowed: str = "") -> str:
    """Spell out control characters, so that what a circuit prints cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in allowed else ascii(c)[1:-1] for c in text)


@contextmanager
def joined(netlist: Netlist) -> Iterator[Console]:
    if not (netlist.printer or netlist.keyboard):
        raise no_console(netlist)
    with ExitStack() as stack:
        keys: Keys | None = None
        if netlist.keyboard and sys.stdin and sys.stdin.isatty():
            stack.enter_context(_key_by_key(sys.stdin.fileno()))
            note("keys go to the circuit; Ctrl-D ends its input, and Ctrl-C the run")
            keys = _TypedKeys(sys.stdin.fileno())
        elif netlist.keyboard:
            keys = _PipedKeys()
        screen = _Screen()
        stack.callback(screen.close)
        yield Console(netlist, keys, screen.write)


class _PipedKeys:
    """The clock waits for each byte, so a run does not depend on when they arrive."""

    def __init__(self) -> None:
        self.is_open = sys.stdin is not None

    def read(self) -> bytes:
        data = sys.stdin.buffer.read(1)
        self.is_open = bool(data)
        return data


class _TypedKeys:
    """A thread reads the terminal, so that the clock runs on."""

    is_open = True

    def __init__(self, descriptor: int) -> None:
        self._typed: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(descriptor,), daemon=True).start()

    def _listen(self, descriptor: int) -> None:
        try:
            while data := os.read(descriptor, _CHUNK):
                self._typed.put(data)
                if _END_OF_INPUT in data:
                    return
        except OSError:  # the terminal has gone
            pass
        self._typed.put(_END_OF_INPUT)

    def read(self) -> bytes:
        data, end, _ = (b"" if self._typed.empty() else self._typed.get()).partition(_END_OF_INPUT)
        self.is_open = not end
        return data


@contextmanager
def _key_by_key(descriptor: int) -> Iterator[None]:
    """As on a serial line, echoing and editing are left to the circuit. Windows sends lines."""
    if sys.platform == "win32":
        yield
        return
    import termios

    before, mode = termios.tcgetattr(descriptor), termios.tcgetattr(descriptor)
    mode[3] &= ~(termios.ICANON | termios.ECHO)
    mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
    termios.tcsetattr(descriptor, termios.TCSANOW, mode)
    try:
        yield
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, before)


class _Screen:
    """A file or a pipe gets the exact bytes, and a terminal only text."""

    def __init__(self) -> None:
        self._is_terminal, self._in_a_line = sys.stdout.isatty(), False
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def write(self, data: bytes) -> None:
        self._in_a_line = not data.endswith(b"\n")
        shown = harmless(self._decoder.decode(data), _MOVES) if self._is_terminal else data
        click.echo(shown, nl=False)

    def close(self) -> None:
        if self._is_terminal and self._in_a_line:
            click.echo(self._decoder.decode(b"", final=True))
