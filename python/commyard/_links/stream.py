"""tcp://, tls:// and unix://, in Dask's framing."""

from __future__ import annotations

import contextlib
import socket
import struct

from .._address import format_host_port
from .._core.link import Outgoing, own_copy
from .._drivers.reactor import Reactor
from .._errors import CommError
from .._gpu.memory import are_written, wait_until_written
from .._transfer import Transfer
from .base import SocketLink

_HEAD = struct.Struct("<QQ")
_HEAD_OF_ONE = struct.Struct("<QQQ")
_JOINED_BYTES = 64 * 1024


class StreamLink(SocketLink):
    def __init__(self, reactor: Reactor, connection: socket.socket, transport: str) -> None:
        super().__init__(reactor, connection)
        self.transport = transport
        self.local_location = _location(connection.getsockname())
        with contextlib.suppress(OSError):
            self.peer_location = _location(connection.getpeername())
            if transport != "unix":
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send_small(self, frame: bytes) -> None:
        self._write(_HEAD_OF_ONE.pack(16 + len(frame), 1, len(frame)) + frame)
        if self._output:
            self.busy = True

    def send(self, frames: Outgoing, transfer: Transfer | None, borrowed: bool) -> None:
        if len(frames) > 1 and not are_written(frames):
            return self._send_when_written(frames)
        parts = [self._on_host(frame) for frame in frames]
        sizes = [len(part) for part in parts]
        total = 8 + 8 * len(sizes) + sum(sizes)
        head = struct.pack(f"<{2 + len(sizes)}Q", total, len(sizes), *sizes)
        if total <= _JOINED_BYTES:
            self._write(b"".join([head, *parts]))
        else:
            self._output.extend([head, *(part for part in parts if part)])
            self._flush()
        if self._output:
            self.busy = True
            if not borrowed:
                self.keep_borrowed()

    def _send_when_written(self, frames: Outgoing) -> None:
        """A kernel that is still writing a frame must not block the loop."""
        self.busy, kept = True, [*map(own_copy, frames)]

        def resume() -> None:
            try:
                if self.alive:
                    self.send(kept, None, True)
                    self._step()
            except CommError as error:
                self.close(error)

        self._reactor.in_thread(wait_until_written, kept).on_done(
            lambda: self._reactor.call_soon(resume)
        )

    def _parse(self, data: bytes, at: int) -> int:
        if len(data) < at + _HEAD.size:
            return at
        _, count = _HEAD.unpack_from(data, at)
        self.receiver.admit(count, 0)
        body = at + _HEAD.size + 8 * count
        if len(data) < body:
            return at
        sizes = struct.unpack_from(f"<{count}Q", data, at + _HEAD.size)
        self.receiver.admit(count, sum(sizes))
        return self._gather(list(sizes), data, body)


def _location(name: tuple[str, int] | str | bytes) -> str:
    if isinstance(name, tuple):
        return format_host_port(*name[:2])
    return name if isinstance(name, str) else ""
