"""Stored JSON, described by msgspec classes.

To store a new field, give it a default and add it under one name to the model's class and to its
schema. Numbers, text, and tuples, mappings and dataclasses of those need nothing more.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import msgspec

T = TypeVar("T")
LARGEST = 1 << 48  # coordinates and times stay far inside 64 bits
Number = Annotated[int, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
Count = Annotated[int, msgspec.Meta(ge=0, le=LARGEST)]


class Record(msgspec.Struct, omit_defaults=True):
    """A JSON object, without the fields that have their defaults."""


class JsonRow(msgspec.Struct, array_like=True):
    """A JSON array. New fields go last, with defaults."""


def recast(source: Any, kind: Callable[..., T], /, **converted: Any) -> T:
    """Make a schema's object of a model's, or the reverse. Other fields go across by name."""
    shared = (name for name in _fields(kind) if name not in converted and hasattr(source, name))
    return kind(**{name: getattr(source, name) for name in shared}, **converted)


def _fields(kind: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return kind.__struct_fields__


def plain(stored: msgspec.Struct) -> dict[str, Any]:
    """A value for `json.dumps`, with Python's numbers for numpy's."""
    return msgspec.to_builtins(stored, enc_hook=lambda number: number.item())


def checked(data: Any, schema: type[T]) -> T:
    """What `json.loads` gave, as a `schema`. Raises ValueError, saying what is wrong and where."""
    try:
        return msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)[0].lower() + str(error)[1:]) from None
