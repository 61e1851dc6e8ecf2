"""A screen stands to the left of the core, with the heads of its rows towards it.

A head's lane would hit the next head, so they stand in a wedge, and the lanes come from outside it.
"""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.layout.panel import Fixture, Panel
from lifecircuit.library.font import LINE_HEIGHT
from lifecircuit.library.screen import PITCH, STAGGER, screen_row
from lifecircuit.life.gliders import SYMMETRIES
from lifecircuit.mapping.network import Screen

_FROM_BELOW, _FROM_ABOVE = (SYMMETRIES.index((-1, 0, 0, down)) for down in (1, -1))
_TIP = 130  # cells from the core to the spaceships of the nearest head
_TAIL = 16
_MARGIN = 80  # above and below, where the outermost lanes come in


def screen_height(screen: Screen | None) -> int:
    return PITCH * len(screen.rows) + 2 * _MARGIN if screen else 0


def _leads(screen: Screen) -> list[int]:
    count = len(screen.rows)
    return [row + 1 if 2 * row < count else count - 1 - row for row in range(count)]


def attach_screen(panel: Panel, screen: Screen | None, height: int) -> Panel:
    """Add it to the panel of a core that is so tall."""
    if screen is None:
        return panel
    leads, top = _leads(screen), (height - screen_height(screen)) // 4 * 2 + _MARGIN
    right = (panel.box.left - _TIP - STAGGER * max(leads)) // 2 * 2
    for row, (node, lead) in enumerate(zip(screen.rows, leads, strict=True)):
        symmetry = _FROM_ABOVE if 2 * row < len(leads) else _FROM_BELOW
        x, y = right + STAGGER * lead, top + PITCH * row + PITCH // 2
        panel.fixtures[node] = Fixture(screen_row(lead, screen.columns), symmetry, x, y)
    left, below = right - PITCH * screen.columns, top + PITCH * len(leads) + LINE_HEIGHT // 2
    panel.write(screen.name, (left + right) // 2, below, screen.name)
    return replace(panel, box=panel.box._replace(left=left - _TAIL))
