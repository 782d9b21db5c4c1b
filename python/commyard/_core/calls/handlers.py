"""A server's functions, and the limits that they run under."""

from __future__ import annotations

import functools
import inspect
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeAlias, TypeVar

from ..._options import bad_argument, check_count
from ..._values.annotations import argument_converter

if TYPE_CHECKING:
    from .incoming import IncomingCall

Handlers = Mapping[str, Callable[..., Any]]
# Calls that wait for something, oldest first.
Line: TypeAlias = "OrderedDict[IncomingCall, None]"
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_LIMITS = "commyard_limits"


def handler(
    *, threads: int | None = None, max_concurrent: int | None = None
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Gives one handler a pool of threads of its own, or a limit on its calls in progress."""
    for name, value in {"threads": threads, "max_concurrent": max_concurrent}.items():
        if value is not None:
            check_count(name, value)

    def mark(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        if threads is not None and _is_async(function):
            raise bad_argument("threads is for a plain def. Limit an async one with max_concurrent")
        marked: Callable[_Parameters, _Result] = _twin_of(function)
        setattr(marked, _LIMITS, (threads, max_concurrent))
        return marked

    return mark


class Runner(Protocol):
    """Runs handlers: on a thread, a pool of them, or an event loop."""

    # The calls that it may start. It asks `Callee.begin` about each.
    offers: Line

    def poke(self) -> bool:
        """There is a new offer. Gives False if that must wait for a thread."""

    def adopt(self, call: IncomingCall) -> None:
        """Goes on with a call whose handler gave a `source` that only this kind can run."""


class Limit:
    def __init__(self, most: float, *, holds_up_others: bool = False) -> None:
        self.most = most
        self.running = 0
        self.waiting: Line = OrderedDict()
        # Whether the later calls of a comm stay behind one that waits here.
        self.holds_up_others = holds_up_others

    def release(self) -> None:
        self.running -= 1
        while self.waiting and self.running < self.most:
            call = next(iter(self.waiting))
            call.callee.queue.offer(call)


class Handler:
    def __init__(
        self, function: Callable[..., Any], runner_for: Callable[[bool, int | None], Runner]
    ) -> None:
        threads, max_concurrent = getattr(function, _LIMITS, (None, None))
        self.function = function
        self.convert = argument_converter(function)
        self.runner = runner_for(_is_async(function), threads)
        self.has_own_threads = threads is not None
        self.is_generator = inspect.isgeneratorfunction(function)
        self.limits: tuple[Limit, ...] = () if max_concurrent is None else (Limit(max_concurrent),)


def read_handlers(
    handlers: Handlers, runner_for: Callable[[bool, int | None], Runner]
) -> dict[str, Handler]:
    if not isinstance(handlers, Mapping) or not all(map(callable, handlers.values())):
        raise bad_argument('handlers must map names to functions, as in {"predict": predict}')
    # A function that serves under two names has one set of limits.
    made = {id(function): function for function in handlers.values()}
    by_id = {key: Handler(function, runner_for) for key, function in made.items()}
    return {name: by_id[id(function)] for name, function in handlers.items()}


def _is_async(function: Callable[..., Any]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def _twin_of(function: Callable[..., Any]) -> Any:
    """What can be marked: the function itself, or a stand-in for a method or a builtin."""
    return function if inspect.isfunction(function) else functools.partial(function)
