"""What both APIs' comms and peers do that needs no waiting."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from .._address import parse_address
from .._core.allocation import allocate
from .._core.calls.client import Client
from .._core.calls.protocol import call_options
from .._core.mailbox import Mailbox
from .._core.outbox import Write
from .._core.promise import Promise, Task
from .._core.session import Session
from .._links.endpoints import open_session
from .._options import CallSettings, check_number, read_options, take_max_unsent_bytes
from .._transfer import Transfer
from .._values.arrays import Shape
from .driver import Driver
from .feeders import feed


async def open_mailbox(driver: Driver, address: str, given: Mapping[str, Any]) -> Mailbox:
    options = read_options(given)
    target = parse_address(address, options, to_dial=True)
    return Mailbox(await open_session(driver.reactor, target, options))


class BaseComm:
    """Carries whole messages, in order, both ways."""

    def __init__(self, driver: Driver, mailbox: Mailbox) -> None:
        self._driver = driver
        self._mailbox = mailbox
        self._session: Session = mailbox.session

    @property
    def local_address(self) -> str:
        return self._session.local_address

    @property
    def peer_address(self) -> str:
        return self._session.peer_address

    @property
    def transport(self) -> str:
        """What really carries the bytes: shm, unix, tcp or tls."""
        return self._session.link.transport

    @property
    def features(self) -> Mapping[str, Any]:
        """The peer's value for each feature that both ends offered."""
        return self._session.terms.features

    @property
    def closed(self) -> bool:
        return self._mailbox.closed or self._driver.reactor.is_inherited

    @property
    def stats(self) -> dict[str, int]:
        session = self._session
        return {
            "messages_sent": session.sent,
            "messages_received": session.received,
            "copied_bytes": session.link.copied_bytes,
            "staged_bytes": session.link.staged_bytes,
        }

    def allocate(self, shape: Shape, dtype: Any = "u1", *, zero: bool = True) -> Any:
        """A NumPy array to fill and transfer. On shm the peer reads it in place."""
        return allocate(self._session, shape, dtype, zero)

    def abort(self) -> None:
        """Ends the comm at once, and discards what is unsent or unread."""
        if not self._driver.reactor.is_inherited:
            with self._driver.lock:
                self._mailbox.abort()

    def _post(self, message: Any, transfer: bool) -> Write | None:
        self._driver.reactor.refuse_if_inherited()
        frames = self._session.encode(message)
        with self._driver.lock:
            return self._session.send(frames, None, Transfer(message) if transfer else None)

    def _withdraw(self, write: Write) -> None:
        """The program has stopped waiting, and so may change the message."""
        with self._driver.lock:
            if not write.done and not self._session.outbox.withdraw(write):
                self._session.link.keep_borrowed()


class BaseRpc:
    """A server's operations. It dials at the first call, and again after a comm is lost."""

    def __init__(self, address: str, given: Mapping[str, Any], find: Callable[[], Driver]) -> None:
        others = dict(given)
        limit = take_max_unsent_bytes(others)
        options = call_options(others)
        self._settings = CallSettings(parse_address(address, options, to_dial=True), options, limit)
        self._find_driver = find
        self._clients: dict[Driver, Client] = {}
        self._is_closed = False

    def allocate(self, shape: Shape, dtype: Any = "u1", *, zero: bool = True) -> Any:
        """As `Comm.allocate`. It gives ordinary memory while there is no comm."""
        clients = [*self._clients.items()]
        session = next((c.session for d, c in clients if not d.is_defunct), None)
        return allocate(session, shape, dtype, zero)

    def _closing(self, drain: float) -> tuple[Driver, Promise[None]]:
        """Closes the client of each driver. Gives this thread's, and the end of its closing."""
        check_number("drain", drain, may_be_zero=True)
        self._is_closed = True
        here, _ = self._client()
        closings = {}
        for driver, client in self._clients.items():
            if not driver.is_defunct:
                with driver.lock:
                    closings[driver] = Task(driver.reactor, client.close(drain))
        return here, closings[here]

    def _client(self) -> tuple[Driver, Client]:
        """After a fork, or on another event loop, it starts afresh."""
        driver = self._find_driver()
        client = self._clients.get(driver)
        if client is None:
            with driver.lock:
                address, options, _ = self._settings
                dial = functools.partial(open_session, driver.reactor, address, options)
                made = Client(driver.reactor, self._settings, dial, functools.partial(feed, driver))
                made.is_closed = self._is_closed
                live = {key: each for key, each in self._clients.items() if not key.is_defunct}
                client = live.setdefault(driver, made)
                self._clients = live
        return driver, client
