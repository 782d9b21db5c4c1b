"""A shm:// link: sharing memory with the peer, and reading its records."""

from __future__ import annotations

import contextlib
import os
import socket
from typing import Any

from ..._buffers import INLINE_BYTES
from ..._core.link import Frame
from ..._core.promise import Promise
from ..._drivers.reactor import Reactor
from ..._errors import CommError, log, violation
from ..._gpu.ipc import TICKET
from ..._options import Options
from .devices import COPIED, DEVICE, TARGETS, is_own_user
from .files import FILE, IN_FILE, SHARE, FileExchange
from .forks import keep_private
from .memory import INLINE, ON_DEVICE, SharedMemory
from .records import (
    ASK,
    CREDIT,
    CREDIT_STEP,
    DESCRIPTOR,
    FRAME,
    MESSAGE,
    OVERHEAD,
    READY,
    RECORD_BYTES,
    REGION,
    RELEASE,
    WINDOW,
    pack_record,
    unpack_record,
)
from .region import Region
from .ring import CAN_USE_RINGS, RingPipe
from .writer import ShmWriter

_HAS_FILE, _HAS_RINGS = 1, 2
# More than flow control lets a peer send ahead.
_MOST_WAITING_FILES = 64


class ShmLink(ShmWriter):
    transport = "unix"
    offer = {"shm": 2}  # noqa: RUF012

    def __init__(self, reactor: Reactor, connection: socket.socket, options: Options) -> None:
        super().__init__(reactor, connection, options)
        self.local_location = connection.getsockname()
        with contextlib.suppress(OSError):
            self.peer_location = connection.getpeername()
        self._last_progress: tuple[int, int] | None = None
        self._arena_size = options.arena_size
        self._small_bytes = min(INLINE_BYTES, options.max_message_size)
        # The kind of record that `upgrade` waits for.
        self._awaited: tuple[int, Promise[int]] | None = None
        self._incoming_cost = 0

    async def upgrade(self, peer_offer: Any) -> None:
        pipe = self._socket_pipe
        if not (isinstance(peer_offer, dict) and peer_offer.get("shm")):
            return pipe.close_files()
        own = theirs = reason = None
        try:
            own, file = Region.create(self._arena_size)
        except OSError as error:
            reason = error
            self._signal(REGION, 0)
        else:
            try:
                record = pack_record(REGION, _HAS_FILE | _HAS_RINGS * CAN_USE_RINGS)
                socket.send_fds(self._socket, [record], [file])
            finally:
                os.close(file)
        flags = await self._expect(REGION)
        try:
            theirs = Region.of_peer(pipe.files[0]) if pipe.files else None
        except OSError as error:
            reason = error
        pipe.close_files()
        # Files are reused, and a reader that is not trusted could keep hold of their pages.
        takes_files = peer_offer["shm"] != 1 and is_own_user(self._socket)
        if takes_files:
            pipe.files, pipe.most_files = [], _MOST_WAITING_FILES
        self._signal(READY, int(own is not None and theirs is not None))
        if not await self._expect(READY) or own is None or theirs is None:
            why = reason or "the peer could not share it"
            return log.warning("shm:// works without shared memory, and so copies: %s", why)
        self.transport, self.shares_memory = "shm", True
        self._memory = SharedMemory(own, theirs, self._step_soon)
        keep_private(self._memory)
        if takes_files:
            self._files = FileExchange(self.clock, theirs, self._arena_size, self._signal)
            self.common = self._files.pool
        if CAN_USE_RINGS and flags & _HAS_RINGS:
            self._pipe = self._ring = RingPipe(self._socket, pipe, own, theirs)
            self.readable = self._ring.readable
            # Whatever followed READY on the socket only served to wake this end.
            self._unparsed = b""

    def proceed(self) -> None:
        super().proceed()
        self._expect_more()

    def progress(self) -> tuple[int, int] | None:
        return self._last_progress if self._ring is None else self._ring.progress()

    def serve(self) -> None:
        """Reads what has come, and sends what that allows."""
        ring = self._ring
        if ring is None or self._halted or self._unparsed or self._target or self.busy:
            self.read()
            return self._step()
        try:
            data = ring.receive()
            size = len(data) - RECORD_BYTES
            if 0 < size <= self._small_bytes and unpack_record(data) == (FRAME, size):
                # One small message and nothing else is the usual case.
                self._owed += size + OVERHEAD
                self.receiver.message([data[RECORD_BYTES:]])
            else:
                self._consume(data)
        except BaseException as error:
            return self._fail(error)
        self.reads += size > -RECORD_BYTES
        if self._owed > WINDOW:
            self.close(_beyond_credit())
        elif self._owed >= self._credit_at or self._output:
            self._step()

    def _on_event(self, events: int) -> None:
        if self._ring is None:
            return super()._on_event(events)
        self._ring.was_woken = True
        self._reactor.awake[self] = None
        self.serve()

    async def _expect(self, kind: int) -> int:
        if not self.alive:
            raise _ended_early()
        self._awaited = (kind, Promise())
        self.proceed()
        return await self._awaited[1]

    def _parse(self, data: bytes, at: int) -> int:
        body, end = at + RECORD_BYTES, len(data)
        value: int
        if body > end:
            return at
        kind, value = unpack_record(data, at)
        if kind == FRAME:
            self._incoming_cost = self._admit(1, value)
            if body + value > end:
                return self._gather([value], data, body)
            self._deliver([data[body : body + value]])
            return body + value
        if kind not in (MESSAGE, DEVICE, TARGETS):
            self._on_signal(kind, value)
            return body
        self.receiver.admit(value, 0)
        after = body + value * (DESCRIPTOR.size if kind == MESSAGE else TICKET.size)
        if after > end:
            return at
        if kind == DEVICE:
            self._run(self._devices.fetch(data[body:after], self.receiver.admit))
            return after
        if kind == TARGETS:
            self._devices.answered(data[body:after])
            return after
        table = list(DESCRIPTOR.iter_unpack(data[body:after]))
        total = 0
        for each in table:
            total += each[3]
        self._incoming_cost = self._admit(value, total)
        if table[0][0] != INLINE:
            raise violation("a message's first frame is not in the stream")
        frames = [each[3] if each[0] == INLINE else self._open(*each) for each in table]
        return self._gather(frames, data, after)

    def _admit(self, frame_count: int, size: int) -> int:
        """Gives the message's cost."""
        self.receiver.admit(frame_count, size)
        cost = size + OVERHEAD if size < WINDOW - OVERHEAD else WINDOW
        if self._owed + cost > WINDOW:
            raise _beyond_credit()
        return cost

    def _open(self, place: int, block: int, offset: int, size: int) -> Frame:
        if place == ON_DEVICE:
            return self._devices.take(size)
        if place == IN_FILE and self._files is not None:
            frame, is_copy = self._files.open(self._take_file(), size)
            self.copied_bytes += size * is_copy
            return frame
        if self._memory is None:
            raise violation("a frame lies in memory that is not shared")
        return self._memory.open(place, block, offset, size)

    def _take_file(self) -> int:
        pipe = self._socket_pipe
        if self._ring is not None and not pipe.files:
            while not pipe.files and pipe.receive():
                pass
            # That took the doorbells too, which another thread may be waiting for.
            self._expect_more()
        if not pipe.files:
            raise violation("a frame's file did not come")
        return pipe.files.pop(0)

    def _deliver(self, frames: list[Frame]) -> None:
        self._owed += self._incoming_cost
        self.receiver.message(frames)
        if self._owed >= self._credit_at and self.alive:
            self._pay_dues()

    def _on_signal(self, kind: int, value: int) -> None:
        if kind == RELEASE and self._memory is not None:
            self._memory.released(value)
            self._pay_dues()
        elif kind == CREDIT and value <= self._uncredited:
            self._uncredited -= value
            self._credited.fire()
        elif kind == ASK:
            self._credit_at = 1 if self._owed else CREDIT_STEP
            self._pay_dues()
        elif kind in (FILE, SHARE) and self._files is not None:
            # The pipe has kept the descriptor of a FILE for the message that follows.
            if kind == SHARE:
                self._files.is_preferred = value == 1
        elif kind == COPIED and value == 0:
            self._devices.answered(b"")
        elif self._awaited is not None and kind == self._awaited[0]:
            self.halt()
            (_, answer), self._awaited = self._awaited, None
            answer.resolve(value)
        else:
            raise violation(f"it sent a record of kind {kind} and value {value} out of turn")

    def _free(self) -> None:
        self._reactor.awake.pop(self, None)
        self._socket_pipe.close_files()
        self._last_progress = self.progress()
        self._pipe, self._ring, self.readable = self._socket_pipe, None, bool
        if self._awaited is not None:
            self._awaited[1].reject(_ended_early())
        if self._sending is not None:
            self._sending.cancel()
        self._devices.close()
        if self._files is not None:
            self._files.close()
        self._files = self.common = None
        if self._trim_timer is not None:
            self._trim_timer.cancel()
        if self._memory is not None:
            # Views keep both regions mapped, but not the pages that nobody uses.
            memory, self._memory = self._memory, None
            memory.on_drop = lambda: None
            memory.collect()
            memory.arena.trim()


def _beyond_credit() -> CommError:
    return violation("it sent more than it had credit for")


def _ended_early() -> ConnectionError:
    return ConnectionError("the connection ended while memory was being shared")
