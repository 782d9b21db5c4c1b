"""The two ends of a stream of items, and the credit between them."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterator
from typing import Any

from .._errors import CommError, violation
from .._options import bad_argument
from .._session import Session
from .context import Transferred
from .protocol import CREDIT, ITEM, ITEM_PARTS, tell

_WINDOW_ITEMS = 1024
_WINDOW_BYTES = 4 * 2**20
_DONE = object()


class Sender:
    def __init__(self, session: Session, call_id: int, name: str | None) -> None:
        self.stopped = False
        self._session = session
        self._head = (ITEM, call_id, name)
        self._sizes: deque[int] = deque()
        self._uncredited_bytes = 0
        self._changed = asyncio.Event()

    async def send(self, item: Any, transfer: bool = False) -> bool:
        """Returns when the next item may be taken from the source. False if none is wanted."""
        if self.stopped:
            return False
        if isinstance(item, Transferred):
            item, transfer = item.value, True
        session, sizes = self._session, self._sizes
        before = session.posted_bytes
        write = session.post([*self._head, item], transfer, ITEM_PARTS)
        sizes.append(session.posted_bytes - before)
        self._uncredited_bytes += sizes[-1]
        await session.flushed(write)
        # A source that never waits must still let a cancellation and other calls in.
        await asyncio.sleep(0)
        while not self.stopped and (
            len(sizes) >= _WINDOW_ITEMS
            or (len(sizes) >= 2 and self._uncredited_bytes >= _WINDOW_BYTES)
        ):
            self._changed.clear()
            await self._changed.wait()
        return not self.stopped

    def credit(self, count: int) -> None:
        if not 0 <= count <= len(self._sizes):
            raise violation("it gave credit for more items than were sent")
        for _ in range(count):
            self._uncredited_bytes -= self._sizes.popleft()
        self._changed.set()

    def stop(self) -> None:
        self.stopped = True
        self._changed.set()


class Receiver:
    """Read it with `async for`, or with `for` in a handler that runs in a thread."""

    def __init__(self, session: Session, call_id: int, name: str | None) -> None:
        self._session = session
        self._head = (CREDIT, call_id, name)
        self._items: deque[Any] = deque()
        self._taken = 0
        self._ended = False
        self._error: BaseException | None = None
        self._changed = asyncio.Event()

    def push(self, item: Any) -> None:
        if self._ended or len(self._items) + self._taken >= _WINDOW_ITEMS:
            raise violation("it sent an item that it had no credit for")
        self._items.append(item)
        self._changed.set()

    def end(self, error: BaseException | None = None, *, discard: bool = False) -> None:
        if discard and self._items:
            self._items.clear()
            self._error = error
        if not self._ended:
            self._ended, self._error = True, error
            self._changed.set()

    def __aiter__(self) -> Receiver:
        return self

    async def __anext__(self) -> Any:
        while not self._items:
            if self._ended:
                raise self._error or StopAsyncIteration
            self._changed.clear()
            await self._changed.wait()
        self._taken += 1
        if self._taken == 1:
            self._session.loop.call_soon(self._give_credit)
        return self._items.popleft()

    def __iter__(self) -> Iterator[Any]:
        async def take() -> Any:
            return await anext(self, _DONE)

        loop = self._session.loop
        if asyncio._get_running_loop() is loop:
            raise bad_argument('An async handler must read a stream with "async for"')
        while (item := asyncio.run_coroutine_threadsafe(take(), loop).result()) is not _DONE:
            yield item

    def _give_credit(self) -> None:
        count, self._taken = self._taken, 0
        if not self._ended:
            tell(self._session, [*self._head, count])


def cancelled_error() -> CommError:
    return CommError("ERR_ABORTED", "The call has ended, and its streams with it.")
