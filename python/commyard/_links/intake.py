from __future__ import annotations

from collections.abc import Generator
from typing import TypeVar

from .._buffers import INLINE_BYTES, fresh_memory

_Result = TypeVar("_Result")

# A parser yields a count, and is sent that many bytes, or it yields a view to be filled.
Parser = Generator[int | memoryview, bytes, _Result]

CHUNK_BYTES = 64 * 1024


def read_exactly(size: int) -> Parser[bytes | memoryview]:
    if size <= INLINE_BYTES:
        return (yield size)
    view = fresh_memory(size)
    yield view
    return view


class Intake:
    """Feeds a byte stream to a parser. Large frames are received straight into their memory."""

    def __init__(self, parser: Parser[None]) -> None:
        self.halted = True
        # What is still missing of the view that the parser wants filled.
        self.target: memoryview | None = None
        self._parser = parser
        self._wanted = next(parser)
        self._data = b""
        self._at = 0

    def feed(self, data: bytes) -> None:
        self._data = self._data[self._at :] + data
        self._at = 0

    def filled(self, count: int) -> None:
        """That many bytes were written to the start of `target`."""
        assert self.target is not None
        self._wanted = self.target[count:]
        self.target = self._wanted or None

    def discard(self) -> None:
        self._data, self._at = b"", 0

    def close(self) -> None:
        """Lets go of a message that has partly arrived."""
        self.halted, self.target, self._wanted = True, None, 0
        self._parser.close()
        self.discard()

    def run(self) -> None:
        data = self._data
        while not self.halted:
            wanted, at = self._wanted, self._at
            if isinstance(wanted, int):
                if at + wanted > len(data):
                    return
                self._at = at + wanted
                self._wanted = self._parser.send(data[at : at + wanted])
                continue
            count = min(len(wanted), len(data) - at)
            wanted[:count] = memoryview(data)[at : at + count]
            self._at = at + count
            if count < len(wanted):
                self.target = self._wanted = wanted[count:]
                return
            self.target = None
            self._wanted = self._parser.send(b"")
