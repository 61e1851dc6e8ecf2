"""The warning for state whose source leaves its start value open."""

from __future__ import annotations

from collections.abc import Mapping

from lifecircuit.diagnostics import Span, warn

_MOST_NAMED = 8


def warn_of_chosen_starts(places: Mapping[str, Span | None], hint: str) -> None:
    """One warning for the whole design, at the earliest of the places."""
    if not places:
        return
    names = sorted(places, key=lambda name: (s.file, s.line) if (s := places[name]) else ("", 0))
    *others, last = [f"`{name}`" for name in names[:_MOST_NAMED]] + (
        [f"{len(names) - _MOST_NAMED:,} more"] if names[_MOST_NAMED:] else []
    )
    if others:
        message = f"{', '.join(others)} and {last} have no start value, so they start at 0"
    else:
        message = f"{last} has no start value, so it starts at 0"
    warn(message, places[names[0]], hint)
