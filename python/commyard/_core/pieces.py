"""Large messages in pieces, so that small ones can pass them."""

from __future__ import annotations

import struct

from .._buffers import fresh_memory
from .._errors import violation
from .link import Frame, HostFrame

PIECE_BYTES = 2**20
# So many may lack a receipt. A small message waits behind all that the kernel has buffered.
PIECE_WINDOW = 4


def cut(frames: list[HostFrame]) -> list[memoryview]:
    views = [memoryview(frame) for frame in frames]
    return [
        view[at : at + PIECE_BYTES] for view in views for at in range(0, len(view), PIECE_BYTES)
    ]


def pack_lengths(frames: list[HostFrame]) -> bytes:
    return struct.pack(f"<{len(frames)}Q", *map(len, frames))


def unpack_lengths(data: HostFrame) -> tuple[int, ...]:
    if len(data) % 8:
        raise violation("a message in pieces has a broken list of lengths")
    return struct.unpack(f"<{len(data) // 8}Q", data)


class Assembly:
    """A message that is arriving in pieces. Each frame gets memory when its turn comes."""

    def __init__(self, lengths: tuple[int, ...]) -> None:
        self._lengths = lengths
        self._frames: list[Frame] = []
        self._missing = memoryview(b"")
        self._lent: memoryview | None = None

    def room_for(self, size: int) -> memoryview:
        self._open_next_frame()
        if not 0 < size <= min(PIECE_BYTES, len(self._missing)):
            raise violation("a piece does not fit its message")
        self._lent = self._missing[:size]
        return self._lent

    def add(self, piece: HostFrame) -> None:
        if piece is not self._lent:
            self.room_for(len(piece))[:] = piece
        self._missing = self._missing[len(piece) :]

    def finish(self) -> list[Frame]:
        self._open_next_frame()
        if self._missing:
            raise violation("a message in pieces ended with bytes missing")
        return self._frames

    def _open_next_frame(self) -> None:
        while not self._missing and len(self._frames) < len(self._lengths):
            self._missing = fresh_memory(self._lengths[len(self._frames)])
            self._frames.append(self._missing)
