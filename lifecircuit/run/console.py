"""The terminal's side of a design's console: hooks that take its bytes and offer it keys."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Protocol

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist.nodes import Keyboard, Netlist, Printer
from lifecircuit.run.cycles import EVERY_CYCLE, Hook, Values

Text = str | bytes


def as_bytes(text: Text) -> bytes:
    return text.encode() if isinstance(text, str) else bytes(text)


def as_text(data: bytes | bytearray) -> str:
    """A byte that is not UTF-8 is spelt out, as in `\\xff`."""
    return data.decode(errors="backslashreplace")


def no_console(netlist: Netlist, side: str = "") -> LifeCircuitError:
    return LifeCircuitError(
        f"`{netlist.name}` has no console {side}".rstrip(),
        hint="declare one: `console output BYTE when STROBE;`, "
        "`console input BYTE when VALID until READY;`",
    )


class Keys(Protocol):
    is_open: bool  # more may come

    def read(self) -> bytes:
        """Whatever has been typed since the last call."""


class Printing(Hook):
    """Keeps what is printed, or hands it to `write` as it comes."""

    passive = True

    def __init__(self, ports: Printer, write: Callable[[bytes], None] | None = None):
        self.reads, self.when, self.is_record = (ports.byte,), {ports.strobe: 1}, write is None
        self.printed, self._byte, self._write = bytearray(), ports.byte, write

    def see(self, cycle: int, values: Values) -> None:
        self.printed.append(values[self._byte])

    def poll(self) -> None:
        if self._write and self.printed:
            self._write(bytes(self.printed))
            self.printed.clear()


class Typing(Hook):
    """Offers each byte from the cycle after the one in which the last was taken."""

    def __init__(self, ports: Keyboard, keys: Keys | None = None):
        # It starts by stopping a run in its first cycle, since engines poll at different times.
        self.reads, self.when, self.is_record = (ports.ready,), EVERY_CYCLE, keys is None
        self.ports, self._keys = ports, keys
        self.waiting: deque[int] = deque()  # the first is on offer
        self.values: Values = self._offer()

    def resume(self, byte: int) -> None:
        """The inputs are offering this byte already."""
        self.waiting.appendleft(byte)
        self.values = self._offer()

    def see(self, cycle: int, values: Values) -> None:
        if self.values[self.ports.valid] and values[self.ports.ready]:
            self.waiting.popleft()

    def poll(self) -> Values | None:
        if self._keys and self._keys.is_open and not self.waiting:
            self.waiting += self._keys.read()
        self.patient = bool(self._keys and self._keys.is_open and not self.waiting)
        self.when = {self.ports.ready: 1} if self.waiting else None
        before, self.values = self.values, self._offer()
        return None if self.values == before else self.values

    def _offer(self) -> Values:
        byte = self.waiting[0] if self.waiting else 0
        return {self.ports.byte: byte, self.ports.valid: int(bool(self.waiting))}


class Console:
    """Both sides, as far as a design has them. Unless it is joined up, it only takes notes."""

    def __init__(
        self,
        netlist: Netlist,
        keys: Keys | None = None,
        write: Callable[[bytes], None] | None = None,
    ):
        self._netlist = netlist
        self.printing = Printing(netlist.printer, write) if netlist.printer else None
        self.typing = Typing(netlist.keyboard, keys) if netlist.keyboard else None

    def send(self, text: Text) -> None:
        if not self.typing:
            raise no_console(self._netlist, "input")
        self.typing.waiting += as_bytes(text)
        self.typing.is_record = False

    def hooks(self, given: Values) -> list[Hook]:
        """Its inputs are left to a caller who gives them values, if there is nothing to type."""
        typing = self.typing
        if typing and (taken := given.keys() & typing.values.keys()) and not typing.is_record:
            raise LifeCircuitError(f"the console drives `{min(taken)}`", hint="do not set it")
        if typing and typing.is_record and (taken or not typing.waiting):
            typing = None
        return [hook for hook in (self.printing, typing) if hook]

    @property
    def text(self) -> str | None:
        """What has been printed, if it is kept."""
        keeps = self.printing and self.printing.is_record
        return as_text(self.printing.printed) if self.printing and keeps else None
