from __future__ import annotations

import ctypes
import math
import threading
import weakref
from collections import deque
from typing import Any

from .._buffers import address_of, fresh_memory
from .._errors import CommError
from . import driver

_MOST_IDLE_BYTES = 2**30


class DeviceArray:
    """GPU memory in C order. `torch.as_tensor(x, device="cuda")` and `cupy.asarray(x)` share it."""

    def __init__(self, pointer: int, shape: tuple[int, ...], dtype: str, owner: object) -> None:
        self.pointer = pointer
        self.shape = shape
        self.dtype = dtype
        self.nbytes = math.prod(shape) * int(dtype[2:])
        self._owner = owner

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # It has no stream, since its data was complete before it was handed out.
        data = (self.pointer, False)
        return {"shape": self.shape, "typestr": self.dtype, "data": data, "version": 3}

    def download(self) -> memoryview:
        """A copy of the bytes in host memory, once the GPU has finished its queued work."""
        host = fresh_memory(self.nbytes)
        if self.nbytes:
            driver.finish_work_on(self.pointer)
            with driver.on_device():
                driver.copy(address_of(host), self.pointer, self.nbytes)
        return host

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype!r})"


class _Pool:
    """Reuses blocks, since allocating one and having a peer map it take far longer than a copy."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # Sizes and pointers. The garbage collector appends here, in any thread.
        self._dropped: deque[tuple[int, int]] = deque()
        self._idle: list[tuple[int, int]] = []

    def allocate(self, size: int) -> DeviceArray:
        if size == 0:
            return DeviceArray(0, (0,), "|u1", None)
        step = max(512, 1 << size.bit_length() >> 3)
        rounded = -(-size // step) * step
        with self._lock:
            pointer = self._reuse(rounded) or self._grow(rounded)
        array = DeviceArray(pointer, (size,), "|u1", None)
        weakref.finalize(array, self._dropped.append, (rounded, pointer))
        return array

    def _reuse(self, size: int) -> int | None:
        if self._dropped and all(each != size for each, _ in self._idle):
            dropped = [self._dropped.popleft() for _ in range(len(self._dropped))]
            # Kernels on any stream may still be using them.
            driver.call("cuCtxSynchronize")
            self._idle += dropped
        found = next((block for block in reversed(self._idle) if block[0] == size), None)
        if found is not None:
            self._idle.remove(found)
        self._shrink_to(_MOST_IDLE_BYTES)
        return found and found[1]

    def _grow(self, size: int) -> int:
        pointer = ctypes.c_uint64()
        try:
            driver.call("cuMemAlloc_v2", ctypes.byref(pointer), ctypes.c_size_t(size))
        except CommError:
            if not self._idle:
                raise
            self._shrink_to(0)
            return self._grow(size)
        return pointer.value

    def _shrink_to(self, limit: int) -> None:
        while sum(size for size, _ in self._idle) > limit:
            driver.call("cuMemFree_v2", ctypes.c_uint64(self._idle.pop(0)[1]))


_pool = _Pool()


def copy_of(address: int, size: int) -> DeviceArray:
    """Copies bytes from the host or from any GPU to the first GPU."""
    with driver.on_device():
        array = _pool.allocate(size)
        if size:
            driver.copy(array.pointer, address, size)
    return array


def upload(data: bytes | memoryview) -> DeviceArray:
    view = memoryview(bytearray(data)) if isinstance(data, bytes) else data
    return copy_of(address_of(view) if view else 0, len(view))


def snapshot(array: DeviceArray) -> DeviceArray:
    """A copy that later changes to `array` do not reach."""
    if array.nbytes:
        driver.finish_work_on(array.pointer)
    copy = copy_of(array.pointer, array.nbytes)
    return DeviceArray(copy.pointer, array.shape, array.dtype, copy)
