"""One call at its server. `invoke`, `reply`, `send_item` and `fail` are for whoever runs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import Context, ContextVar
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ..._errors import CommError, drop_own_frames, log, quote, to_failure
from ..._transfer import Transfer
from ..clock import Timer
from ..promise import Promise
from .handlers import Handler, Limit, Line
from .protocol import CANCEL, FAILURE, RESULT, RESULT_PARTS, tell
from .streams import Receiver, Sender

if TYPE_CHECKING:
    from .batcher import Batcher
    from .callee import Callee
    from .queue import CallQueue
    from .reporter import Reporter

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_PARK_SECONDS = 1

current: ContextVar[IncomingCall] = ContextVar("commyard.call")


class IncomingCall:
    id: int
    handler: Handler
    started: bool
    # Most calls change none of these, so they cost nothing to set up.
    cancelled = False
    metadata = _NOTHING
    inputs: Mapping[str, Receiver] = _NOTHING
    # When the caller made it, by the caller's clock. None if it cannot be given up.
    sent: float | None = None
    # The line that it waits in, and how many of its limits have let it through.
    line: Line | None = None
    slots = 0
    is_aside = False
    is_parked = False
    # Set if its caller balances.
    reporter: Reporter | None = None
    timer: Timer | None = None
    on_cancel: Callable[[], object] | None = None
    timeout: float
    arrived: float
    lag: float
    is_cancellable: bool
    # A call of a batched handler has these. `joined` is when it left its queue for the batcher.
    batcher: Batcher | None = None
    joined = 0.0
    # False if its arguments were refused.
    fits = True
    _has_items = False
    _park_timer: Timer | None = None

    def __init__(
        self,
        callee: Callee,
        call_id: int,
        op: str,
        handler: Handler,
        args: dict[str, Any],
        cost: int,
        is_plain: bool,
    ) -> None:
        self.callee = callee
        self.queue: CallQueue | Batcher = callee.queue
        self.id = call_id
        self.op = op
        self.handler = handler
        self.args: Any = args
        self.cost = cost
        self.limits = handler.limits
        # A call with no header and no limit, and small enough to need no STARTED.
        self.is_plain = is_plain
        self.started = False
        # Whether the caller needs no more of it. Its handler may still be running.
        self.ended = False
        # What its handler gave, if that has to be iterated or awaited.
        self.source: Any = None
        self.output: Sender | None = None
        # What `reply` has marked for the next result or item.
        self.given: tuple[Any, ...] = ()
        self.variables: Context = callee.service.variables.copy()

    def invoke(self) -> Any:
        current.set(self)
        return self.handler.function(**self.arguments())

    def arguments(self) -> dict[str, Any]:
        # Letting go of the arguments lets their memory go back together with the reply.
        args: dict[str, Any]
        convert, args, self.args = self.handler.convert, self.args, None
        if convert is not None:
            self.fits = False
            args = convert(args)
            self.fits = True
        if not self.is_plain and self.inputs:
            read = self.callee.service.read_input
            args.update({name: read(stream) for name, stream in self.inputs.items()})
        return args

    def reply(self, value: Any) -> None:
        """Takes the lock."""
        session, queue = self.callee.session, self.callee.queue
        is_wanted = self.id and not self.ended
        if (mark_maps := self.handler.mark_maps) is not None:
            value = mark_maps([value])[0] if self.handler.batching else mark_maps(value)
        frames = session.encode([RESULT, self.id, value], RESULT_PARTS) if is_wanted else None
        transfer = self._transfer() if self.given else None
        with session.clock.lock:
            if frames is not None and not self.ended:
                return queue.answered(self, session.send(frames, self.id, transfer))
            self.end()
            queue.finish(self)

    def send_item(self, item: Any) -> Promise[None] | None:
        """Takes the lock. Gives what to wait for before the next item, if anything."""
        assert self.output is not None
        if not self._has_items:
            self._has_items = True
            clock = self.callee.session.clock
            with clock.lock:
                if self.limits and not self.ended:
                    self._park_timer = clock.call_later(_PARK_SECONDS, self._park)
        if (mark_maps := self.handler.mark_maps) is not None:
            [item] = mark_maps([item])
        return self.output.send(item, self._transfer() if self.given else None)

    def fail(self, error: BaseException, *, is_news: bool = True) -> None:
        """Takes the lock. An error that is not news has been logged."""
        callee = self.callee
        was_wanted = not self.cancelled
        drop_own_frames(error)
        failure = to_failure(error, callee.service.expose_stacks and was_wanted)
        if is_news and (not self.id or (was_wanted and self.fits)):
            kind = "call" if self.id else "notification"
            log.error("The %s %s failed", kind, quote(self.op), exc_info=error)
        with callee.session.clock.lock:
            if self.id and not self.ended:
                try:
                    tell(callee.session, [FAILURE, self.id, failure, self.fits], self.id)
                except CommError as refusal:
                    callee.refuse(self.id, refusal, started=self.fits)
            self.end()
            callee.queue.finish(self)

    def credit(self, count: int) -> None:
        assert self.output is not None
        self.output.credit(count)
        if self._park_timer is not None:
            self._park_timer.cancel()
        if self.is_parked:
            self.callee.queue.unpark(self)

    def cancel(self, reason: str | None = None) -> None:
        """With a reason, the caller is told."""
        if self.ended:
            return
        self.cancelled = True
        if reason is not None:
            tell(self.callee.session, [CANCEL, self.id, reason, self.started], self.id)
        self.end()
        if not self.started:
            self.args = None
            self.callee.queue.finish(self)
        elif self.on_cancel is not None:
            self.on_cancel()

    def end(self) -> None:
        if self.ended:
            return
        self.ended = True
        self.callee.calls.pop(self.id, None)
        if self.timer is not None:
            self.timer.cancel()
        if self.output is not None:
            self.output.stop()
            if self._park_timer is not None:
                self._park_timer.cancel()
        if self.inputs:
            error = CommError("ERR_ABORTED", "The call has ended, so its streams cannot be read.")
            for stream in self.inputs.values():
                stream.end(error, discard=True)

    def wait_in(self, line: Line | None) -> None:
        if self.line is not None:
            del self.line[self]
        self.line = line
        if line is not None:
            line[self] = None

    def leaves_output(self) -> bool:
        return self.callee.session.outbox.bytes > 0

    def take_slots(self) -> Limit | None:
        """Goes through the rest of its limits. Gives the one that it waits for, if any."""
        for limit in self.limits[self.slots :]:
            if not limit.admits(self):
                self.wait_in(limit.waiting)
                return limit
            limit.take(self)
            self.slots += 1
        self.wait_in(None)
        return None

    def release_slots(self) -> None:
        slots, self.slots = self.slots, 0
        for limit in reversed(self.limits[:slots]):
            limit.release()

    def _park(self) -> None:
        self.callee.queue.park(self)

    def _transfer(self) -> Transfer:
        given, self.given = self.given, ()
        return Transfer(given)
