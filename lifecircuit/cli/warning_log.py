"""The warnings of one command: printed as they come, kept for `--json`, fatal under `--strict`."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning, Span, printable

_KEY = "lifecircuit.warnings"  # in click's `Context.meta`
_MOST_PRINTED = 100


class WarningLog:
    def __init__(self) -> None:
        self.strict = False
        self._warnings: dict[str, LifeCircuitWarning] = {}  # a line built many times warns once
        self._reading = self._has_read = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        with warnings.catch_warnings():
            warnings.simplefilter("always", LifeCircuitWarning)
            show_other = warnings.showwarning

            def show(warning: Warning | str, *details: Any, **more: Any) -> None:
                if isinstance(warning, LifeCircuitWarning):
                    self._add(warning)
                else:
                    show_other(warning, *details, **more)

            warnings.showwarning = show  # type: ignore[assignment]
            yield
        self._enforce()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let a source give all its warnings before `--strict` stops the command."""
        self._reading = self._has_read = True
        try:
            yield
        finally:
            self._reading = False
        self._enforce()

    def as_json(self) -> dict[str, object]:
        """The key `warnings`, for a command that read a source or had something to say."""
        entries = [
            {"message": warning.message, **place_json(warning.span), "hint": warning.hint}
            for warning in self._warnings.values()
        ]
        return {"warnings": entries} if entries or self._has_read else {}

    def _add(self, warning: LifeCircuitWarning) -> None:
        if self._warnings.setdefault(str(warning), warning) is not warning:
            return
        if len(self._warnings) <= _MOST_PRINTED:
            hint = f" ({warning.hint})" if warning.hint else ""
            click.echo(printable(f"{warning.place}warning: {warning.message}{hint}"), err=True)
        elif len(self._warnings) == _MOST_PRINTED + 1:
            click.echo("note: there are more warnings; --json lists them all", err=True)
        if not self._reading:
            self._enforce()

    def _enforce(self) -> None:
        if self.strict and (count := len(self._warnings)):
            first = next(iter(self._warnings.values()))
            others = f" (and {count - 1:,} more)" if count > 1 else ""
            raise LifeCircuitError(
                first.message + others, first.span, "--strict makes every warning an error"
            )


def current_log() -> WarningLog:
    context = click.get_current_context(silent=True)
    return context.meta.setdefault(_KEY, WarningLog()) if context else WarningLog()


def place_json(span: Span | None) -> dict[str, object]:
    span = span or Span("")
    return {"file": span.file, "line": span.line, "column": span.column}


def _note_strict(_context: click.Context, _param: click.Parameter, wanted: bool) -> None:
    current_log().strict = wanted


STRICT = click.Option(
    ["--strict"],
    is_flag=True,
    expose_value=False,
    callback=_note_strict,
    help="Treat warnings as errors.",
)
