"""GPU frames, which the reader copies from the writer's GPU memory before their message comes."""

from __future__ import annotations

from collections.abc import Callable

from ..._core.promise import Promise
from ..._drivers.reactor import Reactor
from ..._errors import violation
from ..._gpu.ipc import TICKET, Importer, export, is_brief
from ..._gpu.memory import DeviceArray

DEVICE, COPIED = 8, 9


class DeviceExchange:
    def __init__(self, reactor: Reactor, signal: Callable[[int, int, bytes], None]) -> None:
        self._reactor = reactor
        self._signal = signal
        self._importer = Importer()
        self._fetching = False
        self._fetched: list[DeviceArray] = []
        self._answer: Promise[bool] | None = None

    async def offer(self, arrays: list[DeviceArray]) -> bool:
        """Gives whether the peer has copied them."""
        brief = is_brief(0)
        tickets, _kept = export(arrays) if brief else await self._reactor.in_thread(export, arrays)
        self._answer = Promise()
        self._signal(DEVICE, len(arrays), tickets)
        return await self._answer

    def answered(self, copied: bool) -> None:
        if self._answer is None or self._answer.done:
            raise violation("it copied GPU frames that were not offered")
        self._answer.resolve(copied)

    async def fetch(self, body: bytes, admit: Callable[[int, int], None]) -> None:
        tickets = list(TICKET.iter_unpack(body))
        if self._fetching or self._fetched:
            raise violation("it sent GPU frames out of turn")
        size = sum(ticket[3] for ticket in tickets)
        admit(len(tickets), size)
        if self._importer.has_mapped(tickets) and is_brief(size):
            self._fetched = self._importer.copy(tickets)
        else:
            self._fetching = True
            self._fetched = await self._reactor.in_thread(self._importer.copy, tickets)
            self._fetching = False
        self._signal(COPIED, int(bool(self._fetched)), b"")

    def take(self, size: int) -> DeviceArray:
        if not self._fetched or self._fetched[0].nbytes != size:
            raise violation("it names a GPU frame that was not copied")
        return self._fetched.pop(0)

    def close(self) -> None:
        self._fetched = []
        self._importer.close()
