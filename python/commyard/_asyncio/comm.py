from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from .._closing import AsyncClosesOrAborts
from .._core.mailbox import Mailbox
from .._core.session import Session
from .._drivers.calling import BaseComm, open_mailbox
from .._drivers.event_loop import loop_driver
from .._errors import CommError, log
from .._links.endpoints import Acceptor
from .._options import CommOptions, Options, bad_argument, read_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


async def connect(address: str, **options: Unpack[CommOptions]) -> Comm:
    """Dials until somebody listens there, for at most `connect_timeout`."""
    driver = loop_driver()
    return Comm(driver, await driver.run_async(open_mailbox(driver, address, options)))


async def listen(
    address: str, handler: Callable[[Comm], Awaitable[object]], **options: Unpack[CommOptions]
) -> Listener:
    """Runs `handler` for each peer. If it raises, that comm is aborted and the error is logged."""
    if not callable(handler) or inspect.isasyncgenfunction(handler):
        raise bad_argument("listen() takes an async function of a comm")
    return Listener(address, read_options(options), handler)


class Comm(BaseComm, AsyncClosesOrAborts):
    """Carries whole messages, in order, both ways. `connect` and `listen` make them."""

    async def write(self, message: Any, *, transfer: bool = False) -> None:
        """Once this returns, the message's arrays may be changed, unless they were transferred."""
        if (write := self._post(message, transfer)) is not None:
            try:
                await self._driver.until(write)
            finally:
                self._withdraw(write)
            write.result()
        # A loop of writes that never wait must still let heartbeats and other tasks run.
        if self._session.sent % 64 == 0:
            await asyncio.sleep(0)

    async def read(self) -> Any:
        """Takes the next message. A cancelled read takes none."""
        self._driver.reactor.refuse_if_inherited()
        while True:
            with self._driver.lock:
                if (arrival := self._mailbox.pending()) is None:
                    return self._mailbox.take()
            await self._driver.until(arrival)

    async def close(self) -> None:
        """Ends the comm. Raises unless the peer has confirmed all that was written."""
        if not self._driver.reactor.is_inherited:
            await self._driver.run_async(self._mailbox.close())

    def __aiter__(self) -> Comm:
        return self

    async def __anext__(self) -> Any:
        try:
            return await self.read()
        except CommError as error:
            if self._mailbox.is_clean_end(error):
                raise StopAsyncIteration from None
            raise


class Listener:
    """Accepts comms until it is closed. Closing it leaves them open."""

    def __init__(
        self, address: str, options: Options, handler: Callable[[Comm], Awaitable[object]]
    ) -> None:
        self._driver = driver = loop_driver()
        self._handler = handler
        self._tasks: set[asyncio.Task[None]] = set()
        with driver.lock:
            self._acceptor = Acceptor(driver.reactor, address, options, self._accept)

    @property
    def contact_address(self) -> str:
        """What a peer dials. It has this host's name if every interface is bound."""
        return self._acceptor.contact_address

    async def close(self) -> None:
        with self._driver.lock:
            self._acceptor.close()

    async def __aenter__(self) -> Listener:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _accept(self, session: Session) -> None:
        task = self._driver.loop.create_task(self._serve(Comm(self._driver, Mailbox(session))))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, comm: Comm) -> None:
        try:
            await self._handler(comm)
        except Exception as error:
            if not (isinstance(error, CommError) and error.code == "ERR_COMM_CLOSED"):
                log.exception("The handler for %s failed", comm.peer_address)
            comm.abort()
        except asyncio.CancelledError:
            comm.abort()
            raise
