from __future__ import annotations

import asyncio
from collections import deque
from typing import Any

from .._errors import CommError, log, violation
from .._session import Session
from .._values.decoder import Undecodable
from .dispatcher import Dispatcher
from .incoming import IncomingCall
from .protocol import CALL, CALL_PARTS, CANCEL, CREDIT, END, ITEM, NOTIFICATION_ID, has_count

_MOST_NOTIFICATIONS = 1024


class Callee:
    """The server's side of one comm."""

    def __init__(self, session: Session, dispatcher: Dispatcher) -> None:
        self.session = session
        self.calls: dict[int, IncomingCall] = {}
        self._dispatcher = dispatcher
        self._last_id = 0
        self._notifications: deque[IncomingCall] = deque()
        self._changed = asyncio.Event()

    async def serve(self) -> None:
        """Runs the notifications, and returns once the comm has ended and they are done."""
        session = self.session
        session.on_change = self._on_change
        self._on_change()
        while self._notifications or session.ending is None:
            if self._notifications:
                await self._notifications.popleft().run(self._dispatcher.service)
                self._on_change()
                await asyncio.sleep(0)
            else:
                self._changed.clear()
                await self._changed.wait()
        await session.gone.wait()
        assert session.ending is not None
        if session.ending.code != "ERR_COMM_CLOSED":
            log.warning("A caller was dropped: %s [%s]", session.ending, session.ending.code)

    def _on_change(self) -> None:
        session = self.session
        try:
            while session.inbox and len(self._notifications) < _MOST_NOTIFICATIONS:
                self._receive(session.take())
        except CommError as error:
            session.abort(error)
        if session.ending is not None:
            for call in list(self.calls.values()):
                call.cancel()
            self._changed.set()
        self._dispatcher.start_waiting(fresh=not session.link.backlog)

    def _receive(self, message: Any) -> None:
        problem = None
        if isinstance(message, Undecodable):
            problem, message = message.named(CALL_PARTS), [*message.head, {}]
        if type(message) is not list or len(message) < 3 or type(message[1]) is not int:
            raise violation("it sent what is not a message of the call protocol")
        kind, call_id = message[0], message[1]
        if kind == CALL:
            return self._on_call(message, problem)
        if not 0 < call_id <= self._last_id:
            raise violation(f"it names the call {call_id}, which it has not made")
        call = self.calls.get(call_id)
        if call is None:
            return
        name = message[2]
        stream = call.inputs.get(name) if isinstance(name, str) else None
        if kind == CANCEL:
            call.cancel()
        elif problem is not None:
            call.fail(problem)
        elif kind == ITEM and stream is not None and len(message) > 3:
            stream.push(message[3])
        elif kind == END and stream is not None:
            stream.end()
        elif kind == CREDIT and name is None and call.output and has_count(message):
            call.output.credit(message[3])
        else:
            raise violation("it sent a message that its call cannot take")

    def _on_call(self, message: list[Any], problem: CommError | None) -> None:
        call_id, op = message[1], message[2]
        args = message[3] if len(message) > 3 else None
        header = _read_header(message[4]) if len(message) > 4 else {}
        if type(op) is not str or type(args) is not dict:
            raise violation("a call has no name or no arguments")
        if call_id == NOTIFICATION_ID:
            header = {"metadata": header.get("metadata")}
        elif call_id <= self._last_id:
            raise violation(f"the call {call_id} follows the call {self._last_id}")
        call = IncomingCall(self.session, self.calls, call_id, op, args, header)
        self._last_id = call_id or self._last_id
        if problem is not None:
            call.fail(problem)
        elif call_id == NOTIFICATION_ID:
            self._notifications.append(call)
            self._changed.set()
        else:
            self.calls[call_id] = call
            self._dispatcher.admit(call)


def _read_header(header: Any) -> dict[str, Any]:
    if isinstance(header, dict):
        timeout, inputs = header.get("timeout", 0), header.get("inputs", [])
        if (
            isinstance(timeout, int | float)
            and timeout >= 0
            and isinstance(inputs, list)
            and all(isinstance(name, str) for name in inputs)
            and isinstance(header.get("metadata", {}), dict)
        ):
            return header
    raise violation("a call has a bad header")
