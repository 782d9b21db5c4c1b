"""Outcomes that a thread and an event loop can both wait for, and the core's own coroutines."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Generator
from typing import Any, Generic, TypeVar

from .clock import Clock

_Value = TypeVar("_Value")


class Promise(Generic[_Value]):
    """Only its first outcome counts."""

    done = False
    error: BaseException | None = None
    _value: _Value
    _callbacks: tuple[Callable[[], object], ...] = ()

    def resolve(self, value: _Value) -> None:
        if not self.done:
            self._value = value
            self._finish()

    def reject(self, error: BaseException) -> None:
        if not self.done:
            self.error = error
            self._finish()

    def result(self) -> _Value:
        if self.error is not None:
            raise self.error
        return self._value

    def on_done(self, callback: Callable[[], object]) -> None:
        if self.done:
            callback()
        else:
            self._callbacks += (callback,)

    def forget(self, callback: Callable[[], object]) -> None:
        self._callbacks = tuple(each for each in self._callbacks if each != callback)

    def __await__(self) -> Generator[Promise[Any], None, _Value]:
        if not self.done:
            yield self
        return self.result()

    def _finish(self) -> None:
        self.done = True
        callbacks, self._callbacks = self._callbacks, ()
        for callback in callbacks:
            callback()


class Signal:
    """Something that may happen again and again. It costs nothing while nobody waits."""

    _next: Promise[None] | None = None

    def next(self) -> Promise[None]:
        if self._next is None:
            self._next = Promise()
        return self._next

    def fire(self) -> None:
        promise = self._next
        if promise is not None:
            self._next = None
            promise.resolve(None)


class Cancelled(BaseException):
    """Raised in a task that is no longer wanted."""


class Task(Promise[_Value]):
    """Runs a coroutine that awaits only promises."""

    def __init__(self, clock: Clock, steps: Coroutine[Any, Any, _Value]) -> None:
        self._clock = clock
        self._steps = steps
        self._awaited: Promise[Any] | None = None
        self._step()

    def cancel(self) -> None:
        if self._awaited is not None:
            self._awaited.forget(self._schedule)
            self._step(Cancelled())

    def _schedule(self) -> None:
        self._clock.call_soon(self._resume)

    def _resume(self) -> None:
        if self._awaited is not None and self._awaited.done:
            self._step()

    def _step(self, error: BaseException | None = None) -> None:
        self._awaited = None
        try:
            awaited = self._steps.send(None) if error is None else self._steps.throw(error)
        except StopIteration as end:
            self.resolve(end.value)
        except BaseException as failure:
            self.reject(failure)
            if not isinstance(failure, Exception | Cancelled):
                raise
        else:
            self._awaited = awaited
            awaited.on_done(self._schedule)


async def first_of(clock: Clock, seconds: float, *promises: Promise[Any]) -> bool:
    """Waits until one is done, for at most `seconds`. Gives whether one is."""
    either: Promise[None] = Promise()

    def finish() -> None:
        either.resolve(None)

    timer = clock.call_later(seconds, finish)
    for promise in promises:
        promise.on_done(finish)
    try:
        await either
    finally:
        timer.cancel()
        for promise in promises:
            promise.forget(finish)
    return any(promise.done for promise in promises)


async def within(clock: Clock, seconds: float, steps: Coroutine[Any, Any, _Value]) -> _Value:
    """Raises TimeoutError, and cancels the steps, if they take longer."""
    task = Task(clock, steps)
    try:
        if not await first_of(clock, seconds, task):
            raise TimeoutError
        return task.result()
    finally:
        task.cancel()
