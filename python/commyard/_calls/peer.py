from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from .._address import parse_address
from .._buffers import fresh_memory
from .._endpoints import open_session
from .._errors import CommError
from .._options import CommOptions, Options, bad_argument, check_number
from .._values.arrays import Shape, array_in
from .caller import Caller, OutgoingCall, Request, ended_early
from .protocol import CALL, CALL_PARTS, NOTIFICATION_ID, call_options, require_calls

if TYPE_CHECKING:
    from typing_extensions import Unpack

Arguments = Mapping[str, Any] | None


def rpc(address: str, **options: Unpack[CommOptions]) -> Rpc:
    """A server's operations. It dials at the first call, and again after a comm is lost."""
    return Rpc(address, call_options(options))


class Rpc:
    def __init__(self, address: str, options: Options) -> None:
        self._address = parse_address(address, options, to_dial=True)
        self._options = options
        # The last is the one in use. The others may still have calls in progress.
        self._callers: list[Caller] = []
        self._dialling: asyncio.Task[None] | None = None
        self._closed = False

    async def call(
        self,
        op: str,
        args: Arguments = None,
        *,
        timeout: float | None = None,
        metadata: Arguments = None,
        transfer: bool = False,
    ) -> Any:
        """Gives the handler's result. Cancelling the task cancels the call at the server."""
        call = await self._start(_request(op, args, metadata, transfer), timeout)
        try:
            value, error = await call.outcome
        finally:
            call.cancel()
        if error is not None:
            raise error
        return value

    async def stream(
        self,
        op: str,
        args: Arguments = None,
        *,
        timeout: float | None = None,
        metadata: Arguments = None,
        transfer: bool = False,
    ) -> AsyncGenerator[Any, None]:
        """Gives a generator's items. Closing or dropping this one closes that one."""
        request = _request(op, args, metadata, transfer)
        request.header["stream"] = True
        call = await self._start(request, timeout)
        assert call.items is not None
        try:
            async for item in call.items:
                yield item
        finally:
            call.cancel()

    async def notify(
        self, op: str, args: Arguments = None, *, metadata: Arguments = None, transfer: bool = False
    ) -> None:
        """Asks for no reply, and returns once the call is written."""
        request = _request(op, args, metadata, transfer)
        if request.inputs:
            raise bad_argument("A notification cannot have a stream among its arguments")
        session = (await self._connected(op, None)).session
        message = [CALL, NOTIFICATION_ID, op, request.args, request.header]
        await session.flushed(session.post(message, transfer, CALL_PARTS))

    def allocate(self, shape: Shape, dtype: Any = "u1") -> Any:
        """As `Comm.allocate`. It gives ordinary memory while there is no comm."""
        caller = self._usable()
        if caller is None:
            return array_in(fresh_memory, shape, dtype)
        return caller.session.allocate(shape, dtype)

    async def close(self, *, drain: float = 0) -> None:
        """Gives calls `drain` seconds, fails the rest, and delivers the notifications."""
        check_number("drain", drain, may_be_zero=True)
        self._closed = True
        if self._dialling is not None:
            self._dialling.cancel()
        callers, self._callers = self._callers, []
        outcomes = [call.outcome for caller in callers for call in caller.calls.values()]
        if outcomes and drain > 0:
            await asyncio.wait(outcomes, timeout=drain)
        # Calls have reported a comm that is already lost.
        await asyncio.gather(*(each.session.close() for each in callers if each.session.link.alive))

    async def __aenter__(self) -> Rpc:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _start(self, request: Request, timeout: float | None) -> OutgoingCall:
        if timeout is None:
            return (await self._connected(request.op, None)).start(request)
        check_number("timeout", timeout, may_be_zero=True)
        clock = asyncio.get_running_loop().time
        deadline = clock() + timeout
        caller = await self._connected(request.op, timeout)
        request.header["timeout"] = max(0, deadline - clock()) * 1000
        return caller.start(request)

    def _usable(self) -> Caller | None:
        caller = self._callers[-1] if self._callers else None
        return caller if caller and not caller.retired and not caller.session.ending else None

    async def _connected(self, op: str, timeout: float | None) -> Caller:
        if caller := self._usable():
            return caller
        if not self._closed:
            if self._dialling is None or self._dialling.done():
                self._dialling = asyncio.create_task(self._dial())
                self._dialling.add_done_callback(lambda task: task.cancelled() or task.exception())
            dialling = self._dialling
            await asyncio.wait([dialling], timeout=timeout)
            if not dialling.done():
                raise ended_early("timeout", op, self._address)
        if self._closed:
            raise CommError("ERR_COMM_CLOSED", f"This peer of {self._address} has been closed.")
        dialling.result()
        return self._callers[-1]

    async def _dial(self) -> None:
        session = await open_session(self._address, self._options)
        require_calls(session)
        alive = [caller for caller in self._callers if caller.session.link.alive]
        self._callers = [*alive, Caller(session)]


def _request(op: str, args: Arguments, metadata: Arguments, transfer: bool) -> Request:
    if not (isinstance(op, str) and _has_names(args) and _has_names(metadata)):
        raise bad_argument('A call takes a name and a dict by names, as in call("add", {"a": 1})')
    plain = dict(args or {})
    streams = [name for name, value in plain.items() if isinstance(value, AsyncIterable | Iterator)]
    inputs = {name: plain.pop(name) for name in streams}
    header: dict[str, Any] = {"inputs": streams} if streams else {}
    if metadata:
        header["metadata"] = metadata
    return Request(op, plain, inputs, header, transfer)


def _has_names(value: object) -> bool:
    return value is None or (isinstance(value, Mapping) and all(type(key) is str for key in value))
