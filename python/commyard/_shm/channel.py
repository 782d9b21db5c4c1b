from __future__ import annotations

import contextlib
import socket
from abc import abstractmethod
from collections import deque
from time import perf_counter

from .._links.link import HostFrame, Link
from .._options import Options
from .pipes import RingPipe, SocketPipe, Spinner

# A peer that keeps a link busy gives the event loop back this often.
_TURN_SECONDS = 0.001


class Channel(Link):
    """Moves the bytes of an shm link, and decides when to poll and when to sleep."""

    def __init__(self, connection: socket.socket, options: Options) -> None:
        super().__init__()
        self.local_location = connection.getsockname()
        with contextlib.suppress(OSError):
            self.peer_location = connection.getpeername()
        self._socket = connection
        self._socket_pipe = SocketPipe(connection, self._schedule)
        self._pipe: SocketPipe | RingPipe = self._socket_pipe
        self._spinner = Spinner(options.spin)
        self._output: deque[HostFrame] = deque()
        # Whether `_serve` is running or scheduled.
        self._due = False
        self._expects_answer = False

    def halt(self) -> None:
        self._intake.halted = True
        if self.alive:
            self.loop.remove_reader(self._socket)

    def proceed(self) -> None:
        if self.alive:
            self._intake.halted = False
            self.loop.add_reader(self._socket, self._on_readable)
            self._schedule()

    @abstractmethod
    def _step(self) -> None:
        """Does the sending that has become possible."""

    def _schedule(self) -> None:
        if not self._due:
            self._due = True
            self.loop.call_soon(self._serve)

    def _schedule_from_any_thread(self) -> None:
        if not self._due and self.alive:
            self._due = True
            # The loop may have been closed.
            with contextlib.suppress(RuntimeError):
                self.loop.call_soon_threadsafe(self._serve)

    def _flush(self) -> None:
        output = self._output
        while output:
            count = self._pipe.send(output[0])
            if count == len(output[0]):
                output.popleft()
            elif count:
                output[0] = memoryview(output[0])[count:]
            else:
                return

    def _on_readable(self) -> None:
        self._pipe.notified()
        if not self._due:
            self._serve()

    def _serve(self) -> None:
        if not self.alive:
            return
        self._due = True
        try:
            if self._take_turn():
                self.loop.call_soon(self._serve)
                return
            self._due = False
            # Another thread may have dropped a view while this was still due.
            if self.alive and not self._output:
                self._step()
                if self._output:
                    self._schedule()
        except Exception as error:
            self.abort(error)

    def _take_turn(self) -> bool:
        """Gives True if there is more to do."""
        intake, end = self._intake, perf_counter() + _TURN_SECONDS
        # What was read before a halt comes first.
        intake.run()
        self.receiver.settled()
        while self.alive:
            self._step()
            if intake.halted:
                if self.alive and self._pipe is self._socket_pipe:
                    self._pipe.may_sleep(bool(self._output))
                break
            if perf_counter() > end:
                return True
            pipe = self._pipe
            if self._expects_answer:
                self._expects_answer = False
                self._spinner.wait(pipe.readable)
            if pipe.receive(intake):
                self.reads += 1
                intake.run()
                self.receiver.settled()
            elif pipe.may_sleep(bool(self._output)):
                break
        return False

    def _free(self) -> None:
        self.loop.remove_reader(self._socket)
        self.loop.remove_writer(self._socket)
        self._socket.close()
        self._socket_pipe.close_files()
        self._pipe = self._socket_pipe
        self._output.clear()
