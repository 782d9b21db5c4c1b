from __future__ import annotations

import functools
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import msgpack

from .._errors import CommError, from_failure, quote, violation
from .._gpu import driver
from .._gpu.memory import DeviceArray, upload
from .._links.link import Frame, HostFrame, Link, size_of
from . import tables
from .arrays import library, restore_array
from .encoder import EPOCH
from .format import (
    DEVICE_DTYPES,
    FRAME_BUFFER,
    INLINE_BUFFER,
    KIND_DTYPES,
    LAST_KIND,
    MOST_NESTED_TAGS,
    TAGGED,
    UNDEFINED,
    Unrepresentable,
)


class Undecodable(NamedTuple):
    """A sound message that holds what Python cannot. In `rest`, such values are None."""

    error: CommError
    rest: Any


class Decoder:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._frames: list[Frame | None] = []
        self._problem: str | None = None
        self._depth = 0

    def decode(self, body: HostFrame, frames: list[Frame]) -> Any:
        """Raises ERR_PROTOCOL if the message is malformed."""
        self._frames = [None, *frames[1:]]
        self._problem, self._depth = None, 0
        try:
            message = msgpack.unpackb(body, ext_hook=self._extension, strict_map_key=False)
        except (ValueError, TypeError, LookupError, msgpack.UnpackException) as cause:
            raise violation(f"a message is malformed ({quote(cause)})") from cause
        finally:
            self._frames = []
        if self._problem is None:
            return message
        text = f"A message holds a value that cannot be read here: {self._problem}."
        return Undecodable(CommError("ERR_UNDECODABLE", text), message)

    def _extension(self, code: int, data: bytes) -> Any:
        try:
            if code == INLINE_BUFFER:
                return _restore_buffer(data[0], data[1:])
            if code == FRAME_BUFFER and len(data) == 5:
                frame = self._claim(int.from_bytes(data[1:], "big"))
                if isinstance(frame, DeviceArray):
                    raise ValueError("a buffer is in GPU memory")
                return _restore_buffer(data[0], frame)
            if code == TAGGED:
                return self._tagged(data)
            if code != UNDEFINED:
                raise ValueError(f"it has the unknown extension {code}")
        except Unrepresentable as problem:
            self._problem = self._problem or str(problem)
        return None

    def _claim(self, index: int) -> Frame:
        frame, self._frames[index] = self._frames[index], None
        if frame is None or index < 0:
            raise ValueError("a frame serves twice")
        return frame

    def _tagged(self, payload: bytes) -> Any:
        if self._depth >= MOST_NESTED_TAGS:
            raise Unrepresentable("it is nested too deeply")
        self._depth += 1
        pair = b"\x92" + payload
        name, data = msgpack.unpackb(pair, ext_hook=self._extension, strict_map_key=False)
        self._depth -= 1
        if self._problem is not None:
            return None
        match name, data:
            case "NDArray", dict():
                return restore_array(data["data"], data["shape"], data["dtype"])
            case "DeviceArray", [int(index), str(dtype), list(shape)]:
                return self._device_array(self._claim(index), dtype, shape)
            case "Date", int() | float():
                return _date_of(data)
            case "BigInt", str():
                return int(data, 16)
            case "Map", list() if len(data) % 2 == 0:
                return _keyed(data[::2], data[1::2])
            case "Set", list():
                return set(_keyed(data, data))
            case "Error", dict():
                return from_failure(data)
            case tables.TABLE | tables.RECORD_BATCH, list():
                return tables.decode_table(name, data)
            case "Payload", _:
                raise Unrepresentable("it is a Dask payload, and nothing is ever unpickled")
        raise ValueError(f"it has a bad or unknown {quote(name)}")

    def _device_array(self, frame: Frame, dtype: str, shape: list[Any]) -> Any:
        if dtype not in DEVICE_DTYPES or not all(isinstance(n, int) and n >= 0 for n in shape):
            raise ValueError("a GPU array has a bad dtype or shape")
        if DeviceArray(0, tuple(shape), dtype, None).nbytes != size_of(frame):
            raise ValueError("a GPU array's shape and dtype do not fit its data")
        if not isinstance(frame, DeviceArray):
            self._link.staged_bytes += len(frame)
            if not driver.has_gpu():
                return restore_array(frame, shape, dtype)
            try:
                frame = upload(frame)
            except CommError as error:
                raise Unrepresentable(f"it cannot be put on the GPU ({error})") from None
        return DeviceArray(frame.pointer, tuple(shape), dtype, frame)


def _restore_buffer(kind: int, data: HostFrame) -> Any:
    if kind < len(KIND_DTYPES):
        writable = bytearray(data) if isinstance(data, bytes) else data
        return library("numpy").frombuffer(writable, _dtype_of(kind))
    if kind > LAST_KIND:
        raise ValueError("a buffer has an unknown kind")
    return bytes(data)


@functools.cache
def _dtype_of(kind: int) -> Any:
    return library("numpy").dtype(KIND_DTYPES[kind])


def _date_of(milliseconds: float) -> datetime:
    try:
        return EPOCH + timedelta(milliseconds=milliseconds)
    except (OverflowError, ValueError):
        raise Unrepresentable("a Date is invalid, or outside the years 1 to 9999") from None


def _keyed(keys: list[Any], values: list[Any]) -> dict[Any, Any]:
    try:
        entries = dict(zip(map(_hashable, keys), values, strict=True))
    except (TypeError, RecursionError):
        raise Unrepresentable("a Map's key or a Set's member is not hashable") from None
    if len(entries) < len(keys):
        raise Unrepresentable("two keys of a Map, or members of a Set, are equal in Python")
    return entries


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
