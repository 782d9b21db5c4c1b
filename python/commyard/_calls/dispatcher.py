"""Decides when the calls of one server start."""

from __future__ import annotations

import asyncio
import sys
from collections import OrderedDict
from time import perf_counter
from typing import Any

from .incoming import IncomingCall, Service

# What was read this recently is taken to include any cancellation.
_FRESH_SECONDS = 0.001
_MOST_LOOKS = 64

# From Python 3.12 a task can take its first step at once, which saves a turn of the loop.
_EAGER: dict[str, Any] = {"eager_start": True} if sys.version_info >= (3, 12) else {}


class Dispatcher:
    def __init__(self, service: Service, max_concurrent: float, max_queued: float) -> None:
        self.service = service
        self.tasks: set[asyncio.Task[None]] = set()
        self._max_concurrent = max_concurrent
        self._capacity = max_concurrent + max_queued
        self._loop = asyncio.get_running_loop()
        self._waiting: OrderedDict[IncomingCall, None] = OrderedDict()
        self._starting = False
        self._looking = False

    def admit(self, call: IncomingCall) -> None:
        if len(self.tasks) + len(self._waiting) >= self._capacity:
            return call.cancel("busy")
        self._waiting[call] = None
        call.on_end = self._waiting.pop

    def start_waiting(self, *, fresh: bool) -> None:
        """`fresh` says that all that has arrived was read just now."""
        if self._starting or self._looking:
            return
        self._starting = True
        fresh_until = perf_counter() + _FRESH_SECONDS if fresh else 0
        try:
            while self._waiting and len(self.tasks) < self._max_concurrent:
                call = next(iter(self._waiting))
                if call.may_be_cancelled and perf_counter() > fresh_until:
                    self._looking = True
                    self._loop.call_soon(self._look, call, -1, _MOST_LOOKS)
                    return
                del self._waiting[call]
                call.on_end = None
                task = asyncio.Task(call.run(self.service), loop=self._loop, **_EAGER)
                if not task.done():
                    self.tasks.add(task)
                    task.add_done_callback(self._on_done)
                if not _EAGER:
                    fresh_until = 0
        finally:
            self._starting = False

    def _look(self, call: IncomingCall, reads_before: int, looks_left: int) -> None:
        """Lets the loop read what came while a handler blocked it: a CANCEL may be among it."""
        reads = call.session.link.reads
        if reads != reads_before and looks_left > 0:
            # A timer runs after the I/O of its turn.
            self._loop.call_later(0, self._look, call, reads, looks_left - 1)
        else:
            self._looking = False
            self.start_waiting(fresh=True)

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        self.start_waiting(fresh=False)
