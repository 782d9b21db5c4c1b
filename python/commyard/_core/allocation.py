from __future__ import annotations

from typing import Any

from .._buffers import fresh_memory
from .._values.arrays import Shape, array_in
from .session import Session


def allocate(session: Session | None, shape: Shape, dtype: Any, zero: bool) -> Any:
    """Takes the lock. A NumPy array that the peer can read in place, if there is such memory."""

    def memory(size: int) -> memoryview:
        if session is None:
            return fresh_memory(size)
        with session.clock.lock:
            shared = session.link.allocate(size, zero)
        return shared or fresh_memory(size)

    return array_in(memory, shape, dtype)
