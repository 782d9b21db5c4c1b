"""The caller's side of one comm."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from typing import Any, NamedTuple

from .._errors import CommError, from_failure, quote, violation
from .._session import Session, Write
from .._values.decoder import Undecodable
from .protocol import (
    CALL,
    CALL_PARTS,
    CANCEL,
    CLOSING,
    CREDIT,
    END,
    FAILURE,
    ITEM,
    RESULT,
    RESULT_PARTS,
    STOP,
    has_count,
    tell,
)
from .streams import Receiver, Sender

_ENDINGS = {
    "timeout": ("ERR_CALL_TIMEOUT", "did not end within its timeout"),
    "busy": ("ERR_RESOURCE_EXHAUSTED", "was refused, and not started: the server is full"),
    "closing": ("ERR_COMM_CLOSED", "was cut off: the server was closed"),
    "cancelled": ("ERR_ABORTED", "was cancelled"),
}


def ended_early(reason: str, op: str, address: object) -> CommError:
    code, how = _ENDINGS.get(reason, _ENDINGS["cancelled"])
    return CommError(code, f"The call {quote(op)} to {address} {how}.")


class Request(NamedTuple):
    op: str
    args: dict[str, Any]
    inputs: dict[str, AsyncIterable[Any] | Iterator[Any]]
    header: dict[str, Any]
    transfer: bool


class OutgoingCall:
    def __init__(self, caller: Caller, call_id: int, request: Request) -> None:
        session = self._session = caller.session
        self.op = request.op
        # It gives the result, or the error to raise.
        self.outcome: asyncio.Future[tuple[Any, BaseException | None]] = (
            session.loop.create_future()
        )
        self.items = Receiver(session, call_id, None) if request.header.get("stream") else None
        self.inputs = {name: Sender(session, call_id, name) for name in request.inputs}
        self._caller = caller
        self._id = call_id
        message = [CALL, call_id, request.op, request.args]
        header = request.header
        self._write: Write | None = session.post(
            [*message, header] if header else message, request.transfer, CALL_PARTS
        )
        self._timer = None
        if "timeout" in header:
            self._timer = session.loop.call_later(header["timeout"] / 1000, self.cancel, "timeout")
        self._feeders = [
            asyncio.create_task(self._feed(name, source, request.transfer))
            for name, source in request.inputs.items()
        ]

    def cancel(self, reason: str = "cancelled", error: BaseException | None = None) -> None:
        if self._id not in self._caller.calls:
            return
        if not self._session.withdraw(self._write):
            tell(self._session, [CANCEL, self._id, reason])
        error = error or ended_early(reason, self.op, self._session.peer_address)
        self.end(None, error, discard=True)

    def end(self, value: Any, error: BaseException | None, *, discard: bool = False) -> None:
        if self._timer is not None:
            self._timer.cancel()
        for feeder in self._feeders:
            feeder.cancel()
        if self.items is not None:
            self.items.end(error, discard=discard)
        if not self.outcome.done():
            self.outcome.set_result((value, error))
        self._caller.forget(self._id)

    async def _feed(self, name: str, source: Any, transfer: bool) -> None:
        items = aiter(source) if isinstance(source, AsyncIterable) else _from_thread(source)
        sender = self.inputs[name]
        try:
            # An item must not follow a CALL that is withdrawn.
            if self._write is not None:
                await asyncio.shield(self._write)
            async for item in items:
                if not await sender.send(item, transfer):
                    return
            if not sender.stopped:
                tell(self._session, [END, self._id, name])
        except Exception as error:
            self._feeders = [each for each in self._feeders if each is not asyncio.current_task()]
            self.cancel(error=error)
        finally:
            if inspect.isasyncgen(items):
                await items.aclose()


async def _from_thread(items: Iterator[Any]) -> AsyncIterator[Any]:
    """A plain iterator may block."""
    done = object()
    while (item := await asyncio.to_thread(next, items, done)) is not done:
        yield item


class Caller:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.calls: dict[int, OutgoingCall] = {}
        # The server has asked for no new calls.
        self.retired = False
        self._last_id = 0
        self._closing: asyncio.Task[Any] | None = None
        session.on_change = self._on_change
        self._on_change()

    def start(self, request: Request) -> OutgoingCall:
        self._last_id += 1
        call = self.calls[self._last_id] = OutgoingCall(self, self._last_id, request)
        return call

    def forget(self, call_id: int) -> None:
        self.calls.pop(call_id, None)
        if self.retired and not self.calls and self._closing is None:
            self._closing = asyncio.create_task(self.session.close())
            self._closing.add_done_callback(lambda task: task.cancelled() or task.exception())

    def _on_change(self) -> None:
        session = self.session
        try:
            while session.inbox:
                self._receive(session.take())
        except CommError as error:
            session.abort(error)
        if session.ending is not None:
            for call in list(self.calls.values()):
                call.end(None, session.ending.again())

    def _receive(self, message: Any) -> None:
        problem = None
        if isinstance(message, Undecodable):
            problem, message = message.named(RESULT_PARTS), [*message.head, None]
        if type(message) is list and message[:1] == [CLOSING]:
            self.retired = True
            return self.forget(0)
        if type(message) is not list or len(message) < 3 or type(message[1]) is not int:
            raise violation("it sent what is not a message of the call protocol")
        kind, call_id, body = message[:3]
        if kind == CALL or not 0 < call_id <= self._last_id:
            raise violation(f"it names the call {call_id}, which was not made")
        call = self.calls.get(call_id)
        if call is None:
            return
        address = self.session.peer_address
        stream = call.inputs.get(body) if isinstance(body, str) else None
        if kind == RESULT:
            call.end(body, problem)
        elif problem is not None:
            call.cancel(error=problem)
        elif kind == FAILURE and _is_failure(body):
            cause = from_failure(body)
            text = f"The call {quote(call.op)} failed on {address}: {quote(cause)}"
            call.end(None, CommError("ERR_REMOTE", text, cause))
        elif kind == CANCEL:
            call.end(None, ended_early(str(body), call.op, address), discard=True)
        elif kind == ITEM and body is None and call.items is not None and len(message) > 3:
            call.items.push(message[3])
        elif kind == CREDIT and stream is not None and has_count(message):
            stream.credit(message[3])
        elif kind == STOP and stream is not None:
            stream.stop()
        else:
            raise violation("it sent a message that its call cannot take")


def _is_failure(body: Any) -> bool:
    return isinstance(body, dict) and all(type(body.get(key)) is str for key in ("name", "message"))
