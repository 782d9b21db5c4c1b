"""Streams, as the program iterates them."""

from __future__ import annotations

import asyncio
from typing import Any

from .._core.calls.client import Client
from .._core.calls.outgoing import OutgoingCall
from .._core.calls.streams import DONE, Receiver
from .._core.promise import Promise
from .._options import bad_argument
from .driver import Driver
from .worker import here


class Items:
    """Read it with `async for` in a coroutine, and with `for` anywhere else."""

    def __init__(self, driver: Driver, receiver: Receiver) -> None:
        self._driver = driver
        self._receiver = receiver

    def __iter__(self) -> Items:
        return self

    def __next__(self) -> Any:
        while True:
            with self._driver.lock:
                if (arrival := self._receiver.pending()) is None:
                    item = self._receiver.take()
                    break
            self._wait(arrival)
        if item is DONE:
            raise StopIteration
        return item

    def __aiter__(self) -> Items:
        return self

    async def __anext__(self) -> Any:
        while True:
            with self._driver.lock:
                if (arrival := self._receiver.pending()) is None:
                    item = self._receiver.take()
                    break
            await self._until(arrival)
        if item is DONE:
            raise StopAsyncIteration
        return item

    def _wait(self, arrival: Promise[None]) -> None:
        if asyncio._get_running_loop() is not None:
            raise bad_argument('A coroutine must read a stream with "async for"')
        worker = getattr(here, "worker", None)
        if worker is not None and worker.driver is self._driver:
            worker.wait_for_input(arrival)
        else:
            self._driver.wait(arrival)

    async def _until(self, arrival: Promise[None]) -> None:
        await self._driver.until(arrival)


class Stream(Items):
    """A handler's items. Closing it, dropping it or interrupting a read ends the call."""

    def __init__(self, driver: Driver, client: Client, call: OutgoingCall) -> None:
        assert call.items is not None
        super().__init__(driver, call.items)
        self._client = client
        self._call = call

    def close(self) -> None:
        if not self._driver.reactor.is_inherited:
            with self._driver.lock:
                self._receiver.end(discard=True)
                self._client.cancel(self._call)

    async def aclose(self) -> None:
        self.close()

    def __del__(self) -> None:
        # This may run in the middle of anything, so it only leaves a note.
        client, call = self._client, self._call
        if not call.done:
            client.clock.call_soon(lambda: client.cancel(call))

    def _wait(self, arrival: Promise[None]) -> None:
        try:
            self._driver.reactor.refuse_if_inherited()
            self._driver.wait(arrival)
        except BaseException:
            self.close()
            raise

    async def _until(self, arrival: Promise[None]) -> None:
        try:
            await self._driver.until(arrival)
        except BaseException:
            self.close()
            raise
