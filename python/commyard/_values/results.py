"""Marks the empty dicts of a result that its annotation says are Maps.

A dict is a Map in Node if a key is not text. An empty one has no key to say so.
"""

from __future__ import annotations

import collections
import collections.abc as abc
import datetime
import enum
import numbers
import types
import typing
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from . import records
from .conversions import conversion_for, is_subclass
from .format import EmptyMap
from .hints import KEY_QUALIFIERS, field_hints, with_arguments, without_alias
from .registry import registered, type_of

Marker = Callable[[Any], Any]

_NOT_TEXT = (numbers.Complex, type(None), bytes, tuple, datetime.date, datetime.timedelta)
_CONTAINERS = ("builtins", "collections", "collections.abc")
_LISTS = (list, tuple, collections.deque)
# The keys of two parts: every item of a list or value of a dict, and all that a RootModel holds.
_EACH, _ROOT = object(), object()


class _Layout(NamedTuple):
    # The classes of the values that it describes. None if its parts describe the value itself.
    classes: tuple[type, ...] | None
    parts: dict[Hashable, Any]
    is_map: bool = False


def result_marker(hint: Any) -> Marker | None:
    """Gives nothing if the annotation has no Map. The marker changes no value in place."""
    try:
        marker = _marker_for(hint, {})
    except Exception:
        # An annotation that cannot be read must not keep a handler from serving.
        return None
    if marker is None:
        return None

    def mark(value: Any) -> Any:
        try:
            return marker(value)
        except Exception:
            # The encoder says what is wrong with it, and where.
            return value

    return mark


def is_never_text(key: Any) -> bool:
    key = without_alias(type(None) if key is None else key)
    origin, arguments = typing.get_origin(key), typing.get_args(key)
    if origin is typing.Annotated:
        return is_never_text(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return all(map(is_never_text, arguments))
    if origin is typing.Literal or isinstance(key, enum.EnumMeta):
        values = (getattr(each, "value", each) for each in arguments or key)
        return all(isinstance(value, _NOT_TEXT) for value in values)
    return isinstance(origin or key, type) and issubclass(origin or key, _NOT_TEXT)


def _marker_for(hint: Any, made: dict[str, Marker | None]) -> Marker | None:
    """`made` lets an annotation refer to itself."""
    if (name := _name_of(hint)) not in made:
        made[name] = None
        if _has_map(hint, set()):
            made[name] = lambda value: marker(value)
            layout = _layout_of(hint)
            parts = {key: _marker_for(part, made) for key, part in layout.parts.items()}
            marker = _combine(layout, {key: part for key, part in parts.items() if part})
            made[name] = marker
    return made[name]


def _has_map(hint: Any, seen: set[str]) -> bool:
    if (name := _name_of(hint)) in seen:
        return False
    seen.add(name)
    layout = _layout_of(hint)
    return layout.is_map or any(_has_map(part, seen) for part in layout.parts.values())


def _name_of(hint: Any) -> str:
    """Some annotations cannot be hashed."""
    return f"{id(typing.get_origin(hint) or hint)} {hint!r}"


def _combine(layout: _Layout, parts: dict[Hashable, Marker]) -> Marker:
    classes, each = layout.classes, parts.get(_EACH)

    def mark_as_any(value: Any) -> Any:
        return next((new for part in parts.values() if (new := part(value)) is not value), value)

    def mark_inside(value: Any) -> Any:
        if not isinstance(value, classes or ()) or (registered and type_of(value)):
            return value
        if layout.is_map and not value:
            return EmptyMap()
        if not parts:
            return value
        convert = conversion_for(type(value))  # type: ignore[arg-type]
        plain: Any = value if convert is None or type(value) in (dict, list) else convert(value)
        if _ROOT in parts:
            return parts[_ROOT](plain)
        marked = plain.copy()
        for key in plain if isinstance(plain, dict) else range(len(plain)):
            if part := each or parts.get(key):
                marked[key] = part(plain[key])
        return marked

    return mark_as_any if classes is None else mark_inside


def _layout_of(hint: Any) -> _Layout:
    hint = without_alias(hint)
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated or getattr(origin, "_name", None) in (*KEY_QUALIFIERS, "Final"):
        return _Layout(None, {0: arguments[0]})
    if origin in (typing.Union, types.UnionType):
        return _Layout(None, dict(enumerate(arguments)))
    if origin in (abc.Awaitable, abc.Coroutine):
        return _Layout(None, {0: (Any, *arguments)[-1]})
    cls, (first, second) = origin or hint, (*arguments, Any, Any)[:2]
    if not isinstance(cls, type):
        return _Layout(None, {})
    if records.is_record(cls):
        fields = [] if records.has_own_serializer(cls) else records.fields_of(cls, True)
        parts: dict[Hashable, Any] = {each.name: with_arguments(each.hint, hint) for each in fields}
        # A model's dump has made plain data of the records in it.
        if is_subclass(cls, "pydantic.RootModel"):
            return _Layout((cls, dict, list), {_ROOT: parts.get("root")})
        return _Layout((dict,) if issubclass(cls, dict) else (cls, dict), parts)
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return _Layout(_LISTS, dict(enumerate(map(field_hints(cls).get, cls._fields))))
    if cls is tuple and second is not Ellipsis:
        return _Layout(_LISTS, dict(enumerate(arguments)))
    if cls.__module__ in _CONTAINERS and issubclass(cls, abc.Mapping):
        return _Layout((abc.Mapping,), {_EACH: second}, is_never_text(first))
    if cls.__module__ in _CONTAINERS and issubclass(cls, abc.Iterable | abc.AsyncIterable):
        return _Layout(_LISTS, {_EACH: first})
    return _Layout(None, {})
