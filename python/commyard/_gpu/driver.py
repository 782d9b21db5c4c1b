from __future__ import annotations

import contextlib
import ctypes
import functools
import threading
from collections.abc import Iterator
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from time import perf_counter

from .._errors import CommError

_BUFFER_ID, _DEVICE_ORDINAL = 7, 9
_DISABLE_TIMING = 2


class IpcHandle(ctypes.Structure):
    _fields_ = (("reserved", ctypes.c_ubyte * 64),)


@functools.cache
def _library() -> ctypes.CDLL | None:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    return library if library.cuInit(0) == 0 else None


def has_gpu() -> bool:
    return _library() is not None


def call(name: str, *arguments: object) -> None:
    """Pointers and sizes must be ctypes values, since a bare int is passed as 32 bits."""
    library = _library()
    if library is None:
        raise CommError("ERR_CUDA", "This process has no usable NVIDIA GPU. Run nvidia-smi.")
    if status := getattr(library, name)(*arguments):
        text = ctypes.c_char_p()
        library.cuGetErrorName(status, byref(text))
        raise CommError("ERR_CUDA", f"{name} failed with {(text.value or b'?').decode()}.")


@functools.cache
def _primary_context(ordinal: int) -> c_void_p:
    device, context = c_int(), c_void_p()
    call("cuDeviceGet", byref(device), ordinal)
    call("cuDevicePrimaryCtxRetain", byref(context), device)
    return context


@contextlib.contextmanager
def on_device(ordinal: int = 0) -> Iterator[None]:
    """Enters the context that torch and CuPy use too."""
    call("cuCtxPushCurrent_v2", _primary_context(ordinal))
    try:
        yield
    finally:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))


def device_of(pointer: int) -> int:
    ordinal = c_int()
    call("cuPointerGetAttribute", byref(ordinal), _DEVICE_ORDINAL, c_uint64(pointer))
    return ordinal.value


def allocation_id(pointer: int) -> int:
    number = c_uint64()
    call("cuPointerGetAttribute", byref(number), _BUFFER_ID, c_uint64(pointer))
    return number.value


def allocation_of(pointer: int) -> tuple[int, int]:
    """The start and size of the allocation that a pointer lies in."""
    start, size = c_uint64(), c_size_t()
    call("cuMemGetAddressRange_v2", byref(start), byref(size), c_uint64(pointer))
    return start.value, size.value


@functools.cache
def _copy_stream() -> c_void_p:
    stream, non_blocking = c_void_p(), 1
    call("cuStreamCreate", byref(stream), non_blocking)
    return stream


def copy(target: int, source: int, size: int) -> None:
    """Copies between any two addresses, and waits for that alone. Call it on the first device."""
    call("cuMemcpyAsync", c_uint64(target), c_uint64(source), c_size_t(size), _copy_stream())
    call("cuStreamSynchronize", _copy_stream())


def finish_work_on(pointer: int) -> None:
    """Waits for every stream of a pointer's device, since any of them may be writing there."""
    with on_device(device_of(pointer)):
        call("cuCtxSynchronize")


_events = threading.local()


def falls_idle_within(seconds: float) -> bool:
    """Polls the first device's queued work. Drivers before CUDA 12.5 cannot, and give False."""
    library = _library()
    if library is None or not hasattr(library, "cuCtxRecordEvent"):
        return False
    with contextlib.suppress(CommError), on_device():
        if not hasattr(_events, "own"):
            _events.own = c_void_p()
            call("cuEventCreate", byref(_events.own), _DISABLE_TIMING)
        call("cuCtxRecordEvent", _primary_context(0), _events.own)
        deadline = perf_counter() + seconds
        while perf_counter() < deadline:
            if library.cuEventQuery(_events.own) == 0:
                return True
    return False
