"""Reuses GPU memory, since allocating it takes far longer than a copy."""

from __future__ import annotations

import ctypes
import functools
import threading
from collections import defaultdict, deque

from .._errors import CommError
from . import driver
from .streams import EVERY_STREAM, Work, current_streams, is_capturing

_MOST_IDLE_BYTES = 2**30
_MOST_SUSPECT_BYTES, _MOST_SUSPECTS = 128 * 2**20, 64


class Block:
    __slots__ = ("address", "is_exposed", "size", "work")

    def __init__(self, address: int, size: int) -> None:
        self.address = address
        self.size = size
        # What must end before it is reused.
        self.work: Work | None = None
        # The program has its address, and so may have queued kernels for it on any stream.
        self.is_exposed = False


class Lease:
    """Its block goes back when the last reference to it dies."""

    __slots__ = ("_dropped", "block")

    def __init__(self, block: Block, dropped: deque[Block]) -> None:
        self.block = block
        self._dropped = dropped

    def __del__(self) -> None:
        self._dropped.append(self.block)


class Pool:
    def __init__(self, device: int) -> None:
        self._device = device
        self._lock = threading.Lock()
        # The garbage collector appends here, in any thread.
        self._dropped: deque[Block] = deque()
        # Dropped after they were exposed, and so not to be reused before `tidy`.
        self._suspects: list[Block] = []
        self._idle: defaultdict[int, deque[Block]] = defaultdict(deque)
        self._suspect_bytes = self._idle_bytes = 0

    def allocate(self, size: int) -> Lease:
        """Waits for no kernel, unless the device is full. Call it on the pool's device."""
        size = _rounded(size)
        with self._lock:
            self._collect()
            idle = self._idle[size]
            if idle and (idle[0].work is None or idle[0].work.ends_within(0)):
                block = idle.popleft()
                self._idle_bytes -= size
                block.work, block.is_exposed = None, False
                return Lease(block, self._dropped)
            return Lease(self._grow(size), self._dropped)

    def backlog(self, size: int) -> Work | None:
        """What an incoming array should wait for, lest a long kernel let arrays fill the device."""
        if self._idle_bytes <= _MOST_IDLE_BYTES:
            return None
        with self._lock:
            self._collect()
            idle = self._idle[_rounded(size)]
            work = idle[0].work if idle else None
        return None if work is None or work.ends_within(0) else work

    def tidy(self) -> None:
        """Does what concerns the whole device.

        Call it only from the program's own code, which then is not in the middle of capturing a
        graph on a stream that is unknown here.
        """
        with self._lock:
            self._collect()
            is_due = (
                len(self._suspects) >= _MOST_SUSPECTS
                or self._suspect_bytes >= _MOST_SUSPECT_BYTES
                or self._idle_bytes > _MOST_IDLE_BYTES
            )
            if not is_due:
                return
            with driver.on_device(self._device):
                if any(map(is_capturing, current_streams(self._device))):
                    return
                work = self._clear_suspects()
                # Freeing memory waits for the whole device.
                if self._idle_bytes > _MOST_IDLE_BYTES and work.ends_within():
                    self._shrink_to(_MOST_IDLE_BYTES)

    def _collect(self) -> None:
        while self._dropped:
            block = self._dropped.popleft()
            if block.is_exposed:
                self._suspects.append(block)
                self._suspect_bytes += block.size
            else:
                self._idle[block.size].appendleft(block)
                self._idle_bytes += block.size

    def _clear_suspects(self) -> Work:
        """They come last in line, since they wait for every stream."""
        work = Work(self._device, [EVERY_STREAM])
        for block in self._suspects:
            block.work = work
            self._idle[block.size].append(block)
        self._idle_bytes += self._suspect_bytes
        self._suspects, self._suspect_bytes = [], 0
        return work

    def _grow(self, size: int) -> Block:
        address = ctypes.c_uint64()
        try:
            driver.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(size))
        except CommError:
            if not (self._idle_bytes or self._suspects):
                raise
            self._clear_suspects()
            self._shrink_to(0)
            return self._grow(size)
        return Block(address.value, size)

    def _shrink_to(self, limit: int) -> None:
        for blocks in self._idle.values():
            while blocks and self._idle_bytes > limit:
                block = blocks.popleft()
                self._idle_bytes -= block.size
                if block.work is not None:
                    block.work.wait()
                driver.call("cuMemFree_v2", ctypes.c_uint64(block.address))


def _rounded(size: int) -> int:
    step = max(512, 1 << size.bit_length() >> 3)
    return -(-size // step) * step


@functools.cache
def pool_of(device: int) -> Pool:
    return Pool(device)
