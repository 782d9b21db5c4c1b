from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from ._errors import CommError
from ._session import Session
from ._values.arrays import Shape
from ._values.decoder import Undecodable


class Comm:
    """Carries whole messages, in order, both ways. `connect` and `listen` make them."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._changed = asyncio.Event()
        session.on_change = self._changed.set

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
        return self._session.ending is not None and not self._session.inbox

    @property
    def stats(self) -> dict[str, int]:
        session = self._session
        return {
            "messages_sent": session.sent,
            "messages_received": session.received,
            "copied_bytes": session.link.copied_bytes,
            "staged_bytes": session.link.staged_bytes,
        }

    async def write(self, message: Any, *, transfer: bool = False) -> None:
        """Once this returns, the message's arrays may be changed, unless they were transferred."""
        session = self._session
        write = session.post(message, transfer)
        await session.flushed(write)
        # A loop of writes that never wait must still let heartbeats and other tasks run.
        if session.sent % 64 == 0:
            await asyncio.sleep(0)

    async def read(self) -> Any:
        """Takes the next message. A cancelled read takes none."""
        session = self._session
        while not session.inbox:
            if session.ending is not None:
                raise session.ending.again()
            self._changed.clear()
            await self._changed.wait()
        message = session.take()
        if isinstance(message, Undecodable):
            raise message
        return message

    def allocate(self, shape: Shape, dtype: Any = "u1") -> Any:
        """An uninitialised NumPy array to fill and transfer. On shm the peer reads it in place."""
        return self._session.allocate(shape, dtype)

    async def close(self) -> None:
        """Ends the comm. Raises unless the peer has confirmed all that was written."""
        self._session.inbox.clear()
        await self._session.close()

    def abort(self) -> None:
        """Ends the comm at once, and discards what is unsent or unread."""
        self._session.abort()

    def __aiter__(self) -> Comm:
        return self

    async def __anext__(self) -> Any:
        try:
            return await self.read()
        except CommError as error:
            if error.code == "ERR_COMM_CLOSED" and self._session.ended_cleanly:
                raise StopAsyncIteration from None
            raise

    async def __aenter__(self) -> Comm:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            await self.close()
        else:
            self.abort()
