"""How the program waits for the core: in a thread, or in a coroutine."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import Callable, Coroutine
from queue import SimpleQueue
from typing import Any, TypeVar

from .._core.promise import Promise, Task
from .reactor import Reactor

_Value = TypeVar("_Value")


class Bell:
    """Wakes one thread. It is rung with the reactor's lock held."""

    def __init__(self, reactor: Reactor) -> None:
        self.rung = False
        # Its thread waits for `nudges`, or else may be the one that sleeps in the reactor.
        self.is_listening = False
        self.is_leading = False
        self.nudges: SimpleQueue[None] = SimpleQueue()
        self._reactor = reactor

    def ring(self) -> bool:
        self.rung = True
        if self.is_listening:
            self.nudge()
        elif self.is_leading and self._reactor.is_asleep:
            self._reactor.interrupt()
        return True

    def nudge(self) -> None:
        self.is_listening = False
        self.nudges.put(None)

    def listen(self) -> None:
        """Waits while others drive the reactor."""
        while True:
            with self._reactor.lock:
                self.is_listening = not self.rung
                if self.rung:
                    return
            self.nudges.get()


class Driver:
    def __init__(self) -> None:
        self.reactor = Reactor()
        self.lock = self.reactor.lock

    @property
    def is_defunct(self) -> bool:
        """Whether nothing will drive its reactor again."""
        return self.reactor.is_inherited

    def sleep(self, bell: Bell) -> None:
        """Blocks this thread until the bell rings."""
        bell.listen()

    def wait(self, promise: Promise[_Value], timeout: float = math.inf) -> bool:
        """Blocks this thread. Gives whether the promise is done."""
        if promise.done:
            return True
        bell = Bell(self.reactor)
        with self.lock:
            promise.on_done(bell.ring)
            timer = self.reactor.call_later(timeout, bell.ring) if timeout < math.inf else None
        try:
            self.sleep(bell)
        finally:
            with self.lock:
                promise.forget(bell.ring)
                if timer is not None:
                    timer.cancel()
        return promise.done

    async def until(self, promise: Promise[Any]) -> None:
        if promise.done:
            return
        loop = asyncio.get_running_loop()
        future: asyncio.Future[None] = loop.create_future()

        def settle() -> None:
            if not future.done():
                future.set_result(None)

        def on_done() -> None:
            on_loop(loop, settle)

        with self.lock:
            promise.on_done(on_done)
        try:
            await future
        finally:
            if not promise.done:
                with self.lock:
                    promise.forget(on_done)

    def run(self, steps: Coroutine[Any, Any, _Value]) -> _Value:
        """Blocks this thread for a coroutine of the core. An interruption cancels it."""
        task = self._start(steps)
        try:
            self.wait(task)
        finally:
            with self.lock:
                task.cancel()
        return task.result()

    async def run_async(self, steps: Coroutine[Any, Any, _Value]) -> _Value:
        task = self._start(steps)
        try:
            await self.until(task)
        finally:
            with self.lock:
                task.cancel()
        return task.result()

    def _start(self, steps: Coroutine[Any, Any, _Value]) -> Task[_Value]:
        with self.lock:
            return Task(self.reactor, steps)


def on_loop(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    """Runs it at once if this is the loop's thread. So it must run none of the program's code."""
    if asyncio._get_running_loop() is loop:
        callback()
    else:
        # The loop may have been closed.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(callback)
