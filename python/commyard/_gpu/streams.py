"""Which streams an array's work is on, and waiting for that work alone."""

from __future__ import annotations

import contextlib
import functools
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from ctypes import byref, c_int, c_void_p
from typing import Any

from .._errors import CommError
from . import driver

LEGACY_STREAM, PER_THREAD_STREAM = 1, 2
# Stands for the whole device. Using it spoils a graph that is being captured, and before CUDA 12.5
# it blocks.
EVERY_STREAM = -1
_NON_BLOCKING, _WITHOUT_TIMING, _NOT_READY = 1, 2, 600
# Most work ends within this, which is sooner than a thread could report it.
_BRIEF_SECONDS = 0.0005

_spare_events: defaultdict[int, list[c_void_p]] = defaultdict(list)


class Work:
    """What some streams of one device had queued when it was made. Make it on that device."""

    __slots__ = ("_device", "_events", "_used")

    def __init__(self, device: int, streams: Iterable[int], used: object = None) -> None:
        """`used` is kept alive until the work is seen to have ended."""
        self._device = device
        self._used = used
        self._events: list[c_void_p] = []
        for stream in streams:
            if stream != EVERY_STREAM:
                driver.call("cuEventRecord", self._new_event(), c_void_p(stream))
            elif driver.has_context_events():
                driver.call("cuCtxRecordEvent", driver.primary_context(device), self._new_event())
            else:
                driver.call("cuCtxSynchronize")

    def precede(self, stream: int) -> None:
        for event in self._events:
            if stream != EVERY_STREAM:
                driver.call("cuStreamWaitEvent", c_void_p(stream), event, 0)
            elif driver.has_context_events():
                driver.call("cuCtxWaitEvent", driver.primary_context(self._device), event)
            else:
                self.wait()

    def ends_within(self, seconds: float = _BRIEF_SECONDS) -> bool:
        deadline, query = time.perf_counter() + seconds, driver.library().cuEventQuery
        with driver.on_device(self._device):
            for event in self._events:
                while status := query(event):
                    if status != _NOT_READY:
                        raise driver.failure("A kernel or a copy", status)
                    if time.perf_counter() >= deadline:
                        return False
        self._used = None
        return True

    def wait(self) -> None:
        pause = _BRIEF_SECONDS
        while not self.ends_within(pause):
            pause = 0
            time.sleep(0.0001)

    def _new_event(self) -> c_void_p:
        try:
            event = _spare_events[self._device].pop()
        except IndexError:
            event = c_void_p()
            driver.call("cuEventCreate", byref(event), _WITHOUT_TIMING)
        self._events.append(event)
        return event

    def __del__(self, spare: Any = _spare_events) -> None:
        spare[self._device].extend(self._events)


@contextlib.contextmanager
def in_order_with(device: int, streams: list[int]) -> Iterator[None]:
    """What is queued inside on the first stream keeps its place in the others' order too."""
    first, *others = streams
    Work(device, others).precede(first)
    yield
    for other in others:
        Work(device, [first]).precede(other)


@functools.cache
def copy_stream(device: int) -> int:
    """commyard's own. Nothing that waits for the program's work is ever queued on it."""
    stream = c_void_p()
    with driver.on_device(device):
        driver.call("cuStreamCreate", byref(stream), _NON_BLOCKING)
    return stream.value or 0


def current_streams(device: int) -> list[int]:
    """Where this thread's torch and CuPy queue their work."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    streams = []
    if torch is not None and torch.cuda.is_initialized():
        streams.append(torch.cuda.current_stream(device).cuda_stream)
    if cupy is not None:
        streams.append(cupy.cuda.get_current_stream(device).ptr)
    return distinct(streams) or [LEGACY_STREAM]


def distinct(streams: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(stream or LEGACY_STREAM for stream in streams))


def is_capturing(stream: int) -> bool:
    """Whether a CUDA graph is being captured on it. Call it on the stream's device."""
    status = c_int()
    failed = driver.library().cuStreamIsCapturing(c_void_p(stream), byref(status))
    return bool(failed or status.value)


def refuse_capture(stream: int) -> None:
    if stream != EVERY_STREAM and is_capturing(stream):
        message = "The GPU array has no values while a CUDA graph is being captured."
        raise CommError("ERR_BAD_ARGUMENT", message)
