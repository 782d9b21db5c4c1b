"""The msgpack libraries.

`msgpack` runs on every Python and takes every message. Where they are installed, msgspec reads and
ormsgpack writes records three times as fast. Neither can do the other's half: msgspec cannot be
kept from writing sets and dates in its own way, and ormsgpack trusts the lengths that it reads.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import msgpack

ExtensionReader = Callable[[int, Any], Any]


def _if_installed(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


msgspec, ormsgpack = _if_installed("msgspec"), _if_installed("ormsgpack")


class Writer(NamedTuple):
    # Takes a value, the function that converts what is not exactly of a plain type, and `option`.
    pack: Callable[[Any, Callable[[Any], Any], int], bytes]
    option: int
    extension: Callable[[int, bytes], Any]


def _pack_any(value: Any, convert: Callable[[Any], Any], _option: int) -> bytes:
    data: bytes = msgpack.Packer(default=convert, strict_types=True).pack(value)
    return data


def _quick_writer() -> Writer:
    kinds = ("BIG_INT", "DATACLASS", "DATETIME", "ENUM", "SUBCLASS", "UUID")
    option = sum(getattr(ormsgpack, f"OPT_PASSTHROUGH_{kind}") for kind in kinds)
    return Writer(ormsgpack.packb, option, ormsgpack.Ext)


FULL_WRITER = Writer(_pack_any, 0, msgpack.ExtType)
# It raises TypeError for keys that are not text, and for more than 255 levels.
QUICK_WRITER = _quick_writer() if ormsgpack else None


_MSGSPEC_ERRORS: tuple[type[Exception], ...] = (msgspec.DecodeError,) if msgspec else ()
TOO_DEEP = (RecursionError, msgpack.StackError)
MALFORMED = (ValueError, TypeError, LookupError, msgpack.UnpackException, *_MSGSPEC_ERRORS)


def reader(read_extension: ExtensionReader) -> Callable[[Any], Any]:
    """Gives a function from bytes to a value, which raises one of TOO_DEEP and MALFORMED."""
    if msgspec is None:
        return functools.partial(msgpack.unpackb, ext_hook=read_extension, strict_map_key=False)
    decode: Callable[[Any], Any] = msgspec.msgpack.Decoder(ext_hook=read_extension).decode
    return decode


def leading_scalars(body: bytes | memoryview) -> list[Any]:
    """The elements of a list that come before its first container or extension."""
    unpacker, scalars = msgpack.Unpacker(), []
    unpacker.feed(body[:4096])
    try:
        for _ in range(unpacker.read_array_header()):
            scalar = unpacker.unpack()
            if not isinstance(scalar, int | float | str | None):
                break
            scalars.append(scalar)
    except MALFORMED:
        pass
    return scalars
