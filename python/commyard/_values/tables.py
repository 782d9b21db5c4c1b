"""Arrow tables, each as one IPC stream in chunks."""

from __future__ import annotations

import functools
import importlib.util
import io
from collections import deque
from typing import Any

from .format import Unrepresentable, library

TABLE, RECORD_BATCH = "arrow.Table", "arrow.RecordBatch"


@functools.cache
def own_types() -> list[str]:
    return [TABLE, RECORD_BATCH] if importlib.util.find_spec("pyarrow") else []


def name_of(table: object) -> str:
    return TABLE if isinstance(table, library("pyarrow").Table) else RECORD_BATCH


def encode_table(table: Any) -> memoryview:
    pyarrow = library("pyarrow")
    try:
        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, table.schema) as writer:
            writer.write(table)
    except (pyarrow.ArrowException, TypeError, ValueError) as cause:
        raise Unrepresentable(f"it does not fit Arrow's format: {cause}") from None
    return memoryview(sink.getvalue()).cast("B")


def decode_table(name: str, chunks: list[Any]) -> Any:
    pyarrow = library("pyarrow")
    try:
        table = _validated(pyarrow.ipc.open_stream(_Chunks(chunks)).read_all())
    except (pyarrow.ArrowException, OSError) as cause:
        raise Unrepresentable(f"its Arrow stream is damaged ({cause})") from None
    if name == TABLE:
        return table
    return next(iter(table.to_batches()), None) or pyarrow.RecordBatch.from_pylist([], table.schema)


def _validated(table: Any) -> Any:
    """Arrow trusts offsets, and would read outside its buffers."""
    pyarrow = library("pyarrow")
    table.validate()
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        try:
            column.validate(full=True)
        except pyarrow.ArrowInvalid:
            # apache-arrow keeps times of day in a DateMillisecond, where pyarrow allows none.
            timed = _with_timestamps(field.type)
            column = pyarrow.chunked_array([chunk.view(timed) for chunk in column.chunks], timed)
            column.validate(full=True)
            table = table.set_column(index, field.with_type(timed), column)
    return table


def _with_timestamps(kind: Any) -> Any:
    pyarrow = library("pyarrow")
    is_a = pyarrow.types
    fields = [kind.field(index) for index in range(kind.num_fields)]
    fields = [field.with_type(_with_timestamps(field.type)) for field in fields]
    if is_a.is_date64(kind):
        return pyarrow.timestamp("ms", "UTC")
    if is_a.is_dictionary(kind):
        return pyarrow.dictionary(kind.index_type, _with_timestamps(kind.value_type), kind.ordered)
    if is_a.is_struct(kind):
        return pyarrow.struct(fields)
    if is_a.is_map(kind):
        return pyarrow.map_(*fields[0].type, kind.keys_sorted)
    if is_a.is_large_list(kind):
        return pyarrow.large_list(fields[0])
    if is_a.is_list(kind) or is_a.is_fixed_size_list(kind):
        return pyarrow.list_(fields[0], getattr(kind, "list_size", -1))
    return kind


class _Chunks(io.RawIOBase):
    """A file of the chunks. What lies in one chunk is read without a copy."""

    def __init__(self, chunks: list[Any]) -> None:
        self._chunks = deque(memoryview(chunk).cast("B") for chunk in chunks if len(chunk))

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> Any:
        parts = []
        while size > 0 and self._chunks:
            chunk = self._chunks.popleft()
            if len(chunk) > size:
                self._chunks.appendleft(chunk[size:])
            parts.append(chunk[:size])
            size -= len(chunk)
        return parts[0] if len(parts) == 1 else b"".join(parts)
