"""A server's functions, and the limits that they run under."""

from __future__ import annotations

import functools
import inspect
import math
import types
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, Protocol, TypeAlias, TypeVar, overload

from ..._options import bad_argument, check_count, check_number
from ..._values.annotations import argument_converter
from ..._values.columns import parameters_of_one_call
from ..._values.hints import parameters_of, return_hint
from ..._values.results import result_marker

if TYPE_CHECKING:
    from .batcher import Batcher
    from .incoming import IncomingCall

Handlers = Mapping[str, Callable[..., Any]]
# Calls that wait for something, oldest first.
Line: TypeAlias = "OrderedDict[IncomingCall, None]"
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_LIMITS, _BATCHING = "commyard_limits", "commyard_batching"


class Batching(NamedTuple):
    max_size: int
    max_wait: float
    split_on_error: bool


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


@overload
def batched(function: _Function, /) -> _Function: ...


@overload
def batched(
    *, max_size: int = 64, max_wait: float = 0, split_on_error: bool = True
) -> Callable[[_Function], _Function]: ...


def batched(
    function: Any = None,
    /,
    *,
    max_size: int = 64,
    max_wait: float = 0,
    split_on_error: bool = True,
) -> Any:
    """Makes a handler whose callers each send one call, while it gets all that are waiting.

    Each parameter is a list with an item for each call, and so is the result. An exception in the
    place of a result fails that call alone. A call waits up to `max_wait` seconds for others.

    If the function raises, each half of the batch runs again, until the calls at fault are alone.
    With `split_on_error=False`, the whole batch fails and no call runs twice.
    """
    check_count("max_size", max_size)
    check_number("max_wait", max_wait, may_be_zero=True)
    if max_wait == math.inf or type(split_on_error) is not bool:
        raise bad_argument("max_wait must be finite, and split_on_error True or False")

    def mark(function: Any) -> Any:
        is_generator = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
        if is_generator or not callable(function):
            raise bad_argument("batched takes a function that returns a list, and no generator")
        marked = _twin_of(function)
        setattr(marked, _BATCHING, Batching(max_size, max_wait, split_on_error))
        return marked

    return mark if function is None else mark(function)


class Runner(Protocol):
    """Runs handlers: on a thread, a pool of them, or an event loop."""

    # The calls that it may start. It asks the `begin` of each one's `queue`.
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

    def admits(self, call: IncomingCall) -> bool:
        return self.running < self.most

    def take(self, call: IncomingCall) -> None:
        self.running += 1

    def release(self) -> None:
        self.running -= 1
        while self.waiting and self.admits(call := next(iter(self.waiting))):
            call.queue.offer(call)


class Handler:
    # The server gives it one if it has `batching`.
    batcher: Batcher | None = None
    # The server says whether its calls go straight to its runner.
    is_plain = False

    def __init__(
        self, function: Callable[..., Any], runner_for: Callable[[bool, int | None], Runner]
    ) -> None:
        threads, max_concurrent = getattr(function, _LIMITS, (None, None))
        self.function = function
        self.batching: Batching | None = getattr(function, _BATCHING, None)
        self.parameters = (parameters_of_one_call if self.batching else parameters_of)(function)
        self.convert = argument_converter(self.parameters)
        self.mark_maps = result_marker(return_hint(function))
        if self.batching and _is_async(function):
            max_concurrent = max_concurrent or 1
        self.runner = runner_for(_is_async(function), threads)
        self.is_async = _is_async(function)
        self.threads, self.max_concurrent = threads, max_concurrent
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
    """A stand-in to mark, so that the function can also serve with other marks or none."""
    twin: Any
    if inspect.isfunction(function):
        twin = types.FunctionType(
            function.__code__, function.__globals__, closure=function.__closure__
        )
        twin.__defaults__, twin.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
        return functools.update_wrapper(twin, function)
    twin = functools.partial(function)
    for mark in (_LIMITS, _BATCHING):
        if hasattr(function, mark):
            setattr(twin, mark, getattr(function, mark))
    return twin
