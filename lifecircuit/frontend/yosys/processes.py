"""Edits to `always` blocks, in Yosys's text form RTLIL, where its `proc` would misread them.

RTLIL indents each level of a process by two spaces.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import count

from lifecircuit.diagnostics import Span, warn
from lifecircuit.frontend.yosys.modules import Source, find_place

RESET_RULE = "$__reset"  # Yosys passes a cell of such a name through unchecked
Z_IN_SOURCE = r"(?i)'s?[bhod]?\s*[0-9a-fx_]*z|\b(?:bufif|notif)[01]\b"

_ONLY_Z = re.compile(r"(?i)'s?[bhod]?\s*z[z_]*\b|\b(?:bufif|notif)[01]\b")
_UNKNOWN = re.compile(r"(?<!\S)[0-9]+'s?[-01]*[xz]")
_ITEM = re.compile(
    r"(?P<notes>(?:^ +attribute .*\n)*+)(?P<indent>^ +)case (?P<values>.*[0-9]'s?[-01]*[xz].*)\n"
    r"(?P<body>(?:(?P=indent) .*\n)*+)",
    re.MULTILINE,
)
_SWITCH_PLACE = r'^{0}attribute \\src "(.*)"\n(?:{0}attribute .*\n)*{0}switch '
_PROCESS = re.compile(r"^  process .*\n(?:   .*\n)*+  end\n", re.MULTILINE)
_RULE = re.compile(r"^    sync (high|low) (.*)\n((?:      update .*\n)*+)", re.MULTILINE)
_UPDATE = re.compile(r"update (\{.*?(?<= )\}|\S+(?: \[[0-9:]+\])?) (.*)")
_BLOCK = re.compile(
    r"(?P<notes>(?:^  attribute .*\n)*+)^  (?:cell|process) .*\n(?:   .*\n)*+", re.MULTILINE
)
_LINES = re.compile(r'\\src "([^":]+):([0-9]+)[.0-9]*-([0-9]+)')
# Yosys's own temporaries, as in `$0$memwr$...`, start as a true x.
_DATA_LINE = re.compile(r"^ +(?:assign (?!\$[0-9]*\$)|connect \\[AB] ).*'x.*", re.MULTILINE)


def drop_unknown_items(design: str, sources: Mapping[str, Source], file: Span) -> str:
    """A `case` item with an x or z that is no wildcard never matches. Yosys takes it for one."""

    def drop(item: re.Match[str]) -> str:
        values = item["values"].split(" , ")
        kept = [value for value in values if not _UNKNOWN.search(value)]
        body = _ITEM.sub(drop, item["body"])
        if kept != values:
            pattern = _SWITCH_PLACE.format(item["indent"][2:])
            places = re.findall(pattern, item.string[: item.start()], re.MULTILINE)
            warn(
                "an item of this `case` has an x or z, so it never matches",
                find_place(places[-1] if places else "", sources) or file,
                "for wildcards, use `casez` and `?`",
            )
        return f"{item['notes']}{item['indent']}case {' , '.join(kept)}\n{body}" if kept else ""

    return _ITEM.sub(drop, design)


def lift_competing_resets(design: str) -> str:
    """Turn several asynchronous resets of one block into cells that keep their order.

    Older versions of Yosys let a clear win over a set, whichever the block tests first.
    """
    numbers = count()

    def lift(process: re.Match[str]) -> str:
        rules = _RULE.findall(process[0])
        if len(rules) < 2:
            return process[0]
        cells = [
            f"  cell {RESET_RULE} $reset{next(numbers)}\n"
            f"    parameter \\PRIORITY {-rank}\n"
            f"    parameter \\ALOAD_POLARITY {int(level == 'high')}\n"
            f"    connect \\ALOAD {signal}\n    connect \\Q {target}\n    connect \\AD {value}\n"
            "  end\n"
            for rank, (level, signal, updates) in enumerate(rules, -len(rules))
            for target, value in _UPDATE.findall(updates)
        ]
        return _RULE.sub("", process[0]) + "".join(cells)

    return _PROCESS.sub(lift, design)


def restore_z(design: str, code: Mapping[str, str]) -> str:
    """Older versions of Yosys write a constant that is all z as x. The source tells them apart."""
    lines_with_z = {
        staged: {n for n, line in enumerate(text.split("\n"), 1) if _ONLY_Z.search(line)}
        for staged, text in code.items()
    }
    if not any(lines_with_z.values()) or re.search(r"[0-9]'z+\s", design):
        return design

    def restore(block: re.Match[str]) -> str:
        place = _LINES.search(block["notes"])  # a plain `assign` has none
        if place and lines_with_z.get(place[1], set()).isdisjoint(
            range(int(place[2]), int(place[3]) + 1)
        ):
            return block[0]
        return _DATA_LINE.sub(lambda line: re.sub(r"([0-9]+)'x(?!\S)", _all_z, line[0]), block[0])

    return _BLOCK.sub(restore, design)


def _all_z(constant: re.Match[str]) -> str:
    return f"{constant[1]}'{'z' * int(constant[1])}"
