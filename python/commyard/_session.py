"""A link after its handshake: numbered messages, heartbeats, and how it all ends."""

from __future__ import annotations

import asyncio
import struct
from collections import OrderedDict, deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from ._buffers import fresh_memory
from ._errors import CommError, violation
from ._gpu.memory import DeviceArray
from ._links.link import Frame, Link, total_size
from ._options import Options
from ._values.arrays import Shape, array_in
from ._values.decoder import Decoder, Undecodable
from ._values.encoder import Encoder, Names

_ENVELOPE = struct.Struct("<BBII")
_ENVELOPE_BYTES = _ENVELOPE.size
_MARK = 0xC1
_HEARTBEAT, _GOODBYE, _TAKING_IN, _MESSAGE, _TYPE = range(5)
_COUNT_MASK = 2**32 - 1
_MIN_HEARTBEAT_SECONDS = 0.005
_MOST_TYPES = 4096
# An unread message counts for this much more than its size, so that tiny ones cannot pile up.
_MESSAGE_OVERHEAD = 256

# It gives None once the message is sent, or the reason why it was not.
Write: TypeAlias = "asyncio.Future[CommError | None]"


class Terms(NamedTuple):
    """What the peer said in its greeting."""

    heartbeat_period: float
    max_message_size: float
    max_frames: float
    types: set[str]
    features: dict[str, Any]


