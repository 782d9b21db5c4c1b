"""Whether a call was given up on its way here. The two ends' clocks may differ."""

from __future__ import annotations

from time import monotonic, time

from ..session import Session
from .incoming import IncomingCall
from .protocol import CLOCK, tell

# A CANCEL may be on its way behind a call that took longer than this to come.
_PROMPT_MS = 20


class Deadlines:
    def __init__(self, session: Session) -> None:
        self.is_asking = False
        self._session = session
        # This end's clock minus the caller's.
        self._skew = 0.0
        # The calls up to this one came before the last answer.
        self._checked_id = 0

    def note(self, call: IncomingCall, sent: float | None) -> None:
        now = time() * 1000
        call.arrived, call.lag = monotonic(), 0 if sent is None else now - sent
        call.sent = now - self._skew if sent is None else sent
        if sent is not None:
            self._skew = min(self._skew, call.lag)

    def vet(self, call: IncomingCall) -> None:
        """Cancels a call that has expired. If in doubt, it asks the caller."""
        assert call.sent is not None
        is_late = time() * 1000 - self._skew - call.sent >= call.timeout
        is_checked = call.id <= self._checked_id
        if (monotonic() - call.arrived) * 1000 >= call.timeout or (is_late and is_checked):
            return call.cancel("timeout")
        was_slow = call.is_cancellable and call.lag - self._skew > _PROMPT_MS
        if (is_late or was_slow) and not is_checked and not self.is_asking:
            self.is_asking = True
            tell(self._session, [CLOCK])

    def answer(self, callers_time: float, last_id: int) -> None:
        self.is_asking = False
        self._skew = time() * 1000 - callers_time
        self._checked_id = last_id
