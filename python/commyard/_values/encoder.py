from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime, timedelta
from typing import Any

from .._buffers import INLINE_BYTES
from .._errors import CommError, fields_of, quote
from .._gpu import dlpack
from .._gpu.foreign import frame_of
from .._gpu.memory import DeviceArray
from . import arrays, tables
from .conversions import conversion_for, in_utc, is_subclass
from .format import (
    EPOCH,
    FRAME_BUFFER,
    INLINE_BUFFER,
    KIND_DTYPES,
    MOST_NESTED_TAGS,
    TAGGED,
    EmptyMap,
    Frame,
    Unrepresentable,
    library,
)
from .packing import FULL_WRITER, QUICK_WRITER, Writer
from .paths import Names, Path, spell
from .registry import ValueType, registered, type_of

__all__ = ["Encoder", "Names"]

# What both writers take as it is. An int is not among them, since it may be too large.
_PLAIN = frozenset([type(None), bool, float, str, bytes, bytearray, list, dict])
_MILLISECOND = timedelta(milliseconds=1)
# The search for a value that cannot be sent goes this deep.
_MOST_STEPS = 100


class Encoder:
    """Safe in any thread. A large buffer's frame is a view of the program's own memory."""

    def __init__(self, peer_types: set[str]) -> None:
        self._peer_types = peer_types
        # Most messages leave no trace in their encoding, which can then serve the next.
        self._unused: list[_Encoding] = []

    def encode(self, message: Any, names: Names = ()) -> list[Frame]:
        """Raises ERR_UNSENDABLE with the path to the value."""
        if QUICK_WRITER is not None:
            try:
                encoding = self._unused.pop()
            except IndexError:
                encoding = _Encoding(self._peer_types, QUICK_WRITER)
            try:
                first = encoding.pack(message, encoding.convert, encoding.option)
            except TypeError:
                # The quick writer turns whatever was raised into this.
                if encoding.interruption is not None:
                    raise encoding.interruption from None
            else:
                if encoding.frames:
                    return [first, *encoding.frames]
                self._unused.append(encoding)
                return [first]
        encoding = _Encoding(self._peer_types, FULL_WRITER)
        try:
            first = encoding.pack(message, encoding.convert, encoding.option)
            return [first, *encoding.frames]
        except Exception as error:
            path, reason = self._locate(message, error)
        text = f"Cannot send {spell('message', path, names)}: {reason}."
        raise CommError("ERR_UNSENDABLE", text)

    def _locate(self, value: Any, error: Exception) -> tuple[Path, str]:
        """Follows the first part that cannot be packed by itself. Gives its path and the reason."""
        path: Path = ()
        ancestors: dict[int, Any] = {}
        while id(value) not in ancestors and len(path) < _MOST_STEPS:
            ancestors[id(value)] = value
            for key, part in _parts_of(value):
                try:
                    FULL_WRITER.pack(part, _Encoding(self._peer_types, FULL_WRITER).convert, 0)
                except Exception as inner:
                    path, value, error = (*path, key), part, inner
                    break
            else:
                return path, _reason_of(error)
        return path, "it contains itself" if id(value) in ancestors else _reason_of(error)


