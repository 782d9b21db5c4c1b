"""NumPy arrays and host tensors. No library is imported before it is needed."""

from __future__ import annotations

import contextlib
import functools
import math
import operator
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from .._options import bad_argument
from .format import KIND_DTYPES, Unrepresentable, library

Shape: TypeAlias = int | Sequence[int]

BFLOAT16 = "bfloat16"
_LAST_DATE = 8_640_000_000_000_000
_PLAIN_DTYPE = re.compile(r"[<>|=]?[biufcmMSUV]\d{1,9}(\[\w+\])?|(u?int|float|complex)\d+|bool")
_PARTS = {"<f2": "<u2", "<c8": "<f4", "<c16": "<f8", "<M": "<i8", "<m": "<i8", "<U": "<u4"}


def is_instance(value: object, module: str, name: str) -> bool:
    """A library that has not been imported has made no value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def array_in(allocate: Callable[[int], memoryview], shape: Shape, dtype: Any) -> Any:
    import numpy

    lengths = [*map(operator.index, shape if isinstance(shape, Sequence) else [shape])]
    dtype = numpy.dtype(dtype)
    if dtype.hasobject or min(lengths, default=0) < 0:
        raise bad_argument("allocate() takes a shape of lengths from 0, and a dtype of plain data")
    return numpy.frombuffer(allocate(math.prod(lengths) * dtype.itemsize), dtype).reshape(lengths)


@functools.lru_cache(maxsize=256)
def kind_of(dtype: str) -> int:
    """The kind of typed array whose elements make up the items of a dtype."""
    part = _PARTS.get(dtype) or _PARTS.get(dtype[:2], dtype)
    return KIND_DTYPES.index(part) if part in KIND_DTYPES else 0


@functools.lru_cache(maxsize=256)
def typed_kind_of(dtype: Any) -> bytes | None:
    """The byte for the kind of typed array that has exactly this dtype."""
    return bytes([KIND_DTYPES.index(dtype.str)]) if dtype.str in KIND_DTYPES else None


def bytes_of(array: Any) -> tuple[memoryview, str]:
    """A NumPy array's items, little-endian and in C order, and their dtype."""
    numpy, dtype = library("numpy"), array.dtype
    if dtype.kind == "V":
        raise Unrepresentable(f"its dtype is {dtype}; send it as float32, or as bytes")
    if dtype.str[0] == ">":
        dtype = dtype.newbyteorder("<")
    return numpy.ascontiguousarray(array, dtype).reshape(-1).view("u1").data, dtype.str


def milliseconds_of(moment: Any) -> int:
    """Of a datetime64, rounded down."""
    is_coarse = library("numpy").can_cast(moment.dtype, "M8[ms]")
    with contextlib.suppress(OverflowError):
        rounded = moment.astype("M8[ms]")
        milliseconds = int(rounded.view("i8"))
        # An older NumPy lets a count in a coarser unit overflow in silence.
        overflowed = is_coarse and rounded.astype(moment.dtype) != moment
        if abs(milliseconds) <= _LAST_DATE and not overflowed:
            return milliseconds
    raise Unrepresentable("it is outside the range of a Date; check its unit")


@functools.lru_cache(maxsize=256)
def _plain_dtype(name: str) -> Any:
    if name != BFLOAT16 and not _PLAIN_DTYPE.fullmatch(name):
        raise ValueError("the dtype is not NumPy's")
    return library("numpy").dtype("<i2" if name == BFLOAT16 else name)


def restore_array(data: Any, shape: Any, dtype: Any) -> Any:
    """`shape` and `dtype` are the peer's claims."""
    try:
        if shape and min(shape) < 0:
            raise ValueError("a length is negative")
        array = library("numpy").frombuffer(data, _plain_dtype(dtype)).reshape(shape)
    except (TypeError, ValueError) as cause:
        raise Unrepresentable(f"an array's shape and dtype do not fit its data: {cause}") from None
    if not array.flags.writeable:
        array = array.copy()
    if dtype != BFLOAT16:
        return array
    torch = library("torch")
    return torch.from_numpy(array).view(torch.bfloat16)


def bfloat16_bits(tensor: Any) -> Any:
    """The bits of a tensor in host memory, if its dtype is bfloat16, which NumPy lacks."""
    torch = sys.modules["torch"]
    if tensor.dtype != torch.bfloat16:
        return None
    return tensor.detach().to_dense().cpu().resolve_neg().view(torch.int16).numpy().view("<u2")
