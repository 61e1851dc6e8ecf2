"""The bytes of a character or a string, as it is written between its quotes."""

from __future__ import annotations

import re

from lifecircuit.diagnostics import LifeCircuitError, Span

_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"e": b"\x1b", b"0": b"\0"}
_ESCAPES |= {mark: mark for mark in (b"\\", b"'", b'"')}


def text_bytes(written: str, span: Span) -> bytes:
    def unescape(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return bytes([int(found[1], 16)])
        if found[2] not in _ESCAPES:
            known = " ".join(f"\\{mark.decode()}" for mark in _ESCAPES)
            message = f"there is no escape `{found[0].decode(errors='replace')}`"
            raise LifeCircuitError(message, span, f"the escapes are {known} and \\x41")
        return _ESCAPES[found[2]]

    data = written.encode(errors="surrogateescape")
    return re.sub(rb"\\(?:x([0-9a-fA-F]{2})|(.?))", unescape, data)


def character_code(written: str, span: Span) -> int:
    data = text_bytes(written, span)
    if len(data) != 1:
        hint = f'`text("{written}")` is the list of them'
        raise LifeCircuitError(f"`{written}` takes {len(data)} bytes in UTF-8", span, hint)
    return data[0]
