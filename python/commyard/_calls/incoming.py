"""One call at its server: running a handler of any kind, and ending it early."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from types import CoroutineType
from typing import Any, NamedTuple

from .._errors import CommError, log, quote, to_failure
from .._options import bad_argument
from .._session import Session
from .context import Context, Transferred, current
from .protocol import CANCEL, FAILURE, NOTIFICATION_ID, RESULT, RESULT_PARTS, tell
from .streams import Receiver, Sender, cancelled_error

Handlers = Mapping[str, Callable[..., Any]]
_PLAIN_RESULTS = frozenset([type(None), bool, int, float, str, dict, list])


class Handler(NamedTuple):
    function: Callable[..., Any]
    # Whether calling it may block. Calling a coroutine or generator function runs none of it.
    blocks: bool


class Service(NamedTuple):
    """What all calls of one server share."""

    handlers: dict[str, Handler]
    threads: Executor
    expose_stacks: bool


def read_handlers(handlers: Handlers) -> dict[str, Handler]:
    if not isinstance(handlers, Mapping) or not all(map(callable, handlers.values())):
        raise bad_argument('handlers must map names to functions, as in {"predict": predict}')
    lazy = (inspect.iscoroutinefunction, inspect.isasyncgenfunction, inspect.isgeneratorfunction)
    return {
        name: Handler(function, not any(test(function) for test in lazy))
        for name, function in handlers.items()
    }


class IncomingCall:
    def __init__(
        self,
        session: Session,
        calls: dict[int, IncomingCall],
        call_id: int,
        op: str,
        args: dict[str, Any],
        header: dict[str, Any],
    ) -> None:
        self.session = session
        self.ended = False
        self.may_be_cancelled = False
        self.output: Sender | None = None
        self.inputs: dict[str, Receiver] = {}
        # Called if the call ends while it waits for its turn.
        self.on_end: Callable[[IncomingCall], object] | None = None
        self._calls = calls
        self._id = call_id
        self._op = op
        self._args = args
        self._context = Context(session, header.get("metadata") or {})
        # The task, while it awaits what may be interrupted. A thread cannot be.
        self._interruptible: asyncio.Task[Any] | None = None
        self._timer: asyncio.TimerHandle | None = None
        if not header:
            return
        self.may_be_cancelled = "timeout" in header or "cancellable" in header
        if header.get("stream"):
            self.output = Sender(session, call_id, None)
        for name in header.get("inputs", ()):
            self.inputs[name] = args[name] = Receiver(session, call_id, name)
        if "timeout" in header:
            self._timer = session.loop.call_later(header["timeout"] / 1000, self.cancel, "timeout")

    def cancel(self, reason: str | None = None) -> None:
        """With a reason, the caller is told."""
        if self.ended:
            return
        self._end()
        self._context.cancelled = True
        if self._interruptible is not None:
            self._interruptible.cancel()
        if reason is not None:
            tell(self.session, [CANCEL, self._id, reason])

    def fail(self, error: BaseException, expose_stacks: bool = False) -> None:
        if self._id == NOTIFICATION_ID:
            log.error("The notification %s failed", quote(self._op), exc_info=error)
        elif not self.ended:
            try:
                tell(self.session, [FAILURE, self._id, to_failure(error, expose_stacks)])
            except CommError as refusal:
                tell(self.session, [FAILURE, self._id, to_failure(refusal, False)])
            self.cancel()

    async def run(self, service: Service) -> None:
        # A blocked event loop has not run the timer.
        if self._timer is not None and self.session.loop.time() >= self._timer.when():
            self.cancel("timeout")
        if self.ended:
            return
        current.set(self._context)
        try:
            handler = service.handlers.get(self._op)
            if handler is None:
                message = f"There is no operation {quote(self._op)}."
                raise CommError("ERR_UNKNOWN_OPERATION", message)
            if handler.blocks:
                value = await self._in_thread(service.threads, self._invoke, handler.function)
            else:
                value = self._invoke(handler.function)
            if self.ended and type(value) is CoroutineType:
                value.close()
            elif type(value) is CoroutineType or inspect.isawaitable(value):
                self._interruptible = asyncio.current_task(self.session.loop)
                try:
                    value = await value
                finally:
                    self._interruptible = None
            if self.output is not None:
                await self._stream(value, self.output)
                value = None
            elif type(value) not in _PLAIN_RESULTS and isinstance(value, Iterator | AsyncIterable):
                raise bad_argument(f"{quote(self._op)} gives a stream. Read it with stream()")
            self._reply(value)
        except asyncio.CancelledError as error:
            self.fail(error)
        except (Exception, SystemExit) as error:
            self.fail(error, service.expose_stacks)

    def _invoke(self, function: Callable[..., Any]) -> Any:
        # Letting go of the arguments lets their memory go back together with the reply.
        args, self._args = self._args, {}
        return None if self.ended else function(**args)

    def _in_thread(self, threads: Executor, work: Callable[..., Any], *args: Any) -> Awaitable[Any]:
        loop = self.session.loop
        outcome = loop.create_future()

        def settle(method: Callable[[Any], None], value: Any) -> None:
            if not outcome.done():
                method(value)

        def run() -> None:
            try:
                settlement = (outcome.set_result, work(*args))
            except StopIteration as error:
                # A future cannot hold this one.
                settlement = (outcome.set_exception, RuntimeError(f"the handler raised {error!r}"))
            except BaseException as error:
                settlement = (outcome.set_exception, error)
            loop.call_soon_threadsafe(settle, *settlement)

        threads.submit(contextvars.copy_context().run, run)
        return outcome

    async def _stream(self, source: Any, output: Sender) -> None:
        if self.ended:
            return
        if isinstance(source, AsyncIterable):
            items = aiter(source)
            self._interruptible = asyncio.current_task()
            try:
                async for item in items:
                    if not await output.send(item):
                        break
            finally:
                self._interruptible = None
                if inspect.isasyncgen(items):
                    await items.aclose()
        elif isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping):
            # A thread of its own keeps thread-local state, such as torch.no_grad(), across yields.
            thread = ThreadPoolExecutor(1, "commyard-stream")
            try:
                await self._in_thread(thread, self._forward_from_thread, iter(source), output)
            finally:
                thread.shutdown(wait=False)
        else:
            raise bad_argument(f"{quote(self._op)} gives no stream. Use call()")

    def _forward_from_thread(self, items: Iterator[Any], output: Sender) -> None:
        loop = self.session.loop
        try:
            for item in items:
                if not asyncio.run_coroutine_threadsafe(output.send(item), loop).result():
                    break
        finally:
            if inspect.isgenerator(items):
                items.close()

    def _reply(self, value: Any) -> None:
        if self.ended or self._id == NOTIFICATION_ID:
            return
        if transfer := isinstance(value, Transferred):
            value = value.value
        self.session.post([RESULT, self._id, value], transfer, RESULT_PARTS)
        self._end()

    def _end(self) -> None:
        self.ended = True
        self._args = {}
        self._calls.pop(self._id, None)
        if self._timer is not None:
            self._timer.cancel()
        if self.output is not None:
            self.output.stop()
        for stream in self.inputs.values():
            stream.end(cancelled_error(), discard=True)
        if self.on_end is not None:
            self.on_end(self)
