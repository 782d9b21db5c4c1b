from __future__ import annotations

from typing import Any

import msgpack

from .._errors import violation
from .link import Frame, Link
from .promise import Promise

NOTE_BYTES = 8192


class Notes:
    """A link's first messages, each a small msgpack map. The link is halted between reads."""

    def __init__(self, link: Link) -> None:
        self.link = link
        link.receiver = self
        self._note: Promise[bytes] = Promise()
        self.cause: BaseException | None = None

    def write(self, note: dict[str, Any]) -> None:
        self.link.send_small(msgpack.packb(note))

    async def read(self) -> dict[str, Any]:
        return parse_note(await self.read_bytes())

    async def read_bytes(self) -> bytes:
        if self.cause is not None:
            raise self.cause
        self._note = Promise()
        self.link.proceed()
        return await self._note

    def admit(self, frame_count: int, size: int) -> None:
        if frame_count != 1 or size > NOTE_BYTES:
            raise violation(f"its handshake claims {frame_count} frames and {size} bytes")

    def room_for(self, first: bytes, size: int) -> None:
        pass

    def message(self, frames: list[Frame]) -> None:
        self.link.halt()
        if self._note.done or not isinstance(frames[0], bytes):
            raise violation("it sent a message during the handshake")
        self._note.resolve(frames[0])

    def drained(self) -> None:
        pass

    def ended(self, cause: BaseException) -> None:
        self.cause = cause
        self._note.reject(cause)


def parse_note(data: bytes) -> dict[str, Any]:
    try:
        note = msgpack.unpackb(data, strict_map_key=False)
    except (ValueError, TypeError, msgpack.UnpackException):
        note = None
    if not isinstance(note, dict):
        raise violation("its handshake is not a msgpack map")
    return note
