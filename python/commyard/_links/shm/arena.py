"""The blocks of this end's region. A block's number is its first page."""

from __future__ import annotations

import bisect
import ctypes
from dataclasses import dataclass

from .region import FIRST_BLOCK, PAGE, Region, whole_pages


@dataclass(slots=True)
class Block:
    size: int
    # How many leases this end has on it, and how many frames the peer holds.
    views: int = 0
    holds: int = 0


class Arena:
    def __init__(self, region: Region) -> None:
        self.blocks: dict[int, Block] = {}
        self._region = region
        self._numbers: list[int] = []
        # Offsets and sizes, in order, so that the same pages serve again and again.
        self._free = [(FIRST_BLOCK, len(region.view) - FIRST_BLOCK)]
        # The pages from here on hold zeros, and take no memory.
        self._untouched = FIRST_BLOCK

    def reserve(self, size: int, zero: bool) -> int | None:
        size = whole_pages(size)
        index = next((at for at, (_, room) in enumerate(self._free) if room >= size), None)
        if index is None:
            return None
        offset, room = self._free[index]
        fresh = min(max(offset, self._untouched), offset + size)
        if fresh < offset + size:
            if not self._region.populate(fresh, offset + size - fresh):
                return None
            self._untouched = offset + size
        if zero:
            ctypes.memset(self._region.address + offset, 0, fresh - offset)
        self._free[index : index + 1] = [(offset + size, room - size)] * (room > size)
        number = offset // PAGE
        self.blocks[number] = Block(size)
        bisect.insort(self._numbers, number)
        return number

    def number_at(self, offset: int) -> int:
        return self._numbers[bisect.bisect(self._numbers, offset // PAGE) - 1]

    def free(self, number: int) -> None:
        del self._numbers[bisect.bisect_left(self._numbers, number)]
        free, start, size = self._free, number * PAGE, self.blocks.pop(number).size
        index = bisect.bisect(free, (start, 0))
        if index < len(free) and free[index][0] == start + size:
            size += free.pop(index)[1]
        if index > 0 and sum(free[index - 1]) == start:
            index -= 1
            start, before = free.pop(index)
            size += before
        free.insert(index, (start, size))

    def trim(self) -> None:
        """Gives the free pages back to the system."""
        for offset, size in self._free:
            if self._region.discard(offset, size) and offset < self._untouched <= offset + size:
                self._untouched = offset
