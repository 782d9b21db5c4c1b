from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from typing import Any, Protocol, TypeAlias

from .._errors import CommError
from .._gpu.memory import DeviceArray
from .intake import Intake, Parser

HostFrame: TypeAlias = bytes | memoryview
Frame: TypeAlias = bytes | memoryview | DeviceArray

PEER_GONE = "the peer went away without closing"


def size_of(frame: Frame) -> int:
    return frame.nbytes if isinstance(frame, DeviceArray) else len(frame)


def total_size(frames: list[Frame]) -> int:
    first = frames[0]
    return len(first) if len(frames) == 1 and type(first) is bytes else sum(map(size_of, frames))


class Receiver(Protocol):
    def admit(self, frame_count: int, size: int) -> None:
        """Raises if such a message may not be read."""

    def message(self, frames: list[Frame]) -> None:
        """Runs inside the parser, and so must not run the program's code."""

    def settled(self) -> None:
        """All that has been read is parsed."""

    def drained(self) -> None:
        """The link is no longer busy."""

    def ended(self, cause: BaseException) -> None:
        """The link is gone, whichever end closed it."""


class Link(ABC):
    """Carries lists of frames. It starts halted, and takes one message at a time."""

    receiver: Receiver
    transport: str
    offer: Any = None
    local_location = ""
    peer_location = ""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        # True while the last message is still being sent.
        self.busy = False
        self.alive = True
        # Counts the reads that gave something.
        self.reads = 0
        # True if the last read may have left more behind.
        self.backlog = False
        self.copied_bytes = 0
        self.staged_bytes = 0
        self._intake = Intake(self._parse())

    @abstractmethod
    def send(self, frames: list[Frame], transfer: bool = False) -> None: ...

    @abstractmethod
    def halt(self) -> None:
        """Stops before the next message."""

    @abstractmethod
    def proceed(self) -> None: ...

    def throttle(self, slow: bool) -> None:
        if slow:
            self.halt()
        else:
            self.proceed()

    async def upgrade(self, peer_offer: Any) -> None:  # noqa: B027
        """Does what follows the handshake on this kind of link, and leaves it halted."""

    def allocate(self, size: int) -> memoryview | None:
        """Memory that the peer can read in place, if there is any. Safe in any thread."""
        return None

    def close(self) -> None:
        """Ends a link that is not busy, after what was sent."""
        self.abort()

    def abort(self, cause: BaseException | None = None) -> None:
        if self.alive:
            self.alive = False
            self._intake.close()
            self._free()
            if isinstance(cause, CommError | OSError):
                # The error outlives the link, and its frames would keep the shared memory.
                cause.__traceback__ = None
            self.receiver.ended(cause or ConnectionError("it was aborted"))

    def _stage(self, frame: Frame) -> HostFrame:
        if not isinstance(frame, DeviceArray):
            return frame
        self.staged_bytes += frame.nbytes
        return frame.download()

    @abstractmethod
    def _parse(self) -> Parser[None]: ...

    @abstractmethod
    def _free(self) -> None: ...
