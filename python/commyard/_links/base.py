"""What all links share: a socket, parsing as bytes come, and sending as there is room."""

from __future__ import annotations

import socket
from abc import abstractmethod
from collections import deque
from typing import Any, Protocol

from .._buffers import INLINE_BYTES, fresh_memory
from .._core.link import Frame, HostFrame, Link, Placed, own_copy
from .._drivers.poller import READ, WRITE
from .._drivers.reactor import Reactor
from .._errors import CommError
from .._gpu.memory import DeviceArray
from .pipe import SocketPipe

# A peer that never pauses lets other work in after this many reads.
_MOST_READS = 256


class Pipe(Protocol):
    may_have_more: bool

    def receive(self) -> bytes: ...

    def receive_into(self, target: memoryview) -> int: ...

    def send(self, data: HostFrame) -> int: ...

    def send_parts(self, parts: deque[HostFrame]) -> int: ...


class SocketLink(Link):
    def __init__(self, reactor: Reactor, connection: socket.socket) -> None:
        super().__init__(reactor)
        self._reactor = reactor
        self._socket = connection
        self._pipe: Pipe = SocketPipe(connection)
        self._halted = True
        self._unparsed = b""
        # The frames of a message that has partly arrived. A number is the size of a missing one.
        self._frames: list[Any] = []
        self._frame_index = 0
        # What is missing of the frame that is being received.
        self._target: memoryview | None = None
        self._output: deque[HostFrame] = deque()
        self._send_failed = False

    def read(self) -> None:
        try:
            for _ in range(_MOST_READS):
                if self._halted:
                    return
                pipe = self._pipe
                if self._target is None:
                    if not (data := pipe.receive()):
                        return
                    self.reads += 1
                    self._consume(self._unparsed + data)
                    if not pipe.may_have_more:
                        return
                else:
                    if not (count := pipe.receive_into(self._target)):
                        return
                    self.reads += 1
                    self._filled(count)
            self._reactor.call_soon(self.read)
        except BaseException as error:
            self._fail(error)

    def halt(self) -> None:
        # After a failed send the rest is read regardless, since the link's end comes behind it.
        self._halted = not (self._send_failed and self.alive)
        self._watch()

    def proceed(self) -> None:
        if self.alive:
            self._halted = False
            self._watch()
            self._reactor.call_soon(self._resume)

    def keep_borrowed(self) -> None:
        self._output = deque(map(own_copy, self._output))

    def close(self, cause: BaseException | None = None) -> None:
        if not self.alive:
            return
        self.alive, self._halted = False, True
        self._unparsed, self._frames, self._target = b"", [], None
        self._output.clear()
        self._reactor.close_socket(self._socket)
        self._free()
        if isinstance(cause, CommError | OSError):
            # The error outlives the link, and its frames would keep the shared memory.
            cause.__traceback__ = None
        self.receiver.ended(cause or ConnectionError("it was closed"))

    @abstractmethod
    def _parse(self, data: bytes, at: int) -> int:
        """Takes one record, and gives where the next starts. Gives `at` if more must come."""

    def _free(self) -> None:
        """Lets go of what this kind of link holds."""

    def _deliver(self, frames: list[Frame]) -> None:
        self.receiver.message(frames)

    def _step(self) -> None:
        """Does the sending that has become possible."""
        self._flush()
        if self.busy and not self._output and not self._send_failed:
            self.busy = False
            self.receiver.drained()

    def _on_event(self, events: int) -> None:
        # A hang-up is reported as neither, and both must find out.
        if events != READ and self.alive:
            self._step()
        if events != WRITE:
            self.read()

    def _watch(self) -> None:
        if self.alive:
            writes = bool(self._output) and type(self._pipe) is SocketPipe
            events = READ * (not self._halted) | WRITE * writes
            self._reactor.watch(self._socket, events, self._on_event)

    def _resume(self) -> None:
        try:
            self._consume(self._unparsed)
        except BaseException as error:
            self._fail(error)
        self.read()

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            self.close(ConnectionError("the program was interrupted in the middle of a message"))
            raise error
        self.read_to_end = self.alive and isinstance(error, ConnectionError)
        self.close(error)

    def _consume(self, data: bytes) -> None:
        at, end = 0, len(data)
        self._unparsed = b""
        while at < end and not self._halted:
            if self._target is not None:
                count = min(len(self._target), end - at)
                self._target[:count] = memoryview(data)[at : at + count]
                at += count
                self._filled(count)
            elif at == (at := self._parse(data, at)):
                break
        if at < end and self.alive:
            self._unparsed = data[at:]

    def _gather(self, frames: list[Any], data: bytes, at: int) -> int:
        """Delivers a message whose frames that are numbers follow at `at`, now or as they come."""
        for index, size in enumerate(frames):
            if type(size) is int:
                if at + size > len(data):
                    self._frames, self._frame_index = frames, index
                    self._open_next_frame()
                    return at
                frames[index] = data[at : at + size]
                at += size
        self._deliver(frames)
        return at

    def _filled(self, count: int) -> None:
        assert self._target is not None
        self._target = self._target[count:] or None
        if self._target is None:
            self._open_next_frame()

    def _open_next_frame(self) -> None:
        frames = self._frames
        for index in range(self._frame_index, len(frames)):
            if type(size := frames[index]) is int:
                is_second_of_two = index == 1 and len(frames) == 2 and len(frames[0]) > 1
                room = self.receiver.room_for(frames[0], size) if is_second_of_two else None
                frames[index] = room or fresh_memory(size)
                if size:
                    self._target, self._frame_index = frames[index], index + 1
                    return
        self._frames = []
        if type(frames[0]) is memoryview and len(frames[0]) <= INLINE_BYTES:
            frames[0] = frames[0].tobytes()
        self._deliver(frames)

    def _write(self, data: bytes) -> None:
        if self._output:
            return self._output.append(data)
        try:
            count = self._pipe.send(data)
        except (OSError, CommError) as error:
            return self._stop_sending(error)
        if count < len(data):
            self._output.append(memoryview(data)[count:])
            self._flush()

    def _flush(self) -> None:
        output = self._output
        try:
            while output and (count := self._pipe.send_parts(output)):
                while output and count >= len(output[0]):
                    count -= len(output.popleft())
                if count:
                    output[0] = memoryview(output[0])[count:]
        except (OSError, CommError) as error:
            self._stop_sending(error)
        self._watch()

    def _stop_sending(self, error: Exception) -> None:
        self._output.clear()
        self.busy = self._send_failed = True
        if isinstance(error, CommError):
            self._reactor.call_soon(lambda: self.close(error))
        else:
            # What the peer sent before it left can still be read, and the end follows that.
            self.proceed()

    def _on_host(self, frame: Frame | Placed) -> HostFrame:
        if isinstance(frame, DeviceArray):
            self.staged_bytes += frame.nbytes
            return frame.download()
        return frame.view if isinstance(frame, Placed) else frame
