"""Sends the items of an argument that is a stream."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import AsyncIterable, Iterator
from typing import Any

from .._core.calls.client import Client
from .._core.calls.outgoing import OutgoingCall
from .._core.calls.protocol import END, tell
from .._core.calls.streams import DONE
from .._core.promise import Promise
from .._transfer import Transfer
from .driver import Driver, on_loop
from .event_loop import EventLoopDriver

_tasks: set[asyncio.Task[None]] = set()


def feed(driver: Driver, client: Client, call: OutgoingCall, name: str, source: Any) -> None:
    feeder = _Feeder(driver, client, call, name)
    if isinstance(driver, EventLoopDriver) and isinstance(source, AsyncIterable):
        return driver.run_on_loop(lambda: feeder.start_task(source))

    def run() -> None:
        if isinstance(source, Iterator):
            feeder.forward(source)
        else:
            asyncio.run(feeder.forward_async(source))

    # A plain iterator may block, even on the answers to its own items.
    threading.Thread(target=run, name="commyard-stream", daemon=True).start()


class _Feeder:
    def __init__(self, driver: Driver, client: Client, call: OutgoingCall, name: str) -> None:
        self._driver = driver
        self._client = client
        self._call = call
        self._name = name
        self._sender = call.inputs[name]
        self._transfers = call.transfer is not None

    def start_task(self, source: AsyncIterable[Any]) -> None:
        task = asyncio.create_task(self.forward_async(source))
        _tasks.add(task)
        task.add_done_callback(_tasks.discard)

    def forward(self, items: Iterator[Any]) -> None:
        try:
            while not self._sender.stopped and (item := next(items, DONE)) is not DONE:
                if room := self._send(item):
                    self._driver.wait(room)
            self._end(None)
        except BaseException as error:
            self._end(error)

    async def forward_async(self, source: AsyncIterable[Any]) -> None:
        task, items = asyncio.current_task(), source
        assert task is not None
        with self._driver.lock:
            self._call.on_done(lambda: on_loop(task.get_loop(), task.cancel))
        try:
            items = aiter(source)
            while not self._sender.stopped and (item := await anext(items, DONE)) is not DONE:
                room = self._send(item)
                await (asyncio.sleep(0) if room is None else self._driver.until(room))
            self._end(None)
        except (Exception, asyncio.CancelledError) as error:
            if inspect.isasyncgen(items):
                await items.aclose()
            self._end(error)

    def _send(self, item: Any) -> Promise[None] | None:
        return self._sender.send(item, Transfer(item) if self._transfers else None)

    def _end(self, error: BaseException | None) -> None:
        call = self._call
        with self._driver.lock:
            if error is not None:
                self._client.cancel(call, error=error)
            elif not self._sender.stopped and call.caller is not None:
                tell(call.caller.session, [END, call.id, self._name], call.id)
