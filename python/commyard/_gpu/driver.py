"""The calls into libcuda."""

from __future__ import annotations

import ctypes
import functools
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from .._errors import CommError

_BUFFER_ID, _DEVICE_ORDINAL = 7, 9
_RELAXED_CAPTURE = 2


@functools.cache
def library() -> Any:
    """Gives nothing where there is no usable GPU."""
    try:
        loaded = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    return loaded if loaded.cuInit(0) == 0 else None


def has_gpu() -> bool:
    return library() is not None


@functools.cache
def has_context_events() -> bool:
    return hasattr(library(), "cuCtxRecordEvent")


def call(name: str, *arguments: object) -> None:
    """Pointers and sizes must be ctypes values, since a bare int is passed as 32 bits."""
    if library() is None:
        raise CommError("ERR_CUDA", "This process has no usable NVIDIA GPU. Run nvidia-smi.")
    if status := getattr(library(), name)(*arguments):
        raise failure(name, status)


def failure(name: str, status: int) -> CommError:
    text = ctypes.c_char_p()
    library().cuGetErrorName(status, byref(text))
    return CommError("ERR_CUDA", f"{name} failed with {(text.value or b'?').decode()}.")


@functools.cache
def primary_context(ordinal: int) -> c_void_p:
    device, context = c_int(), c_void_p()
    call("cuDeviceGet", byref(device), ordinal)
    call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


class on_device:
    """Enters the context that torch and CuPy use too.

    Inside, this thread's calls do not disturb a CUDA graph that another thread is capturing.
    """

    __slots__ = ("_context", "_mode")

    def __init__(self, ordinal: int) -> None:
        self._context = primary_context(ordinal)
        self._mode = byref(c_int(_RELAXED_CAPTURE))

    def __enter__(self) -> None:
        call("cuCtxPushCurrent_v2", self._context)
        library().cuThreadExchangeStreamCaptureMode(self._mode)

    def __exit__(self, *_: object) -> None:
        library().cuThreadExchangeStreamCaptureMode(self._mode)
        library().cuCtxPopCurrent_v2(byref(c_void_p()))


def device_of(pointer: int) -> int:
    ordinal = c_int()
    call("cuPointerGetAttribute", byref(ordinal), _DEVICE_ORDINAL, c_uint64(pointer))
    return ordinal.value


def allocation_id(pointer: int) -> int:
    """It tells an allocation from a later one at the same address."""
    number = c_uint64()
    call("cuPointerGetAttribute", byref(number), _BUFFER_ID, c_uint64(pointer))
    return number.value


def allocation_of(pointer: int) -> tuple[int, int]:
    """The start and size of the allocation that a pointer lies in."""
    start, size = c_uint64(), c_size_t()
    call("cuMemGetAddressRange_v2", byref(start), byref(size), c_uint64(pointer))
    return start.value, size.value


def queue_copy(target: int, source: int, size: int, stream: int) -> None:
    """Between any two addresses, on the host or on any GPU."""
    call("cuMemcpyAsync", c_uint64(target), c_uint64(source), c_size_t(size), c_void_p(stream))