class Session:
    def __init__(self, link: Link, scheme: str, terms: Terms, options: Options) -> None:
        self.link = link
        self.loop = link.loop
        self.terms = terms
        self.local_address = f"{scheme}://{link.local_location}"
        self.peer_address = f"{scheme}://{link.peer_location}"
        # Called, outside the parser, when messages have arrived or `ending` has been set.
        self.on_change: Callable[[], None] = lambda: None
        self.inbox: deque[tuple[Any, int]] = deque()
        # What writes are told. Reads are told it after the messages that have arrived.
        self.ending: CommError | None = None
        self.ended_cleanly = False
        self.gone = asyncio.Event()
        self.posted_bytes = 0
        self.sent = 0
        self.received = 0
        self._options = options
        self._encoder = Encoder(terms.types)
        self._decoder = Decoder(link)
        self._max_size = min(terms.max_message_size, options.max_message_size)
        self._max_frames = min(terms.max_frames, options.max_frames)
        self._outbox: OrderedDict[Write, tuple[int, list[Frame], bool]] = OrderedDict()
        self._sending: Write | None = None
        self._confirmed = 0
        self._unread_bytes = 0
        self._throttled = False
        self._peer_said_goodbye = False
        self._loss: CommError | None = None
        self._heartbeat: asyncio.TimerHandle | None = None
        self._close_deadline: asyncio.TimerHandle | None = None
        link.receiver = self
        link.proceed()
        if periods := list(filter(None, [options.heartbeat_period, terms.heartbeat_period])):
            self._period = max(_MIN_HEARTBEAT_SECONDS, min(periods))
            self._heartbeat = self.loop.call_later(self._period, self._beat, link.reads, 0, 0)

    def post(self, message: Any, transfer: bool = False, names: Names = ()) -> Write | None:
        """Encodes at once, and sends in turn. Gives nothing if the message has already left."""
        if self.ending is not None:
            raise self.ending.again()
        frames = self._encoder.encode(message, names)
        size = _ENVELOPE_BYTES + total_size(frames)
        if size > self._max_size or len(frames) > self._max_frames:
            raise _too_large(len(frames), size, self._max_frames, self._max_size)
        self.posted_bytes += size
        return self._enqueue(_MESSAGE, frames, transfer)

    async def flushed(self, write: Write | None) -> None:
        if write is None:
            return
        try:
            error = await write
        finally:
            self.withdraw(write)
        if error is not None:
            raise error.again()

    def withdraw(self, write: Write | None) -> bool:
        """Drops a message if none of it has been sent."""
        return write is not None and self._outbox.pop(write, None) is not None

    def take(self) -> Any:
        message, size = self.inbox.popleft()
        self._unread_bytes -= size
        if self._throttled and self._unread_bytes < self._options.receive_queue:
            self._throttle(False)
        return message

    def allocate(self, shape: Shape, dtype: Any) -> Any:
        return array_in(lambda size: self.link.allocate(size) or fresh_memory(size), shape, dtype)

    async def close(self) -> None:
        if self.ending is None:
            self._begin_closing("was closed")
        try:
            await self.gone.wait()
        except asyncio.CancelledError:
            self.abort()
            raise
        loss, self._loss = self._loss, None
        if loss is not None:
            raise loss.again()

    def abort(self, cause: CommError | None = None) -> None:
        """The program gives up what is unsent, so that is no loss to report."""
        self.inbox.clear()
        if self.ending is None and cause is None:
            self.ended_cleanly = True
        self.link.abort(cause or self._ending("was aborted"))
        self._loss = None

    def admit(self, frame_count: int, size: int) -> None:
        options = self._options
        if frame_count == 0:
            raise violation("it sent a message of no frames")
        if frame_count > options.max_frames or size > options.max_message_size:
            raise _too_large(frame_count, size, options.max_frames, options.max_message_size)

    def message(self, frames: list[Frame]) -> None:
        first = frames[0]
        if isinstance(first, DeviceArray) or len(first) < _ENVELOPE_BYTES:
            raise violation("a message has no envelope")
        mark, kind, number, confirmed = _ENVELOPE.unpack_from(first)
        if mark != _MARK:
            raise violation("a message has no envelope")
        if number != self.received & _COUNT_MASK:
            raise violation(f"what follows message {number} came after {self.received}")
        unconfirmed = (self.sent - confirmed) & _COUNT_MASK
        if unconfirmed > self.sent or unconfirmed > _COUNT_MASK // 2:
            raise violation("it confirms more than was sent")
        self._confirmed = self.sent - unconfirmed
        if kind != _MESSAGE:
            return self._on_control(kind, first[_ENVELOPE_BYTES:])
        self.received += 1
        if self.ending is None:
            size = total_size(frames) + _MESSAGE_OVERHEAD
            try:
                message = self._decoder.decode(first[_ENVELOPE_BYTES:], frames)
            except Undecodable as error:
                message = error.with_traceback(None)
            self.inbox.append((message, size))
            self._unread_bytes += size

    def settled(self) -> None:
        if self._peer_said_goodbye and self._close_deadline is None and self.link.alive:
            self._begin_closing("was closed by the peer")
        elif self.ending is not None:
            self.drained()
        elif self.inbox:
            self.on_change()
            if self._unread_bytes >= self._options.receive_queue and self.ending is None:
                self._throttle(True)

    def drained(self) -> None:
        while self.link.alive and not self.link.busy:
            if self._sending is not None:
                _settle(self._sending, None)
                self._sending = None
                self._renew_close_deadline()
            if not self._outbox:
                if self._peer_said_goodbye and self.ending is not None:
                    self.link.close()
                return
            self._sending, entry = self._outbox.popitem(last=False)
            self._send(*entry)

    def ended(self, cause: BaseException) -> None:
        error = cause if isinstance(cause, CommError) else self._ending(f"was lost: {cause}", cause)
        # A peer that has said goodbye reads no more, so nothing that it wanted can be lost.
        if not self._peer_said_goodbye:
            unsent = any(kind == _MESSAGE for kind, _, _ in self._outbox.values())
            if unsent or self._confirmed < self.sent or error.code == "ERR_CLOSE_TIMEOUT":
                self._loss = error
        elif self.ending is None:
            self.ending, self.ended_cleanly = self._ending("was closed by the peer"), True
        self.ending = self.ending or error
        self._drop_unsent(error)
        if self._sending is not None:
            _settle(self._sending, error)
        for timer in filter(None, [self._heartbeat, self._close_deadline]):
            timer.cancel()
        self.gone.set()
        self.loop.call_soon(lambda: self.on_change())

    def _enqueue(self, kind: int, frames: list[Frame], transfer: bool = False) -> Write | None:
        if self._outbox or self.link.busy or self._sending is not None:
            write: Write = self.loop.create_future()
            self._outbox[write] = (kind, frames, transfer)
            if not self.link.busy:
                self.drained()
            return write
        self._send(kind, frames, transfer)
        if not self.link.alive:
            raise (self.ending or self._ending("was lost")).again()
        if self.link.busy:
            self._sending = self.loop.create_future()
        return self._sending

    def _send(self, kind: int, frames: list[Frame], transfer: bool) -> None:
        envelope = _ENVELOPE.pack(_MARK, kind, self.sent & _COUNT_MASK, self.received & _COUNT_MASK)
        assert isinstance(frames[0], bytes)
        frames[0] = envelope + frames[0]
        self.sent += kind == _MESSAGE
        try:
            self.link.send(frames, transfer)
        except Exception as error:
            self.link.abort(error)

    def _signal(self, kind: int) -> None:
        self._outbox[self.loop.create_future()] = (kind, [b""], False)
        self.drained()

    def _on_control(self, kind: int, rest: bytes | memoryview) -> None:
        if kind == _GOODBYE:
            self._peer_said_goodbye = True
        elif kind == _TAKING_IN:
            self._renew_close_deadline()
        elif kind == _TYPE and len(self.terms.types) < _MOST_TYPES:
            self.terms.types.add(str(rest[:256], "latin-1"))

    def _throttle(self, slow: bool) -> None:
        self._throttled = slow
        self.link.throttle(slow)

    def _beat(self, reads_before: int, received_before: int, silent_beats: int) -> None:
        """Counts beats and not time, so that a loop that was blocked here blames no peer."""
        if self.ending is not None:
            return
        options, reads = self._options, self.link.reads
        silent_beats = 0 if reads != reads_before or self._throttled else silent_beats + 1
        if options.heartbeat_period and silent_beats * self._period >= options.heartbeat_timeout:
            message = (
                f"Nothing came from {self.peer_address} for {options.heartbeat_timeout} s: it is "
                "frozen or unreachable. If it may block that long, raise heartbeat_timeout."
            )
            return self.link.abort(CommError("ERR_PEER_TIMEOUT", message))
        state = (reads, self.received, silent_beats)
        self._heartbeat = self.loop.call_later(self._period, self._beat, *state)
        if not self.link.busy:
            self._signal(_HEARTBEAT if self.received == received_before else _TAKING_IN)

    def _begin_closing(self, how: str) -> None:
        self.ending, self.ended_cleanly = self._ending(how), True
        if self._peer_said_goodbye:
            self._drop_unsent(self.ending)
        self._close_deadline = self.loop.call_later(self._options.close_timeout, self._give_up)
        if self._throttled:
            self._throttle(False)
        self._signal(_GOODBYE)
        self.on_change()

    def _renew_close_deadline(self) -> None:
        if self._close_deadline is not None:
            self._close_deadline.cancel()
            self._close_deadline = self.loop.call_later(self._options.close_timeout, self._give_up)

    def _give_up(self) -> None:
        message = (
            f"{self.peer_address} took no more messages for {self._options.close_timeout} s while "
            "the comm was closing, so some may be lost. Have the peer read, or raise close_timeout."
        )
        self.link.abort(CommError("ERR_CLOSE_TIMEOUT", message))

    def _drop_unsent(self, error: CommError) -> None:
        while self._outbox:
            _settle(self._outbox.popitem()[0], error)

    def _ending(self, how: str, cause: BaseException | None = None) -> CommError:
        message = f"The comm with {self.peer_address} {how}. Connect again for a new one."
        return CommError("ERR_COMM_CLOSED", message, cause)


def _settle(write: Write, error: CommError | None) -> None:
    if not write.done():
        write.set_result(error)


def _too_large(frame_count: int, size: int, max_frames: float, max_size: float) -> CommError:
    return CommError(
        "ERR_MESSAGE_TOO_LARGE",
        f"A message has {size} bytes in {frame_count} frames, and the limits are {max_size:.0f} "
        f"and {max_frames:.0f}. Send it in parts, or raise the limits at both ends.",
    )
