"""Comms, calls and subscriptions for scripts and notebooks, with no `await`.

The calling thread does the I/O. Heartbeats still go on while the program computes.
"""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any

from ._blocking_pubsub import Publisher, Subscription, publisher, subscribe
from ._closing import ClosesOrAborts
from ._core.calls.handlers import Handlers
from ._core.calls.outgoing import Arguments
from ._core.promise import Promise, Task
from ._drivers.blocking import blocking_driver
from ._drivers.calling import BaseComm, BaseRpc, open_mailbox
from ._drivers.items import Stream
from ._drivers.process import on_sigterm
from ._drivers.serving import Serving
from ._drivers.worker import MainWorker
from ._errors import CommError
from ._options import CommOptions, RpcOptions, ServeOptions, bad_argument

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Comm",
    "Publisher",
    "Rpc",
    "Server",
    "Subscription",
    "connect",
    "publisher",
    "rpc",
    "serve",
    "subscribe",
]


def connect(address: str, **options: Unpack[CommOptions]) -> Comm:
    driver = blocking_driver()
    return Comm(driver, driver.run(open_mailbox(driver, address, options)))


def rpc(address: str | Sequence[str], **options: Unpack[RpcOptions]) -> Rpc:
    return Rpc(address, options, blocking_driver)


def serve(
    address: str,
    handlers: Handlers,
    *,
    ready: Callable[[Server], object] | None = None,
    **options: Unpack[ServeOptions],
) -> None:
    """Serves calls on this thread until the server is closed. `ready` gets it once it listens."""

    def start(serving: Serving) -> Promise[None]:
        server = Server(serving, address)
        if ready is not None:
            ready(server)
        return serving.closed

    _serve_here(handlers, options, start, is_child=False)


def serve_parent(handlers: Handlers, **options: Unpack[ServeOptions]) -> None:
    """Serves the Node process whose `spawnServer` started this one, until it hangs up."""

    def start(serving: Serving) -> Promise[None]:
        with serving.driver.lock:
            return Task(serving.driver.reactor, serving.serve_parent())

    _serve_here(handlers, {"expose_stacks": True, **options}, start, is_child=True)


class Server:
    def __init__(self, serving: Serving, address: str) -> None:
        self.contact_address = serving.listen(address)
        self._serving = serving

    @property
    def stats(self) -> dict[str, int]:
        """Its calls that are `running`, `queued` and ever `refused`, and its `callers`."""
        return self._serving.service.stats()

    def close(self, *, drain: float = 0) -> None:
        """Has `serve` return, within about `drain` seconds. Any thread or handler may call it."""
        self._serving.close(drain)


class Comm(BaseComm, ClosesOrAborts):
    def write(self, message: Any, *, transfer: bool = False) -> None:
        if (write := self._post(message, transfer)) is not None:
            try:
                self._driver.wait(write)
            finally:
                self._withdraw(write)
            write.result()

    def read(self, *, timeout: float | None = None) -> Any:
        """Raises TimeoutError, and takes no message, if none comes in time."""
        self._driver.reactor.refuse_if_inherited()
        deadline = math.inf if timeout is None else monotonic() + timeout
        while True:
            with self._driver.lock:
                is_last_try = monotonic() >= deadline
                if is_last_try:
                    self._session.link.read()
                if (arrival := self._mailbox.pending()) is None:
                    return self._mailbox.take()
            if is_last_try:
                raise TimeoutError(f"No message came within {timeout} s.")
            self._driver.wait(arrival, deadline - monotonic())

    def close(self) -> None:
        if not self._driver.reactor.is_inherited:
            self._driver.run(self._mailbox.close())

    def __iter__(self) -> Iterator[Any]:
        while True:
            try:
                yield self.read()
            except CommError as error:
                if self._mailbox.is_clean_end(error):
                    return
                raise


class Rpc(BaseRpc):
    """Any number of threads may use it, and a forked child dials anew."""

    def call(
        self,
        op: str,
        args: Arguments = None,
        *,
        timeout: float | None = None,
        metadata: Arguments = None,
        transfer: bool = False,
        retries: int = 0,
    ) -> Any:
        return self._outcome("call", op, args, timeout, metadata, transfer, False, retries)

    def stream(
        self,
        op: str,
        args: Arguments = None,
        *,
        timeout: float | None = None,
        metadata: Arguments = None,
        transfer: bool = False,
        retries: int = 0,
    ) -> Stream:
        driver, client = self._client()
        call = client.start("stream", op, args, timeout, metadata, transfer, True, retries)
        return Stream(driver, client, call)

    def notify(
        self, op: str, args: Arguments = None, *, metadata: Arguments = None, transfer: bool = False
    ) -> None:
        self._outcome("notify", op, args, None, metadata, transfer, False)

    def close(self, *, drain: float = 0) -> None:
        driver, closing = self._closing(drain)
        driver.wait(closing)
        closing.result()

    def __enter__(self) -> Rpc:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _outcome(self, *request: Any) -> Any:
        driver, client = self._client()
        call = client.start(*request)
        try:
            driver.wait(call)
        finally:
            # Ctrl-C cancels the call too.
            if not call.done:
                with driver.lock:
                    client.cancel(call)
        return call.result()


def _serve_here(
    handlers: Handlers,
    options: Mapping[str, Any],
    start: Callable[[Serving], Promise[None]],
    *,
    is_child: bool,
) -> None:
    if asyncio._get_running_loop() is not None:
        raise bad_argument("An event loop runs here. Await serve() or serve_parent_async()")
    driver = blocking_driver()
    worker = MainWorker(driver)
    serving = Serving(driver, worker.guest, worker, handlers, options)
    try:
        with on_sigterm(serving.retire_soon, is_child=is_child):
            end = start(serving)
            with driver.lock:
                end.on_done(worker.stop)
            worker.run()
    finally:
        serving.abort()
    end.result()
