from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    """Runs the core's callbacks, with `lock` held. Whoever else enters the core holds it too."""

    lock: AbstractContextManager[object]

    def call_soon(self, callback: Callable[[], object]) -> None:
        """Needs no lock, so a finalizer may use it."""

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Timer: ...
