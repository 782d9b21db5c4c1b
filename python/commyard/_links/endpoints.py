"""From an address to a session, for a dialler and for a listener."""

from __future__ import annotations

import socket
import ssl
from collections.abc import Callable, Coroutine
from time import monotonic
from typing import Any

from .._address import Address, format_host_port, parse_address
from .._core.handshake import encode_greeting, shake_hands
from .._core.notes import Notes
from .._core.promise import Task, first_of, within
from .._core.session import Session
from .._drivers.reactor import Reactor
from .._errors import CommError, log
from .._options import Options
from .auto import auto_offer, negotiate
from .dial import NOT_UP_YET, dial, open_link
from .door import Door

_MOST_HANDSHAKES = 2048


async def open_session(
    reactor: Reactor,
    address: Address,
    options: Options,
    on_refusal: Callable[[OSError], object] = lambda _: None,
) -> Session:
    """Dials until somebody listens. `on_refusal` hears of each failed try, and may raise."""
    deadline, delay = monotonic() + options.connect_timeout, 0.01
    while True:
        try:
            notes = await within(reactor, deadline - monotonic(), dial(reactor, address, options))
            break
        except ssl.SSLError as cause:
            raise CommError("ERR_TLS", f"TLS with {address} failed: {cause}.") from cause
        except OSError as cause:
            may_pass = isinstance(cause, NOT_UP_YET)
            if not (may_pass and monotonic() + 2 * delay < deadline):
                raise cannot_connect(address, cause, may_pass) from cause
            on_refusal(cause)
        await first_of(reactor, delay)
        delay = min(2 * delay, 0.5)
    handshake = _greet(reactor, notes, address.scheme, options, dialled=True)
    return await _in_time(reactor, handshake, address, options)


def cannot_connect(address: object, cause: OSError, is_late: bool = False) -> CommError:
    code = "ERR_CONNECT_TIMEOUT" if is_late or type(cause) is TimeoutError else "ERR_CONNECT_FAILED"
    reason = str(cause) or "no answer"
    message = f"Cannot connect to {address}: {reason}. Check that a listener runs there."
    return CommError(code, message, cause)


class Acceptor:
    """Gives `on_session` each peer that has shaken hands. Closing it leaves those open."""

    def __init__(
        self,
        reactor: Reactor,
        address: str,
        options: Options,
        on_session: Callable[[Session], object],
    ) -> None:
        # Bad features fail here, and not at each connection.
        encode_greeting(options, None, [])
        self._reactor = reactor
        self._options = options
        self._on_session = on_session
        self._door = Door(reactor, parse_address(address, options, to_dial=False), self._accept)
        # Oldest first.
        self._handshakes: dict[Task[None], None] = {}

    @property
    def contact_address(self) -> str:
        address = self._door.address
        if not address.is_path:
            host, port = address.host_port()
            if host in ("0.0.0.0", "::"):
                address = Address(address.scheme, format_host_port(socket.gethostname(), port))
        return str(address)

    def close(self) -> None:
        self._door.close()
        for task in list(self._handshakes):
            task.cancel()

    def _accept(self, connection: socket.socket) -> None:
        if len(self._handshakes) >= _MOST_HANDSHAKES:
            next(iter(self._handshakes)).cancel()
        task = Task(self._reactor, self._admit(connection))
        self._handshakes[task] = None
        task.on_done(lambda: self._handshakes.pop(task))

    async def _admit(self, connection: socket.socket) -> None:
        reactor, address, options = self._reactor, self._door.address, self._options

        async def greet() -> Session:
            notes = await open_link(reactor, connection, address, options)
            return await _greet(reactor, notes, address.scheme, options, dialled=False)

        try:
            self._on_session(await _in_time(reactor, greet(), "a peer", options))
        except CommError as error:
            # Health checks connect and leave.
            report = log.debug if error.code == "ERR_COMM_CLOSED" else log.warning
            report("%s dropped a connection: %s [%s]", address, error, error.code)
        except Exception:
            log.exception("%s dropped a connection", address)


async def _greet(
    reactor: Reactor, notes: Notes, scheme: str, options: Options, *, dialled: bool
) -> Session:
    try:
        offer = auto_offer() if scheme == "auto" else notes.link.offer
        terms = await shake_hands(notes, offer, options, dialled)
        if scheme == "auto":
            notes = await negotiate(reactor, notes, terms.link_offer, dialled, options)
        else:
            await notes.link.upgrade(terms.link_offer)
        if notes.cause is not None:
            raise notes.cause
        return Session(notes.link, scheme, terms, options)
    except BaseException:
        notes.link.close()
        raise


async def _in_time(
    reactor: Reactor, handshake: Coroutine[Any, Any, Session], peer: object, options: Options
) -> Session:
    try:
        return await within(reactor, options.handshake_timeout, handshake)
    except TimeoutError:
        raise CommError(
            "ERR_HANDSHAKE_TIMEOUT",
            f"{peer} did not finish its handshake within {options.handshake_timeout} s. Check "
            "that both ends use the same scheme.",
        ) from None
    except OSError as cause:
        code = "ERR_TLS" if isinstance(cause, ssl.SSLError) else "ERR_COMM_CLOSED"
        message = f"The handshake with {peer} failed: {cause}. The peer's log may say why."
        raise CommError(code, message) from cause
