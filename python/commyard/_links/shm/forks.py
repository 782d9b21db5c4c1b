"""A forked child has its arrays as they were at the fork, and its edits stay its own."""

from __future__ import annotations

import mmap
import threading
import weakref

from ..._drivers import forks
from .memory import SharedMemory
from .region import Region

_memories: set[weakref.ref[SharedMemory]] = set()
_copies: dict[int, list[tuple[Region, mmap.mmap]]] = {}


def keep_private(memory: SharedMemory) -> None:
    _memories.add(weakref.ref(memory, _memories.discard))


def _copy() -> None:
    # Not in the child, since the parent may have released the memory before the child runs.
    copies = _copies[threading.get_ident()] = []
    for memory in filter(None, [reference() for reference in _memories.copy()]):
        for region in (memory.own, memory.theirs):
            copies.append((region, region.private_copy(memory.leased(region))))


def _drop_copies() -> None:
    _copies.pop(threading.get_ident(), None)


def _use_copies() -> None:
    # From here on they are ordinary memory, also for this child's own children.
    _memories.clear()
    for region, copy in _copies.pop(threading.get_ident(), []):
        region.become(copy)


forks.around_fork(_copy, _drop_copies, _use_copies)
