"""The tickets by which two processes on one host copy from each other's GPU memory."""

from __future__ import annotations

import contextlib
import functools
import struct
import threading
from ctypes import byref, c_uint64

from .._errors import CommError, log, violation
from . import driver
from .memory import DeviceArray, copy_of

# A handle, its allocation's number, and the frame's offset and length.
TICKET = struct.Struct("<64sQQQ")
_MOST_MAPPINGS = 32
_LAZY_PEER_ACCESS = 1
_BRIEF_BYTES, _BRIEF_SECONDS = 256 * 2**20, 0.0005


def is_brief(size: int) -> bool:
    """Whether moving that many bytes would end sooner than a thread could report it."""
    return size <= _BRIEF_BYTES and driver.falls_idle_within(_BRIEF_SECONDS)


def export(arrays: list[DeviceArray]) -> tuple[bytes, list[DeviceArray]]:
    """Waits until the arrays are written. Gives their tickets, and what those refer to."""
    tickets, kept = [], []
    for array in arrays:
        driver.finish_work_on(array.pointer)
        try:
            tickets.append(_ticket_for(array))
        except CommError:
            # CUDA shares only plain allocations, which torch's expandable segments are not.
            array = copy_of(array.pointer, array.nbytes)
            tickets.append(_ticket_for(array))
        kept.append(array)
    return b"".join(tickets), kept


def _ticket_for(array: DeviceArray) -> bytes:
    with driver.on_device(driver.device_of(array.pointer)):
        start, _ = driver.allocation_of(array.pointer)
        number = driver.allocation_id(start)
        return TICKET.pack(_handle_of(start, number), number, array.pointer - start, array.nbytes)


@functools.lru_cache(maxsize=1024)
def _handle_of(start: int, number: int) -> bytes:
    """Making a handle is slow. The number tells an allocation from a later one at its address."""
    handle = driver.IpcHandle()
    driver.call("cuIpcGetMemHandle", byref(handle), c_uint64(start))
    return bytes(handle)


class Importer:
    """Copies one peer's frames. It keeps their allocations mapped, since mapping is slow."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The start and size of each, least recently used first.
        self._mappings: dict[tuple[bytes, int], tuple[int, int]] = {}
        self._refusing = False

    def copy(self, tickets: list[tuple[bytes, int, int, int]]) -> list[DeviceArray]:
        """Gives nothing if the frames must come through the host."""
        with self._lock:
            if self._refusing or not driver.has_gpu():
                return []
            try:
                with driver.on_device():
                    return [self._copy(*ticket) for ticket in tickets]
            except CommError as error:
                if error.code != "ERR_CUDA":
                    raise
                log.warning("GPU arrays from this peer now go through host memory: %s", error)
                self._refusing = True
                return []

    def has_mapped(self, tickets: list[tuple[bytes, int, int, int]]) -> bool:
        return all(ticket[:2] in self._mappings for ticket in tickets)

    def close(self) -> None:
        self._refusing = True
        if self._mappings or self._lock.locked():
            # Unmapping waits for the GPU.
            threading.Thread(target=self._unmap_all, daemon=True).start()

    def _copy(self, handle: bytes, number: int, offset: int, size: int) -> DeviceArray:
        mapping = self._mappings.pop((handle, number), None) or self._map(handle)
        start, room = self._mappings[handle, number] = mapping
        if size == 0 or offset + size > room:
            raise violation("a GPU frame lies outside its allocation")
        return copy_of(start + offset, size)

    def _map(self, handle: bytes) -> tuple[int, int]:
        # A handle that comes again with another number means that the peer freed the first.
        for key in [key for key in self._mappings if key[0] == handle]:
            self._unmap(key)
        if len(self._mappings) >= _MOST_MAPPINGS:
            self._unmap(next(iter(self._mappings)))
        pointer, by_value = c_uint64(), driver.IpcHandle.from_buffer_copy(handle)
        driver.call("cuIpcOpenMemHandle_v2", byref(pointer), by_value, _LAZY_PEER_ACCESS)
        start, size = driver.allocation_of(pointer.value)
        return pointer.value, start + size - pointer.value

    def _unmap(self, key: tuple[bytes, int]) -> None:
        driver.call("cuIpcCloseMemHandle", c_uint64(self._mappings.pop(key)[0]))

    def _unmap_all(self) -> None:
        with self._lock, contextlib.suppress(CommError), driver.on_device():
            for key in list(self._mappings):
                self._unmap(key)
