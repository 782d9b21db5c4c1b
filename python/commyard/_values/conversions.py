"""The one table of what Python's values become for Node.

Dask's workers are sent this file as source, so it imports only the standard library. Each
conversion takes one step, and the sender converts what the result holds. What is not in the table
is the sender's own business: plain values, sets, aware datetimes, plain arrays and Arrow tables.
"""

import array
import collections
import collections.abc
import dataclasses
import datetime
import enum
import functools
import os
import sys
import types
from typing import Any

Conversion = collections.abc.Callable[[Any], Any]

_UTC = datetime.timezone.utc
_MILLISECOND = datetime.timedelta(milliseconds=1)


def in_utc(moment: datetime.datetime) -> datetime.datetime:
    """Python takes a time without a zone as local."""
    if type(moment) is datetime.datetime and moment.tzinfo is _UTC:
        return moment
    return datetime.datetime.combine(moment.date(), moment.timetz()).astimezone(_UTC)


def _from_timestamp(stamp: Any) -> Any:
    """pandas takes a time without a zone as UTC."""
    return stamp.to_datetime64()


def _from_frame(frame: Any) -> Any:
    import pyarrow

    index, pandas = frame.index, sys.modules["pandas"]
    only_counts_rows = (
        index.name is None
        and (len(index) == 0 or index.dtype.kind in "iu")
        and index.nlevels == 1
        and index.equals(pandas.RangeIndex(len(index)))
    )
    return pyarrow.Table.from_pandas(frame, preserve_index=not only_counts_rows)


def _from_masked(masked: Any) -> Any:
    module = sys.modules["numpy.ma"]
    if masked is module.masked:
        return None
    return {"data": masked.data, "mask": module.getmaskarray(masked)}


def _from_array(value: Any) -> Any:
    if value.dtype.names is not None:
        return {name: value[name] for name in value.dtype.names}
    if value.dtype.kind in "OUT":
        return value.tolist()
    return sys.modules["numpy"].asarray(value)


def _from_scalar(scalar: Any) -> Any:
    kind = scalar.dtype.kind
    if kind == "f":
        return float(scalar)
    if kind in "mM" and scalar != scalar:
        return None
    if kind == "M":
        return scalar
    if kind == "m":
        return float(scalar / sys.modules["numpy"].timedelta64(1, "ms"))
    if kind == "c":
        return complex(scalar)
    return _from_array(scalar) if scalar.dtype.names is not None else scalar.item()


def _from_tensor(tensor: Any) -> Any:
    tensor = (tensor.dequantize() if tensor.is_quantized else tensor).detach().to_dense().cpu()
    # NumPy has no bfloat16 and no 8-bit floats.
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    is_foreign = is_narrow and tensor.dtype != sys.modules["torch"].float16
    return (tensor.float() if is_foreign else tensor).numpy(force=True)


def _from_dataclass(cls: type) -> Conversion:
    names = [field.name for field in dataclasses.fields(cls)]
    return lambda value: {name: getattr(value, name) for name in names}


# The first row that matches is used. A class in text is one of a library that may not be loaded.
_TABLE: list[tuple[type | str, Conversion]] = [
    (enum.Enum, lambda member: member.value),
    ("numpy.ma.MaskedArray", _from_masked),
    ("numpy.ndarray", _from_array),
    ("numpy.generic", _from_scalar),
    ("torch.Tensor", _from_tensor),
    ("pandas.DataFrame", _from_frame),
    ("pandas.Series", lambda series: series.to_frame()),
    ("pandas.Index", lambda index: index.tolist()),
    ("pandas.api.extensions.ExtensionArray", list),
    ("pandas.Timestamp", _from_timestamp),
    ("pandas.Timedelta", lambda span: span.to_timedelta64()),
    ("pandas._libs.NaTType", lambda _: None),
    ("pandas._libs.missing.NAType", lambda _: None),
    ("pydantic.BaseModel", lambda model: model.model_dump(by_alias=True)),
    (datetime.datetime, in_utc),
    (datetime.date, lambda day: datetime.datetime(day.year, day.month, day.day, tzinfo=_UTC)),
    (datetime.timedelta, lambda span: span / _MILLISECOND),
    (datetime.time, str),
    ("decimal.Decimal", str),
    ("uuid.UUID", str),
    (os.PathLike, os.fspath),
    (complex, lambda number: {"real": number.real, "imag": number.imag}),
    (collections.abc.Mapping, lambda mapping: dict(mapping.items())),
    (types.SimpleNamespace, vars),
    (list, list),
    (tuple, list),
    (range, list),
    (array.array, list),
    (collections.deque, list),
    (int, int.__int__),
    (float, float.__float__),
    (str, str.__str__),
    (bytes, bytes),
    (bytearray, bytes),
]


def is_subclass(cls: type, base: type | str) -> bool:
    """A library that has not been imported has made no value, so nothing is imported here."""
    if isinstance(base, type):
        return issubclass(cls, base)
    module, _, name = base.rpartition(".")
    return issubclass(cls, getattr(sys.modules.get(module), name, ()))


@functools.lru_cache(maxsize=1024)
def conversion_for(cls: type) -> Conversion | None:
    """The conversion gives back the value itself if that is as simple as it gets."""
    own = next((convert for base, convert in _TABLE if is_subclass(cls, base)), None)
    return own or (_from_dataclass(cls) if dataclasses.is_dataclass(cls) else None)
