"""Giving arrays away. Python cannot detach one, so it becomes read-only and cannot be resent."""

from __future__ import annotations

import bisect
import dataclasses
import weakref
from collections.abc import Mapping
from typing import Any

from ._buffers import INLINE_BYTES, address_of
from ._errors import CommError
from ._gpu.memory import DeviceArray
from ._values.arrays import is_instance


class Transfer:
    """The arrays, anywhere in a value, that the program has offered to give away."""

    def __init__(self, value: Any) -> None:
        # By where their data starts.
        self._arrays: dict[int, list[Any]] = {}
        unvisited, seen = [value], set()
        while unvisited:
            value = unvisited.pop()
            if id(value) not in seen:
                seen.add(id(value))
                unvisited += self._visit(value)

    def covers(self, address: int) -> bool:
        return address in self._arrays

    def freeze(self, address: int) -> None:
        for array in self._arrays[address]:
            if is_instance(array, "numpy", "ndarray"):
                array.flags.writeable = False

    def _visit(self, value: Any) -> list[Any]:
        """Notes an array. Gives the parts of anything else."""
        if isinstance(value, Mapping):
            return list(value.values())
        if isinstance(value, list | tuple):
            return list(value)
        if dataclasses.is_dataclass(value):
            return [getattr(value, field.name, None) for field in dataclasses.fields(value)]
        if (address := _start_of(value)) is not None:
            self._arrays.setdefault(address, []).append(value)
        return []


def _start_of(value: Any) -> int | None:
    if is_instance(value, "numpy", "ndarray"):
        return int(value.ctypes.data) if value.nbytes > INLINE_BYTES else None
    if is_instance(value, "torch", "Tensor"):
        return None if value.is_sparse else int(value.data_ptr())
    if is_instance(value, "cupy", "ndarray"):
        return int(value.data.ptr)
    return value.address if isinstance(value, DeviceArray) else None


class Given:
    """The ranges of one comm's shared memory that the program has given to the peer."""

    def __init__(self) -> None:
        # Starts and ends, in order and apart.
        self._ranges: list[tuple[int, int]] = []

    def overlaps(self, start: int, size: int) -> bool:
        after = bisect.bisect_left(self._ranges, (start + size,))
        return any(end > start for _, end in self._ranges[max(after - 1, 0) : after])

    def add(self, start: int, size: int) -> None:
        bisect.insort(self._ranges, (start, start + size))
        _in_force.add(weakref.ref(self, _in_force.discard))

    def take_back(self, start: int, size: int) -> None:
        ranges = self._ranges
        if not ranges:
            return
        first = after = bisect.bisect_left(ranges, (start + size,))
        while first > 0 and ranges[first - 1][1] > start:
            first -= 1
        del ranges[first:after]
        if not ranges:
            _in_force.discard(weakref.ref(self))


# Not a WeakSet, which cannot be read while another thread adds to it.
_in_force: set[weakref.ref[Given]] = set()


def refuse_given(frames: list[Any]) -> None:
    if not _in_force:
        return
    places = [(address_of(each), len(each)) for each in frames if type(each) is memoryview]
    for given in [reference() for reference in _in_force.copy()]:
        if given is not None and any(given.overlaps(*place) for place in places):
            raise CommError(
                "ERR_UNSENDABLE",
                "Cannot send an array that was transferred: it is the peer's now. To keep an "
                "array, send it without transfer.",
            )
