"""tcp://, tls:// and unix://, in Dask's framing."""

from __future__ import annotations

import asyncio
import struct
from collections import deque
from collections.abc import Callable
from typing import cast

from .._address import format_host_port
from .intake import CHUNK_BYTES, Parser, read_exactly
from .link import PEER_GONE, Frame, HostFrame, Link

_HEAD = struct.Struct("<QQ")
# asyncio copies what it cannot send at once, so it gets a large frame in pieces.
_PIECE_BYTES = 2**20


class StreamLink(Link, asyncio.BufferedProtocol):
    def __init__(self, transport: str, on_open: Callable[[Link], None]) -> None:
        super().__init__()
        self.transport = transport
        self._on_open = on_open
        self._scratch = self._space = memoryview(bytearray(CHUNK_BYTES))
        self._output: deque[HostFrame] = deque()
        self._blocked = False
        self._ending: BaseException | None = None

    def send(self, frames: list[Frame], transfer: bool = False) -> None:
        parts = [self._stage(frame) for frame in frames]
        sizes = [len(part) for part in parts]
        total = 8 + 8 * len(sizes) + sum(sizes)
        head = struct.pack(f"<{2 + len(sizes)}Q", total, len(sizes), *sizes)
        if total <= CHUNK_BYTES:
            self._output.append(b"".join([head, *parts]))
        else:
            self._output.extend([head, *(part for part in parts if part)])
        self._flush()

    def halt(self) -> None:
        self._intake.halted = True
        if self._is_open:
            self._socket.pause_reading()

    def proceed(self) -> None:
        if self.alive:
            self._intake.halted = False
            if self._is_open:
                self._socket.resume_reading()
            self.loop.call_soon(self._advance)

    def close(self) -> None:
        if self._ending is None:
            self.proceed()
            self._socket.close()
        else:
            self.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)
        if self.transport != "tls":
            # A write is done only when asyncio holds no view of the program's buffers.
            self._socket.set_write_buffer_limits(0)
        self.local_location, self.peer_location = (
            format_host_port(*name[:2]) if isinstance(name, tuple) else name or ""
            for name in map(transport.get_extra_info, ("sockname", "peername"))
        )
        self._on_open(self)

    def get_buffer(self, sizehint: int) -> memoryview:
        self._space = self._intake.target or self._scratch
        return self._space

    def buffer_updated(self, nbytes: int) -> None:
        self.reads += 1
        self.backlog = nbytes == len(self._space)
        if self._space is self._scratch:
            self._intake.feed(bytes(self._scratch[:nbytes]))
        else:
            self._intake.filled(nbytes)
            self._space = self._scratch
        if self._intake.halted:
            self.halt()
        self._advance()

    def connection_lost(self, exc: Exception | None) -> None:
        self._ending = exc or ConnectionError(PEER_GONE)
        if self.busy:
            self.abort(self._ending)
        self._advance()

    def pause_writing(self) -> None:
        self._blocked = True

    def resume_writing(self) -> None:
        self._blocked = False
        # Later, since asyncio is in the middle of its own write.
        self.loop.call_soon(self._resume_output)

    @property
    def _is_open(self) -> bool:
        return self.alive and self._ending is None and not self._socket.is_closing()

    def _resume_output(self) -> None:
        self._flush()
        if not self.busy:
            self.receiver.drained()

    def _flush(self) -> None:
        output = self._output
        while output and not self._blocked and self._is_open:
            piece = output.popleft()
            if len(piece) > _PIECE_BYTES:
                view = memoryview(piece)
                piece = view[:_PIECE_BYTES]
                output.appendleft(view[_PIECE_BYTES:])
            self._socket.write(piece)
        self.busy = self._blocked or bool(output)
        if self.busy and self._ending is not None:
            self.loop.call_soon(self.abort, self._ending)

    def _advance(self) -> None:
        if self._intake.halted:
            return
        try:
            self._intake.run()
        except Exception as error:
            return self.abort(error)
        self.receiver.settled()
        if self._ending is not None and not self._intake.halted:
            self.abort(self._ending)

    def _parse(self) -> Parser[None]:
        while True:
            _, count = _HEAD.unpack((yield _HEAD.size))
            yield from self._parse_message(count)

    def _parse_message(self, count: int) -> Parser[None]:
        self.receiver.admit(count, 0)
        sizes = struct.unpack(f"<{count}Q", (yield from read_exactly(8 * count)))
        self.receiver.admit(count, sum(sizes))
        frames: list[Frame] = []
        for size in sizes:
            frames.append((yield from read_exactly(size)))
        self.receiver.message(frames)

    def _free(self) -> None:
        self._output.clear()
        if self._ending is None:
            self._socket.abort()
