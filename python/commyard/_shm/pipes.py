"""The two ways in which records travel: on the socket, and through rings in shared memory."""

from __future__ import annotations

import array
import asyncio
import contextlib
import os
import platform
import socket
import threading
from collections.abc import Callable
from time import perf_counter

from .._errors import violation
from .._links.intake import CHUNK_BYTES, Intake
from .._links.link import PEER_GONE, HostFrame
from .memory import HEADER_BYTES, RING_BYTES, Region

# Python has no atomics. On x86-64 aligned words are read and written whole, and the only reordering
# is of a load before an earlier store, which any locked instruction prevents.
CAN_USE_RINGS = platform.machine() == "x86_64"

_WRITTEN, _READ, _READER_ASLEEP, _WRITER_ASLEEP = (offset // 4 for offset in (128, 256, 384, 512))
_MASK = 2**32 - 1


class SocketPipe:
    def __init__(self, connection: socket.socket, on_room: Callable[[], None]) -> None:
        self._socket = connection
        self._loop = asyncio.get_running_loop()
        self._on_room = on_room
        self._awaits_room = False
        # The descriptor that came with the stream. None once no more are wanted.
        self.files: list[int] | None = []

    def notified(self) -> None:
        """The socket has become readable."""

    def readable(self) -> bool:
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False
        return True

    def receive(self, intake: Intake) -> bool:
        try:
            if self.files is None and intake.target is not None:
                count = self._socket.recv_into(intake.target)
                intake.filled(count)
            else:
                data = self._receive_chunk()
                count = len(data)
                intake.feed(data)
        except BlockingIOError:
            return False
        if count == 0:
            raise ConnectionError(PEER_GONE)
        return True

    def send(self, data: HostFrame) -> int:
        try:
            return self._socket.send(data)
        except BlockingIOError:
            return 0
        except ConnectionError:
            # What the peer sent before it left can still be read, and the end follows that.
            return len(data)

    def may_sleep(self, has_output: bool) -> bool:
        """Arranges to be woken. False if there is already something to do."""
        if has_output and not self._awaits_room:
            self._loop.add_writer(self._socket, self._on_room)
        elif self._awaits_room and not has_output:
            self._loop.remove_writer(self._socket)
        self._awaits_room = has_output
        return True

    def close_files(self) -> None:
        for file in self.files or ():
            os.close(file)
        self.files = None

    def _receive_chunk(self) -> bytes:
        if self.files is None:
            return self._socket.recv(CHUNK_BYTES)
        room = socket.CMSG_LEN(4)
        data, extras, _, _ = self._socket.recvmsg(CHUNK_BYTES, room, socket.MSG_CMSG_CLOEXEC)
        for _, kind, payload in extras:
            if kind == socket.SCM_RIGHTS:
                self.files += array.array("i", payload)
        if len(self.files) > 1:
            raise violation("it sent more than one descriptor")
        return data


class RingPipe:
    def __init__(self, connection: socket.socket, own: Region, theirs: Region) -> None:
        if len(theirs.view) < HEADER_BYTES + RING_BYTES:
            raise violation("its memory has no room for a ring")
        self._socket = connection
        self._own, self._theirs = (each.view[:HEADER_BYTES].cast("I") for each in (own, theirs))
        self._out, self._in = (each.view[HEADER_BYTES:][:RING_BYTES] for each in (own, theirs))
        self._written = self._read = 0
        self._ended = False
        self._fence = threading.Lock()

    def notified(self) -> None:
        try:
            self._ended = not self._socket.recv(4096)
        except BlockingIOError:
            pass
        except ConnectionError:
            self._ended = True
        self._theirs[_READER_ASLEEP] = 0

    def readable(self) -> bool:
        return self._theirs[_WRITTEN] != self._read

    def receive(self, intake: Intake) -> bool:
        words, read = self._theirs, self._read
        count = (words[_WRITTEN] - read) & _MASK
        if count == 0:
            if self._ended:
                raise ConnectionError(PEER_GONE)
            return False
        if count > RING_BYTES:
            raise violation("its ring holds more than fits")
        at = read % RING_BYTES
        data = self._in[at : at + count]
        target = intake.target
        if target is None:
            intake.feed(data.tobytes())
        else:
            data = data[: len(target)]
            target[: len(data)] = data
            intake.filled(len(data))
        words[_READ] = self._read = (read + len(data)) & _MASK
        self._wake(words, _WRITER_ASLEEP)
        return True

    def send(self, data: HostFrame) -> int:
        words, written = self._own, self._written
        used = (written - words[_READ]) & _MASK
        if used > RING_BYTES:
            raise violation("it has read more than was written")
        at = written % RING_BYTES
        count, room = len(data), RING_BYTES - (used if used > at else at)
        if count > room:
            count, data = room, memoryview(data)[:room]
        if count:
            self._out[at : at + count] = data
            words[_WRITTEN] = self._written = (written + count) & _MASK
            self._wake(words, _READER_ASLEEP)
        return count

    def may_sleep(self, has_output: bool) -> bool:
        self._theirs[_READER_ASLEEP] = 1
        if has_output:
            self._own[_WRITER_ASLEEP] = 1
        with self._fence:
            has_room = (self._written - self._own[_READ]) & _MASK != RING_BYTES
            return not (self.readable() or (has_output and has_room))

    def _wake(self, words: memoryview, flag: int) -> None:
        # Taking a lock is a locked instruction, so the counter is stored before the flag is read.
        with self._fence:
            if not words[flag]:
                return
        words[flag] = 0
        with contextlib.suppress(BlockingIOError, ConnectionError):
            self._socket.send(b"\0")


class Spinner:
    """Polls briefly for an answer, since waking from sleep takes longer than a small call."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds if len(os.sched_getaffinity(0)) > 1 else 0
        self._misses = 0
        self._turns_to_skip = 0

    def wait(self, ready: Callable[[], bool]) -> bool:
        if self._turns_to_skip > 0 or not self._seconds:
            self._turns_to_skip -= 1
            return False
        deadline = perf_counter() + self._seconds
        while not ready():
            if perf_counter() > deadline:
                # Polling that does not pay is tried less and less often.
                self._turns_to_skip = 2**self._misses - 1
                self._misses = min(self._misses + 1, 6)
                return False
        self._misses = 0
        return True
