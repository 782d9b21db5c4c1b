from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from typing import Any

import msgpack

from .._buffers import INLINE_BYTES
from .._errors import CommError, fields_of, quote
from .._gpu.memory import DeviceArray
from .._links.link import Frame
from . import arrays, tables
from .arrays import is_instance
from .format import (
    FRAME_BUFFER,
    INLINE_BUFFER,
    KIND_DTYPES,
    MOST_NESTED_TAGS,
    TAGGED,
    Unrepresentable,
)

# What errors call the elements of a message that is a list.
Names = tuple[str, ...]

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_KEPT_PACKER_BYTES = 2**20
_REFUSALS = (Unrepresentable, TypeError, ValueError, BufferError, OverflowError)


class Encoder:
    """msgpack writes the plain values by itself, and asks `_convert` about the rest."""

    def __init__(self, peer_types: set[str]) -> None:
        self._peer_types = peer_types
        self._frames: list[Frame] = []
        # One for each level of tagged values, since a packer cannot be entered twice.
        self._packers: dict[int, Any] = {}
        self._depth = 0

    def encode(self, message: Any, names: Names = ()) -> list[Frame]:
        frames = self._frames = [b""]
        try:
            frames[0] = self._pack(message)
            return frames
        except _REFUSALS as error:
            subject, (path, reason) = "message", self._locate(message, error)
            for index, name in enumerate(names):
                if name and path.startswith(f"[{index}]"):
                    subject, path = name, path.removeprefix(f"[{index}]")
                    break
            text = f"Cannot send {subject}{path}: {reason}."
            raise CommError("ERR_UNSENDABLE", text) from None
        finally:
            self._frames = []

    def _pack(self, value: Any) -> bytes:
        depth = self._depth
        if depth > MOST_NESTED_TAGS:
            raise Unrepresentable("it is nested too deeply")
        packer = self._packers.pop(depth, None) or msgpack.Packer(default=self._convert)
        self._depth = depth + 1
        try:
            data: bytes = packer.pack(value)
        finally:
            self._depth = depth
        if len(data) <= _KEPT_PACKER_BYTES:
            self._packers[depth] = packer
        return data

    def _convert(self, value: Any) -> Any:
        if is_instance(value, "numpy", "ndarray"):
            return self._array(value)
        if is_instance(value, "numpy", "generic"):
            return self._scalar(value)
        if is_instance(value, "torch", "Tensor"):
            array, dtype = arrays.from_tensor(value)
            return self._convert(array) if dtype is None else self._array(array, dtype)
        if isinstance(value, DeviceArray):
            self._frames.append(value)
            return self._tag("DeviceArray", [len(self._frames) - 1, value.dtype, value.shape])
        if isinstance(value, datetime):
            return self._tag("Date", _milliseconds_of(value))
        if isinstance(value, int):
            return self._tag("BigInt", f"{value:x}")
        if isinstance(value, set | frozenset):
            return self._tag("Set", list(value))
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, BaseException):
            cause = {} if value.__cause__ is None else {"cause": value.__cause__}
            return self._tag("Error", fields_of(value) | cause)
        if name := tables.table_type_of(value):
            if name not in self._peer_types:
                raise Unrepresentable(f"the peer has no {name}; give it @commyard/arrow or pyarrow")
            return self._tag(name, [self._buffer(tables.encode_table(value), 0)])
        if hasattr(value, "__cuda_array_interface__"):
            return self._convert(arrays.from_cuda_interface(value))
        raise Unrepresentable(f"its type is {type(value).__name__}; convert it to plain data")

    def _array(self, array: Any, foreign_dtype: str | None = None) -> Any:
        if array.dtype.kind in "OT":
            return array.tolist()
        data, dtype = arrays.bytes_of(array)
        buffer = self._buffer(data, arrays.kind_of(dtype))
        if array.ndim == 1 and dtype in KIND_DTYPES and foreign_dtype is None:
            return buffer
        fields = {"data": buffer, "shape": array.shape, "dtype": foreign_dtype or dtype}
        return self._tag("NDArray", fields)

    def _scalar(self, scalar: Any) -> Any:
        kind = scalar.dtype.kind
        if kind in "biu":
            return scalar.item()
        if kind == "f":
            return float(scalar)
        if kind == "M":
            is_time = scalar == scalar
            return self._tag("Date", int(scalar.astype("M8[ms]").view("i8")) if is_time else _NAN)
        return self._array(scalar[...])

    def _buffer(self, data: memoryview, kind: int) -> Any:
        if len(data) <= INLINE_BYTES:
            return msgpack.ExtType(INLINE_BUFFER, bytes([kind]) + data)
        self._frames.append(data)
        index = len(self._frames) - 1
        return msgpack.ExtType(FRAME_BUFFER, bytes([kind]) + index.to_bytes(4, "big"))

    def _tag(self, name: str, data: Any) -> Any:
        # The payload is two values with no list around them.
        return msgpack.ExtType(TAGGED, self._pack((name, data))[1:])

    def _locate(self, value: Any, error: Exception) -> tuple[str, str]:
        """Follows the first part that cannot be packed by itself. Gives its path and the reason."""
        path, ancestors = "", set()
        while id(value) not in ancestors:
            ancestors.add(id(value))
            for step, part in _parts_of(value):
                try:
                    self._pack(part)
                except _REFUSALS as inner:
                    path, value, error = path + step, part, inner
                    break
            else:
                return path[:300], str(error)
        return path, "it contains itself"


_NAN = float("nan")


def _milliseconds_of(moment: datetime) -> float:
    # pandas' NaT differs from itself. A time without a zone is local, as everywhere in Python.
    if moment != moment:
        return _NAN
    if moment.tzinfo is None:
        # As a plain datetime, since pandas' Timestamp cannot take on the local zone.
        moment = datetime.combine(moment.date(), moment.time()).astimezone()
    return (moment - EPOCH) // timedelta(milliseconds=1)


def _parts_of(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return [
            (f".{key}" if isinstance(key, str) and key.isidentifier() else f"[{quote(key)}]", part)
            for key, part in value.items()
        ]
    if isinstance(value, list | tuple | set | frozenset):
        return [(f"[{index}]", part) for index, part in enumerate(value)]
    return []
