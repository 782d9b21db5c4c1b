from __future__ import annotations

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

from .._options import bad_argument
from .._session import Session
from .._values.arrays import Shape


class Transferred(NamedTuple):
    value: Any


class Context:
    """What a handler can know about its call. It is safe to use from the handler's thread."""

    def __init__(self, session: Session, metadata: Mapping[str, Any]) -> None:
        self.metadata = metadata
        # A function in a thread cannot be interrupted, so a long one should look at this.
        self.cancelled = False
        self._session = session

    @property
    def peer_address(self) -> str:
        return self._session.peer_address

    @property
    def transport(self) -> str:
        return self._session.link.transport

    def allocate(self, shape: Shape, dtype: Any = "u1") -> Any:
        """An uninitialised NumPy array to fill and give to `reply`."""
        return self._session.allocate(shape, dtype)

    def reply(self, value: Any, *, transfer: bool = False) -> Any:
        """Marks a value to return or yield, so that its arrays are given away and not copied."""
        return Transferred(value) if transfer else value


current: ContextVar[Context] = ContextVar("commyard.context")


def context() -> Context:
    """The context of the call that this code is handling."""
    try:
        return current.get()
    except LookupError:
        raise bad_argument("context() works only inside a handler") from None
