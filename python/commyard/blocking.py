"""`connect` and `rpc` for scripts and notebooks, with no `await`.

Their comms live on one background thread, so heartbeats go on while the program computes.
"""

from __future__ import annotations

import asyncio
import functools
import os
import threading
from collections.abc import AsyncIterator, Coroutine, Generator, Iterator
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from . import _comm, _endpoints
from ._calls import peer
from ._options import CommOptions
from ._values.arrays import Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Comm", "Rpc", "connect", "rpc"]

_Result = TypeVar("_Result")
_DONE = object()


class _NotifyOptions(TypedDict, total=False):
    metadata: peer.Arguments
    transfer: bool


class _CallOptions(_NotifyOptions, total=False):
    timeout: float | None


def connect(address: str, **options: Unpack[CommOptions]) -> Comm:
    loop = _background_loop(os.getpid())
    return Comm(_wait(loop, _endpoints.connect(address, **options)), loop)


def rpc(address: str, **options: Unpack[CommOptions]) -> Rpc:
    return Rpc(peer.rpc(address, **options), _background_loop(os.getpid()))


class Comm:
    def __init__(self, comm: _comm.Comm, loop: asyncio.AbstractEventLoop) -> None:
        self._comm = comm
        self._loop = loop

    def write(self, message: Any, *, transfer: bool = False) -> None:
        _wait(self._loop, self._comm.write(message, transfer=transfer))

    def read(self, *, timeout: float | None = None) -> Any:
        """Raises TimeoutError, and takes no message, if none comes in time."""
        try:
            return _wait(self._loop, asyncio.wait_for(self._comm.read(), timeout))
        except asyncio.TimeoutError:
            raise TimeoutError(f"No message came within {timeout} s.") from None

    def allocate(self, shape: Shape, dtype: Any = "u1") -> Any:
        return self._comm.allocate(shape, dtype)

    def close(self) -> None:
        _wait(self._loop, self._comm.close())

    def abort(self) -> None:
        self._loop.call_soon_threadsafe(self._comm.abort)

    def __iter__(self) -> Iterator[Any]:
        return _iterate(self._loop, self._comm)

    def __enter__(self) -> Comm:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        _wait(self._loop, self._comm.__aexit__(kind))


class Rpc:
    def __init__(self, remote: peer.Rpc, loop: asyncio.AbstractEventLoop) -> None:
        self._remote = remote
        self._loop = loop

    def call(self, op: str, args: peer.Arguments = None, **options: Unpack[_CallOptions]) -> Any:
        return _wait(self._loop, self._remote.call(op, args, **options))

    def stream(
        self, op: str, args: peer.Arguments = None, **options: Unpack[_CallOptions]
    ) -> Generator[Any, None, None]:
        # asyncio closes an async generator that is dropped, which cancels the call.
        return _iterate(self._loop, self._remote.stream(op, args, **options))

    def notify(
        self, op: str, args: peer.Arguments = None, **options: Unpack[_NotifyOptions]
    ) -> None:
        _wait(self._loop, self._remote.notify(op, args, **options))

    def allocate(self, shape: Shape, dtype: Any = "u1") -> Any:
        return self._remote.allocate(shape, dtype)

    def close(self, *, drain: float = 0) -> None:
        _wait(self._loop, self._remote.close(drain=drain))

    def __enter__(self) -> Rpc:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@functools.cache
def _background_loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a fork has no copy of the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="commyard", daemon=True).start()
    return loop


def _wait(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, _Result]) -> _Result:
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        # Ctrl-C cancels the work too.
        future.cancel()


def _iterate(
    loop: asyncio.AbstractEventLoop, items: AsyncIterator[Any]
) -> Generator[Any, None, None]:
    async def take() -> Any:
        return await anext(items, _DONE)

    while (item := _wait(loop, take())) is not _DONE:
        yield item
