from __future__ import annotations

import asyncio
import inspect
import socket
import ssl
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from ._address import Address, format_host_port, parse_address
from ._comm import Comm
from ._errors import CommError, log
from ._handshake import encode_greeting, shake_hands
from ._links.sockets import Door, dial
from ._options import CommOptions, Options, bad_argument, read_options
from ._session import Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_HANDSHAKES = 2048


async def connect(address: str, **options: Unpack[CommOptions]) -> Comm:
    """Dials until somebody listens there, for at most `connect_timeout`."""
    settings = read_options(options)
    return Comm(await open_session(parse_address(address, settings, to_dial=True), settings))


async def listen(
    address: str, handler: Callable[[Comm], Awaitable[object]], **options: Unpack[CommOptions]
) -> Listener:
    """Runs `handler` for each peer. If it raises, that comm is aborted and the error is logged."""
    if not callable(handler) or inspect.isasyncgenfunction(handler):
        raise bad_argument("listen() takes an async function of a comm")
    return Listener(address, read_options(options), lambda session: handler(Comm(session)))


async def open_session(address: Address, options: Options, *, retry: bool = True) -> Session:
    loop = asyncio.get_running_loop()
    deadline, delay = loop.time() + options.connect_timeout, 0.01
    while True:
        try:
            notes = await asyncio.wait_for(dial(address, options), deadline - loop.time())
            break
        except ssl.SSLError as cause:
            raise CommError("ERR_TLS", f"TLS with {address} failed: {cause}.") from cause
        except (OSError, asyncio.TimeoutError) as cause:
            may_pass = isinstance(cause, ConnectionError | FileNotFoundError | BlockingIOError)
            if not (retry and may_pass and loop.time() + 2 * delay < deadline):
                late = (retry and may_pass) or isinstance(cause, asyncio.TimeoutError)
                raise CommError(
                    "ERR_CONNECT_TIMEOUT" if late else "ERR_CONNECT_FAILED",
                    f"Cannot connect to {address}: {str(cause) or 'no answer'}. Check that a "
                    "listener runs there.",
                ) from cause
        await asyncio.sleep(delay)
        delay = min(2 * delay, 0.5)
    location = notes.link.peer_location
    return await _in_time(shake_hands(notes, address.scheme, options, location), address, options)


async def _in_time(handshake: Awaitable[Session], peer: object, options: Options) -> Session:
    try:
        return await asyncio.wait_for(handshake, options.handshake_timeout)
    except asyncio.TimeoutError:
        raise CommError(
            "ERR_HANDSHAKE_TIMEOUT",
            f"{peer} did not finish its handshake within {options.handshake_timeout} s. Check "
            "that both ends use the same scheme.",
        ) from None
    except OSError as cause:
        code = "ERR_TLS" if isinstance(cause, ssl.SSLError) else "ERR_COMM_CLOSED"
        message = f"The handshake with {peer} failed: {cause}. The peer's log may say why."
        raise CommError(code, message) from cause


class Listener:
    """Accepts comms until it is closed. Closing it leaves them open."""

    def __init__(
        self, address: str, options: Options, handler: Callable[[Session], Awaitable[object]]
    ) -> None:
        # Bad features fail here, and not at each connection.
        encode_greeting(options, None)
        self._options = options
        self._handler = handler
        self._door = Door(parse_address(address, options, to_dial=False), options, self._accept)
        self._tasks: set[asyncio.Task[None]] = set()
        # Oldest first.
        self._handshakes: dict[socket.socket, asyncio.Task[None]] = {}

    @property
    def contact_address(self) -> str:
        """What a peer dials. It has this host's name if every interface is bound."""
        address = self._door.address
        if not address.is_path:
            host, port = address.host_port()
            if host in ("0.0.0.0", "::"):
                address = Address(address.scheme, format_host_port(socket.gethostname(), port))
        return str(address)

    async def close(self) -> None:
        self._door.close()
        unfinished = list(self._handshakes.values())
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    async def __aenter__(self) -> Listener:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _accept(self, connection: socket.socket) -> None:
        if len(self._handshakes) >= _MOST_HANDSHAKES:
            self._handshakes.pop(next(iter(self._handshakes))).cancel()
        task = self._handshakes[connection] = asyncio.create_task(self._serve(connection))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _greet(self, connection: socket.socket) -> Session:
        notes = await self._door.open(connection)
        return await shake_hands(notes, self._door.address.scheme, self._options, None)

    async def _serve(self, connection: socket.socket) -> None:
        try:
            session = await _in_time(self._greet(connection), "a peer", self._options)
        except CommError as error:
            # Health checks connect and leave.
            report = log.debug if error.code == "ERR_COMM_CLOSED" else log.warning
            return report("%s dropped a connection: %s [%s]", self._door.address, error, error.code)
        finally:
            self._handshakes.pop(connection, None)
        try:
            await self._handler(session)
        except Exception as error:
            if not (isinstance(error, CommError) and error.code == "ERR_COMM_CLOSED"):
                log.exception("The handler for %s failed", session.peer_address)
            session.abort()
        except asyncio.CancelledError:
            session.abort()
            raise
