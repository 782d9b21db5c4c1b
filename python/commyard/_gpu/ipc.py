"""The tickets by which two processes on one host reach each other's GPU memory."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import struct
import threading
import time
from ctypes import byref, c_uint64, c_void_p
from typing import NamedTuple

from .._errors import CommError, violation
from . import driver
from .memory import DeviceArray, queue_copies
from .streams import Work, copy_stream

# A handle, its allocation's number, and the frame's offset and length.
TICKET = struct.Struct("<64sQQQ")
_LAZY_PEER_ACCESS, _ALREADY_MAPPED = 1, 208
# A mapping keeps the peer's memory in use, even after the peer has freed it or died.
_KEEP_MAPPED_SECONDS = 5.0


class Ticket(NamedTuple):
    handle: bytes
    allocation: int
    offset: int
    size: int


class _Handle(ctypes.Structure):
    _fields_ = (("reserved", ctypes.c_ubyte * 64),)


def read_tickets(body: bytes) -> list[Ticket]:
    return [Ticket(*fields) for fields in TICKET.iter_unpack(body)]


def ticket_for(array: DeviceArray) -> bytes:
    """For an array from `allocate`. Raises ERR_CUDA where there is no CUDA IPC, as on Jetson."""
    with driver.on_device(array.device):
        start, _ = driver.allocation_of(array.address)
        number = driver.allocation_id(start)
        return TICKET.pack(_handle_of(start, number), number, array.address - start, array.nbytes)


@functools.lru_cache(maxsize=1024)
def _handle_of(start: int, number: int) -> bytes:
    """Making a handle is slow."""
    handle = _Handle()
    driver.call("cuIpcGetMemHandle", byref(handle), c_uint64(start))
    return bytes(handle)


class _Mapping(NamedTuple):
    allocation: int
    start: int
    size: int


class _Mappings:
    """Peers' allocations, on the first GPU. They stay mapped a while, since mapping is slow."""

    def __init__(self) -> None:
        # Held from finding an address until its copy is queued, and while mappings change.
        self._lock = threading.Lock()
        self._by_handle: dict[bytes, _Mapping] = {}
        self._used: set[bytes] = set()
        self._is_sweeping = False

    def are_ready(self, tickets: list[Ticket]) -> bool:
        """Whether `copy` would return at once."""
        return not self._lock.locked() and all(map(self._find, tickets))

    def copy(
        self, tickets: list[Ticket], arrays: list[DeviceArray], write_by: float | None
    ) -> Work:
        """Queues a copy from each ticket's memory to its array.

        With `write_by`, a monotonic time, it goes the other way, or raises TimeoutError.
        """
        with self._lock:
            copies = []
            for ticket, array in zip(tickets, arrays, strict=True):
                mapping = self._find(ticket) or self._map(ticket, tickets)
                self._used.add(ticket.handle)
                if ticket.size != array.nbytes or ticket.offset + ticket.size > mapping.size:
                    raise violation("a GPU frame lies outside its allocation")
                theirs, own = mapping.start + ticket.offset, array.address
                target, source = (own, theirs) if write_by is None else (theirs, own)
                copies.append((target, source, ticket.size))
            if write_by is not None and time.monotonic() > write_by:
                raise TimeoutError
            return queue_copies(0, copies, arrays)

    def _find(self, ticket: Ticket) -> _Mapping | None:
        mapping = self._by_handle.get(ticket.handle)
        return mapping if mapping and mapping.allocation == ticket.allocation else None

    def _map(self, ticket: Ticket, needed: list[Ticket]) -> _Mapping:
        # A handle that comes again with another number means that the peer freed the first.
        self._unmap(self._by_handle.keys() & {ticket.handle})
        address, open_handle = c_uint64(), driver.library().cuIpcOpenMemHandle_v2
        arguments = byref(address), _Handle.from_buffer_copy(ticket.handle), _LAZY_PEER_ACCESS
        with driver.on_device(0):
            if (status := open_handle(*arguments)) == _ALREADY_MAPPED:
                # A mapping of memory that the peer has since freed is in the way.
                self._unmap(self._by_handle.keys() - {each.handle for each in needed})
                status = open_handle(*arguments)
            if status:
                raise driver.failure("cuIpcOpenMemHandle", status)
            start, size = driver.allocation_of(address.value)
        mapping = _Mapping(ticket.allocation, address.value, start + size - address.value)
        self._by_handle[ticket.handle] = mapping
        if not self._is_sweeping:
            self._sweep_later()
        return mapping

    def _unmap(self, handles: set[bytes]) -> None:
        """The driver waits for the whole device, and takes no new work meanwhile."""
        for handle in handles:
            start = self._by_handle.pop(handle).start
            with driver.on_device(0):
                driver.call("cuStreamSynchronize", c_void_p(copy_stream(0)))
                driver.call("cuIpcCloseMemHandle", c_uint64(start))

    def _sweep_later(self) -> None:
        self._is_sweeping = True
        timer = threading.Timer(_KEEP_MAPPED_SECONDS, self._sweep)
        timer.daemon = True
        timer.start()

    def _sweep(self) -> None:
        with self._lock:
            # A context that has failed reports that to whoever uses it next.
            with contextlib.suppress(CommError):
                self._unmap(self._by_handle.keys() - self._used)
            self._used.clear()
            self._is_sweeping = False
            if self._by_handle:
                self._sweep_later()


mappings = _Mappings()
