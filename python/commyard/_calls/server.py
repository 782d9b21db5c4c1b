from __future__ import annotations

import asyncio
import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from .._address import parse_address
from .._endpoints import Listener, open_session
from .._errors import CommError
from .._options import CommOptions, bad_argument, check_number
from .._session import Session
from .callee import Callee
from .dispatcher import Dispatcher
from .incoming import Handlers, Service, read_handlers
from .protocol import CLOSING, call_options, require_calls, tell

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ServeOptions(CommOptions, total=False):
    max_concurrent: int
    max_queued: int
    threads: int
    expose_stacks: bool


async def serve(address: str, handlers: Handlers, **options: Unpack[ServeOptions]) -> Server:
    """Serves calls. A handler gets their arguments as keywords."""
    return Server(address, _Host(handlers, **options))


def serve_parent(handlers: Handlers, **options: Unpack[ServeOptions]) -> None:
    """Serves the Node process whose `spawnServer` started this one, until it hangs up."""
    asyncio.run(serve_parent_async(handlers, **options))


async def serve_parent_async(handlers: Handlers, **options: Unpack[ServeOptions]) -> None:
    """`serve_parent`, for a program that already runs an event loop."""
    host = _Host(handlers, **options)
    failure = bad_argument("serve_parent() needs a parent. Start this program with spawnServer()")
    for text in os.environ.pop("COMMYARD_PARENT", "").splitlines():
        try:
            address = parse_address(text, host.options, to_dial=True)
            session = await open_session(address, host.options, retry=False)
        except CommError as error:
            failure = error
            continue
        try:
            return await host.serve(session)
        finally:
            await host.close(0)
    raise failure


class _Host:
    """The handlers, and the comms that they serve."""

    def __init__(
        self,
        handlers: Handlers,
        *,
        max_concurrent: float = math.inf,
        max_queued: float = math.inf,
        threads: int | None = None,
        expose_stacks: bool = False,
        **options: Any,
    ) -> None:
        check_number("max_concurrent", max_concurrent)
        check_number("max_queued", max_queued, may_be_zero=True)
        if threads is not None:
            check_number("threads", threads)
        if max_concurrent == math.inf != max_queued:
            raise bad_argument("max_queued has no effect without max_concurrent")
        self.options = call_options(options)
        pool = ThreadPoolExecutor(threads, "commyard-handler")
        service = Service(read_handlers(handlers), pool, expose_stacks)
        self._dispatcher = Dispatcher(service, max_concurrent, max_queued)
        self._callees: dict[Callee, asyncio.Event] = {}

    async def serve(self, session: Session) -> None:
        require_calls(session)
        callee = Callee(session, self._dispatcher)
        done = self._callees[callee] = asyncio.Event()
        try:
            await callee.serve()
        finally:
            session.abort()
            del self._callees[callee]
            done.set()

    async def close(self, drain: float) -> None:
        for callee in self._callees:
            tell(callee.session, [CLOSING])
        if self._callees and drain > 0:
            waits = [asyncio.create_task(done.wait()) for done in self._callees.values()]
            for unfinished in (await asyncio.wait(waits, timeout=drain))[1]:
                unfinished.cancel()
        for callee in self._callees:
            for call in list(callee.calls.values()):
                call.cancel("closing")
        closes = [callee.session.close() for callee in self._callees]
        await asyncio.gather(*closes, return_exceptions=True)


class Server:
    def __init__(self, address: str, host: _Host) -> None:
        self._host = host
        self._listener = Listener(address, host.options, host.serve)
        self._closed = asyncio.Event()

    @property
    def contact_address(self) -> str:
        return self._listener.contact_address

    async def close(self, *, drain: float = 0) -> None:
        """Frees the address, gives running calls `drain` seconds, and cancels the rest."""
        check_number("drain", drain, may_be_zero=True)
        await self._listener.close()
        await self._host.close(drain)
        self._closed.set()

    async def wait_closed(self) -> None:
        await self._closed.wait()

    async def __aenter__(self) -> Server:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