class _Encoding:
    """One message. The writer packs the plain values by itself, and asks about the rest."""

    __slots__ = ("_depth", "_extension", "_peer_types", "frames", "interruption", "option", "pack")

    def __init__(self, peer_types: set[str], writer: Writer) -> None:
        # Those after the first.
        self.frames: list[Frame] = []
        self.interruption: BaseException | None = None
        self._peer_types = peer_types
        self.pack, self.option, self._extension = writer
        self._depth = 0

    def convert(self, value: Any) -> Any:
        """Gives what the writer takes as it is."""
        try:
            if registered and type(value) not in (int, tuple) and (own := type_of(value)):
                return self._registered(own, value)
            return _method_for(type(value))(self, value)  # type: ignore[arg-type]
        except BaseException as error:
            if not isinstance(error, Exception):
                self.interruption = error
            raise

    def _by_table(self, value: Any) -> Any:
        conversion = conversion_for(type(value))  # type: ignore[arg-type]
        if conversion is None:
            kind = type(value).__name__
            raise Unrepresentable(
                f"its type is {kind}; convert it to plain data, or call commyard.register_type()"
            )
        simpler = conversion(value)
        return simpler if type(simpler) in _PLAIN else self.convert(simpler)

    def _registered(self, value_type: ValueType, value: Any) -> Any:
        self._require(value_type.name, "register it there too")
        data = value_type.encode(value)
        if data is value:
            raise Unrepresentable("the encode of its register_type() returned it unconverted")
        return self._tag(value_type.name, data)

    def _require(self, name: str, fix: str) -> None:
        if name not in self._peer_types:
            raise Unrepresentable(f"the peer has no {name}; {fix}")

    def _int(self, number: int) -> Any:
        return number if -(2**63) <= number < 2**64 else self._tag("BigInt", f"{number:x}")

    def _set(self, members: Iterable[Any]) -> Any:
        return self._tag("Set", list(members))

    def _empty_map(self, _: EmptyMap) -> Any:
        return self._tag("Map", [])

    def _datetime(self, moment: datetime) -> Any:
        return self._tag("Date", (in_utc(moment) - EPOCH) // _MILLISECOND)

    def _datetime64(self, moment: Any) -> Any:
        return None if moment != moment else self._tag("Date", arrays.milliseconds_of(moment))

    def _error(self, error: BaseException) -> Any:
        cause = {} if error.__cause__ is None else {"cause": error.__cause__}
        return self._tag("Error", fields_of(error) | cause)

    def _table(self, table: Any) -> Any:
        name = tables.name_of(table)
        self._require(name, "install @commyard/arrow or pyarrow there")
        return self._tag(name, [self._buffer(tables.encode_table(table), 0)])

    def _array(self, array: Any) -> Any:
        kind = arrays.typed_kind_of(array.dtype)
        if kind is None:
            is_plain = array.dtype.kind not in "OUT" and array.dtype.names is None
            return self._shaped(array) if is_plain else self._by_table(array)
        if array.nbytes <= INLINE_BYTES:
            buffer = self._extension(INLINE_BUFFER, kind + array.tobytes())
        else:
            in_order = array if array.flags.c_contiguous else array.copy()
            buffer = self._buffer(in_order.data.cast("B"), kind[0])
        if array.ndim == 1:
            return buffer
        fields = {"data": buffer, "shape": [*array.shape], "dtype": KIND_DTYPES[kind[0]]}
        return self._tag("NDArray", fields)

    def _shaped(self, array: Any, foreign_dtype: str | None = None) -> Any:
        data, dtype = arrays.bytes_of(array)
        buffer = self._buffer(data, arrays.kind_of(dtype))
        if array.ndim == 1 and dtype in KIND_DTYPES and foreign_dtype is None:
            return buffer
        fields = {"data": buffer, "shape": list(array.shape), "dtype": foreign_dtype or dtype}
        return self._tag("NDArray", fields)

    def _tensor(self, tensor: Any) -> Any:
        if tensor.is_cuda:
            return self._on_device(tensor)
        bits = arrays.bfloat16_bits(tensor)
        return self._by_table(tensor) if bits is None else self._shaped(bits, arrays.BFLOAT16)

    def _on_device(self, value: Any) -> Any:
        array = frame_of(value)
        self.frames.append(array)
        return self._tag("DeviceArray", [len(self.frames), array.dtype, list(array.shape)])

    def _other(self, value: Any) -> Any:
        if hasattr(value, "__cuda_array_interface__"):
            return self._on_device(value)
        if not hasattr(value, "__dlpack_device__"):
            return self._by_table(value)
        if value.__dlpack_device__()[0] == dlpack.CPU:
            return self._array(library("numpy").from_dlpack(value))
        return self._on_device(value)

    def _buffer(self, data: memoryview, kind: int) -> Any:
        if len(data) <= INLINE_BYTES:
            return self._extension(INLINE_BUFFER, bytes([kind]) + data)
        self.frames.append(data)
        index = len(self.frames)
        return self._extension(FRAME_BUFFER, bytes([kind]) + index.to_bytes(4, "big"))

    def _tag(self, name: str, data: Any) -> Any:
        if self._depth >= MOST_NESTED_TAGS:
            raise Unrepresentable("it is nested too deeply")
        self._depth += 1
        pair = self.pack([name, data], self.convert, self.option)
        self._depth -= 1
        # The payload is two values with no list around them.
        return self._extension(TAGGED, pair[1:])


Method = Callable[[_Encoding, Any], Any]

# The values that have a form of their own on the wire. The table converts their subclasses.
_BY_EXACT_CLASS: dict[str, Method] = {
    "builtins.int": _Encoding._int,
    "datetime.datetime": _Encoding._datetime,
    "numpy.ndarray": _Encoding._array,
    "numpy.datetime64": _Encoding._datetime64,
}
_BY_BASE_CLASS: list[tuple[type | str, Method]] = [
    ("torch.Tensor", _Encoding._tensor),
    ("pyarrow.Table", _Encoding._table),
    ("pyarrow.RecordBatch", _Encoding._table),
    (DeviceArray, _Encoding._on_device),
    (EmptyMap, _Encoding._empty_map),
    (set, _Encoding._set),
    (frozenset, _Encoding._set),
    (BaseException, _Encoding._error),
]


@functools.lru_cache(maxsize=1024)
def _method_for(cls: type) -> Method:
    exact = _BY_EXACT_CLASS.get(f"{cls.__module__}.{cls.__qualname__}")
    by_base = (method for base, method in _BY_BASE_CLASS if is_subclass(cls, base))
    otherwise = _Encoding._by_table if conversion_for(cls) else _Encoding._other
    return exact or next(by_base, otherwise)


def _reason_of(error: Exception) -> str:
    if isinstance(error, Unrepresentable | CommError):
        return str(error)[:1].lower() + str(error)[1:].removesuffix(".")
    if isinstance(error, RecursionError) or "recursion limit" in str(error):
        return "it is nested too deeply"
    return "converting it raised " + quote("{name}: {message}".format_map(fields_of(error)))


def _parts_of(value: Any) -> Iterable[tuple[Hashable, Any]]:
    try:
        if type(value) not in _PLAIN and (own := type_of(value)):
            value = own.encode(value)
        elif conversion := conversion_for(type(value)):  # type: ignore[arg-type]
            value = conversion(value)
    except Exception:
        return ()
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list | set | frozenset) else ()
