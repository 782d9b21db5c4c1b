from __future__ import annotations

import ctypes
import mmap

from ._errors import CommError

# A buffer up to this size is copied into a message's first frame.
INLINE_BYTES = 16 * 1024
_ZEROED_AT_ONCE_BYTES = 32 * 2**20


def fresh_memory(size: int) -> memoryview:
    """A large block is touched only as it is filled, so a length that lies costs little."""
    try:
        if size <= _ZEROED_AT_ONCE_BYTES:
            return memoryview(bytearray(size))
        return memoryview(mmap.mmap(-1, size, access=mmap.ACCESS_COPY))
    except (MemoryError, OSError) as cause:
        message = f"There is no memory for a buffer of {size} bytes."
        raise CommError("ERR_OUT_OF_MEMORY", message) from cause


def address_of(view: memoryview) -> int:
    if view.readonly:
        # ctypes takes only what is writable. Only arrays make frames, so NumPy is there.
        import numpy

        return int(numpy.frombuffer(view, "u1").ctypes.data)
    return ctypes.addressof(ctypes.c_char.from_buffer(view))
