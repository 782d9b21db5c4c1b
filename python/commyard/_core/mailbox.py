"""Plain messages: what has arrived on a comm and the program has not read."""

from __future__ import annotations

from collections import deque
from typing import Any

from .._errors import CommError
from .._values.decoder import Undecodable
from .promise import Promise, Signal
from .session import Session

# An unread message counts for this much more than its size, so that tiny ones cannot pile up.
_MESSAGE_OVERHEAD = 256


class Mailbox:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._messages: deque[tuple[Any, CommError | None, int]] = deque()
        self._bytes = 0
        self._changed = Signal()
        self._reports_loss = True
        session.start(self)

    @property
    def closed(self) -> bool:
        return self.session.ending is not None and not self._messages

    def pending(self) -> Promise[None] | None:
        """What to wait for before `take`, if anything."""
        return None if self._messages or self.session.ending else self._changed.next()

    def take(self) -> Any:
        session = self.session
        if not self._messages and session.ending is not None:
            raise session.ending.again()
        value, error, size = self._messages.popleft()
        self._bytes -= size
        if self._bytes < session.options.receive_queue:
            session.throttle(False)
        if error is not None:
            raise error
        return value

    def is_clean_end(self, error: CommError) -> bool:
        return error.code == "ERR_COMM_CLOSED" and self.session.ended_cleanly

    async def close(self) -> None:
        self._messages.clear()
        try:
            loss = await self.session.close()
        finally:
            self.session.abort()
        reports, self._reports_loss = self._reports_loss, False
        if reports and loss is not None:
            raise loss.again()

    def abort(self) -> None:
        """The program gives up what is unsent, so that is no loss to report."""
        self._messages.clear()
        self._reports_loss = False
        self.session.abort()

    def message(self, value: Any, size: int) -> None:
        self._add(value, None, size)

    def undecodable(self, error: Undecodable, size: int) -> None:
        self._add(None, error, size)

    def ending(self, error: CommError) -> None:
        self._changed.fire()

    def _add(self, value: Any, error: CommError | None, size: int) -> None:
        self._messages.append((value, error, size + _MESSAGE_OVERHEAD))
        self._bytes += size + _MESSAGE_OVERHEAD
        if self._bytes >= self.session.options.receive_queue:
            self.session.throttle(True)
        self._changed.fire()
