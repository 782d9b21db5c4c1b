"""Both ends' regions, and who holds which part of them."""

from __future__ import annotations

import bisect
import ctypes
import mmap
import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from .._buffers import address_of
from .._errors import violation

HEADER_BYTES = 4096
RING_BYTES = 262_144
INLINE, WRITERS, READERS, ON_DEVICE = range(4)

_PAGE = mmap.PAGESIZE
_MAX_REGION_BYTES = 2**36
_FIRST_BLOCK = -(-(HEADER_BYTES + RING_BYTES) // _PAGE) * _PAGE
# Some builds of Python, such as conda-forge's, lack these names and os.memfd_create.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_GET_SEALS, _F_SEAL_SHRINK = 1033, 1034, 2
_MADV_REMOVE = 9

# A frame's place, block, offset and length.
Descriptor = tuple[int, int, int, int]


class Region:
    def __init__(self, file: int) -> None:
        self.mapping = mmap.mmap(file, 0)
        self.view = memoryview(self.mapping)
        self.address = address_of(self.view)

    @classmethod
    def create(cls, arena_size: int) -> tuple[Region, int]:
        """Gives the descriptor too, which the caller closes."""
        import fcntl

        libc = ctypes.CDLL(None, use_errno=True)
        file: int = libc.memfd_create(b"commyard", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
        if file < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        try:
            os.ftruncate(file, min(_FIRST_BLOCK + _whole_pages(arena_size), _MAX_REGION_BYTES))
            fcntl.fcntl(file, _F_ADD_SEALS, _F_SEAL_SHRINK)
            return cls(file), file
        except OSError:
            os.close(file)
            raise

    @classmethod
    def of_peer(cls, file: int) -> Region:
        """Touching a page that a file has lost, or cannot get, would end this process."""
        import fcntl

        if not fcntl.fcntl(file, _F_GET_SEALS) & _F_SEAL_SHRINK:
            raise OSError("the peer's memory could shrink")
        if os.fstatvfs(file).f_bsize != _PAGE:
            raise OSError("the peer's memory is in hugetlbfs")
        if not HEADER_BYTES <= os.fstat(file).st_size <= _MAX_REGION_BYTES:
            raise OSError("the peer's memory has an impossible size")
        return cls(file)


class _Lease(ctypes.c_ubyte * _MAX_REGION_BYTES):  # type: ignore[misc]
    """Exports shared memory. Every view of a frame, in any library, keeps its lease alive."""

    memory: SharedMemory
    place: int
    block: int
    offset: int

    def __del__(self) -> None:
        # This runs in any thread and between any two statements, so it only leaves a note.
        self.memory.dropped.append((self.place, self.block, self.offset))
        self.memory.wake()


@dataclass(slots=True)
class _Block:
    size: int
    views: int = 0
    holds: int = 0


class SharedMemory:
    """A block's number is its first page."""

    def __init__(self, own: Region, theirs: Region, wake: Callable[[], None]) -> None:
        self.own = own
        self.theirs = theirs
        self.wake = wake
        self.dropped: deque[tuple[int, int, int]] = deque()
        # Whether a block has been freed since this was last cleared.
        self.freed = False
        self._lock = threading.Lock()
        self._blocks: dict[int, _Block] = {}
        self._numbers: list[int] = []
        # Offsets and sizes, in order, so that the same pages serve again and again.
        self._free = [(_FIRST_BLOCK, len(own.view) - _FIRST_BLOCK)]
        # The block and length of each frame that is held in the peer's region, by its offset.
        self._held: dict[int, tuple[int, int]] = {}

    def allocate(self, size: int) -> memoryview | None:
        with self._lock:
            number = self._reserve(size)
            if number is None:
                return None
            self._blocks[number].views += 1
        return self._lease(self.own, READERS, number, number * _PAGE, size)

    def copy_in(self, frame: bytes | memoryview) -> Descriptor | None:
        with self._lock:
            number = self._reserve(len(frame))
            if number is None:
                return None
            self._blocks[number].holds += 1
        offset = number * _PAGE
        self.own.view[offset : offset + len(frame)] = frame
        return WRITERS, number, offset, len(frame)

    def refer_to(self, frame: memoryview, others: list[Descriptor]) -> Descriptor | None:
        """Describes a frame that already lies in a region, and overlaps none of `others`."""
        if frame.readonly or (address := address_of(frame)) % 8:
            return None
        size = len(frame)
        is_own = 0 <= address - self.own.address < len(self.own.view)
        place, region = (WRITERS, self.own) if is_own else (READERS, self.theirs)
        offset = address - region.address
        if any(at == place and o < offset + size and offset < o + n for at, _, o, n in others):
            return None
        if is_own:
            with self._lock:
                number = self._numbers[bisect.bisect(self._numbers, offset // _PAGE) - 1]
                self._blocks[number].holds += 1
            return place, number, offset, size
        for start, (number, length) in self._held.items():
            if start <= offset and offset + size <= start + length:
                return place, number, offset, size
        return None

    def open(self, place: int, number: int, offset: int, size: int) -> memoryview:
        """Gives the frame that a descriptor of the peer's names."""
        if offset % 8 or offset < HEADER_BYTES:
            raise violation("a frame has a bad offset")
        if place == WRITERS and offset + size <= len(self.theirs.view):
            self._held[offset] = (number, size)
            return self._lease(self.theirs, place, number, offset, size)
        with self._lock:
            block, start = self._blocks.get(number), number * _PAGE
            if place != READERS or block is None or block.holds == 0:
                raise violation("a frame lies outside the shared memory")
            if not start <= offset <= start + block.size - size:
                raise violation("a frame lies outside its block")
            block.views += 1
        return self._lease(self.own, place, number, offset, size)

    def released(self, number: int) -> None:
        with self._lock:
            block = self._blocks.get(number)
            if block is None or block.holds == 0:
                raise violation("it released a block that it does not hold")
            block.holds -= 1
            self._free_if_unused(number)

    def collect(self) -> list[int]:
        """Ends the leases that have been dropped. Gives the peer's blocks among them."""
        numbers = []
        while self.dropped:
            place, number, offset = self.dropped.popleft()
            if place == WRITERS:
                self._held.pop(offset, None)
                numbers.append(number)
            else:
                with self._lock:
                    self._blocks[number].views -= 1
                    self._free_if_unused(number)
        return numbers

    def trim(self) -> None:
        """Gives the free pages back to the system."""
        with self._lock:
            for offset, size in self._free:
                self.own.mapping.madvise(_MADV_REMOVE, offset, size)

    def _lease(self, region: Region, place: int, number: int, offset: int, size: int) -> memoryview:
        lease = _Lease.from_address(region.address + offset)
        lease.memory, lease.place, lease.block, lease.offset = self, place, number, offset
        return memoryview(lease).cast("B")[:size]

    def _reserve(self, size: int) -> int | None:
        size = _whole_pages(size)
        for index, (offset, room) in enumerate(self._free):
            if room >= size:
                self._free[index : index + 1] = [(offset + size, room - size)] * (room > size)
                number = offset // _PAGE
                self._blocks[number] = _Block(size)
                bisect.insort(self._numbers, number)
                return number
        return None

    def _free_if_unused(self, number: int) -> None:
        block = self._blocks[number]
        if block.views or block.holds:
            return
        del self._blocks[number]
        del self._numbers[bisect.bisect_left(self._numbers, number)]
        self.freed = True
        free, start, size = self._free, number * _PAGE, block.size
        index = bisect.bisect(free, (start, 0))
        if index < len(free) and free[index][0] == start + size:
            size += free.pop(index)[1]
        if index > 0 and sum(free[index - 1]) == start:
            index -= 1
            start, before = free.pop(index)
            size += before
        free.insert(index, (start, size))


def _whole_pages(size: int) -> int:
    return max(1, -(-int(size) // _PAGE)) * _PAGE
