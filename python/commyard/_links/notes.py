from __future__ import annotations

import asyncio
from typing import Any

import msgpack

from .._errors import violation
from .link import Frame, Link

NOTE_BYTES = 8192


class Notes:
    """A link's first messages, each a small msgpack map. The link is halted between reads."""

    def __init__(self, link: Link) -> None:
        self.link = link
        link.receiver = self
        self._reader: asyncio.Future[bytes | None] | None = None
        self.cause: BaseException | None = None

    def write(self, note: dict[str, Any]) -> None:
        self.link.send([msgpack.packb(note)])

    async def read(self) -> dict[str, Any]:
        return parse_note(await self.read_bytes())

    async def read_bytes(self) -> bytes:
        if self.cause is None:
            self._reader = self.link.loop.create_future()
            self.link.proceed()
            if (note := await self._reader) is not None:
                return note
        assert self.cause is not None
        raise self.cause

    def admit(self, frame_count: int, size: int) -> None:
        if frame_count != 1 or size > NOTE_BYTES:
            raise violation(f"its handshake claims {frame_count} frames and {size} bytes")

    def message(self, frames: list[Frame]) -> None:
        self.link.halt()
        if self._reader is None or self._reader.done() or not isinstance(frames[0], bytes):
            raise violation("it sent a message during the handshake")
        self._reader.set_result(frames[0])

    def settled(self) -> None:
        pass

    def drained(self) -> None:
        pass

    def ended(self, cause: BaseException) -> None:
        self.cause = cause
        if self._reader is not None and not self._reader.done():
            self._reader.set_result(None)


def parse_note(data: bytes) -> dict[str, Any]:
    try:
        note = msgpack.unpackb(data, strict_map_key=False)
    except (ValueError, TypeError, msgpack.UnpackException):
        note = None
    if not isinstance(note, dict):
        raise violation("its handshake is not a msgpack map")
    return note
