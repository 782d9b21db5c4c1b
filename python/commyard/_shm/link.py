from __future__ import annotations

import asyncio
import os
import socket
import struct
from collections.abc import Callable, Iterator
from typing import Any

from .._buffers import INLINE_BYTES
from .._errors import log, violation
from .._gpu.ipc import TICKET, Importer, export, is_brief
from .._gpu.memory import DeviceArray
from .._links.intake import Parser, read_exactly
from .._links.link import Frame, HostFrame, total_size
from .._options import Options
from .channel import Channel
from .memory import INLINE, ON_DEVICE, Descriptor, Region, SharedMemory
from .pipes import CAN_USE_RINGS, RingPipe

_FRAME, _MESSAGE, _RELEASE, _CREDIT, _ASK, _REGION, _READY, _DEVICE, _COPIED = range(1, 10)
_RECORD = struct.Struct("<II")
_DESCRIPTOR = struct.Struct("<IIQQ")
_HAS_FILE, _HAS_RINGS = 1, 2
_WINDOW = 4 * 2**20
_OVERHEAD = 256
_KEEP_IDLE_SECONDS = 5


class ShmLink(Channel):
    """The records of shm://: sharing memory, messages, holds, credit and GPU frames."""

    transport = "unix"
    offer = {"shm": 1}  # noqa: RUF012

    def __init__(self, connection: socket.socket, options: Options) -> None:
        super().__init__(connection, options)
        self._arena_size = options.arena_size
        self._memory: SharedMemory | None = None
        self._trim_timer: asyncio.TimerHandle | None = None
        # The kind of record that `upgrade` waits for.
        self._awaited: tuple[int, asyncio.Future[int | None]] | None = None
        # The message in progress, which yields whenever it must wait.
        self._sending: Iterator[None] | None = None
        self._uncredited = 0
        self._owed = 0
        self._asked = False
        self._throttled = False
        self._importer = Importer()
        self._fetching = False
        self._fetched: list[DeviceArray] = []
        self._offered = False
        self._copied = False

    async def upgrade(self, peer_offer: Any) -> None:
        pipe = self._socket_pipe
        if not (isinstance(peer_offer, dict) and peer_offer.get("shm")):
            return pipe.close_files()
        own = theirs = reason = None
        try:
            own, file = Region.create(self._arena_size)
        except OSError as error:
            reason = error
            self._signal(_REGION, 0)
        else:
            try:
                record = _RECORD.pack(_REGION, _HAS_FILE | _HAS_RINGS * CAN_USE_RINGS)
                socket.send_fds(self._socket, [record], [file])
            finally:
                os.close(file)
        flags = await self._expect(_REGION)
        try:
            theirs = Region.of_peer(pipe.files[0]) if pipe.files else None
        except OSError as error:
            reason = error
        pipe.close_files()
        self._signal(_READY, int(own is not None and theirs is not None))
        if not await self._expect(_READY) or own is None or theirs is None:
            why = reason or "the peer could not share it"
            return log.warning("shm:// works without shared memory, and so copies: %s", why)
        self.transport = "shm"
        self._memory = SharedMemory(own, theirs, self._schedule_from_any_thread)
        if CAN_USE_RINGS and flags & _HAS_RINGS:
            self._pipe = RingPipe(self._socket, own, theirs)
            # Whatever followed READY on the socket only served to wake this end.
            self._intake.discard()

    def allocate(self, size: int) -> memoryview | None:
        memory = self._memory
        return None if memory is None else memory.allocate(size)

    def throttle(self, slow: bool) -> None:
        self._throttled = slow
        self._schedule()

    def send(self, frames: list[Frame], transfer: bool = False) -> None:
        first = frames[0]
        assert isinstance(first, bytes)
        cost = len(first) + _OVERHEAD
        if len(frames) == 1 and cost <= INLINE_BYTES and self._uncredited + cost <= _WINDOW:
            self._uncredited += cost
            self._output.append(self._dues() + _RECORD.pack(_FRAME, len(first)) + first)
        else:
            self._sending = self._send_parts(frames, transfer)
            self._continue_sending()
        self._flush()
        self.busy = self._sending is not None or bool(self._output)
        self._expects_answer = True
        self._schedule()

    def _step(self) -> None:
        if self._sending is not None:
            self._continue_sending()
        if dues := self._dues():
            self._output.append(dues)
        if self._output:
            self._flush()
        if self.busy and self._sending is None and not self._output:
            self.busy = False
            self.receiver.drained()

    def _dues(self) -> bytes:
        """The RELEASE and CREDIT records that the peer is owed."""
        records = b""
        memory = self._memory
        if memory is not None:
            if memory.dropped:
                records = b"".join([_RECORD.pack(_RELEASE, block) for block in memory.collect()])
            if memory.freed and self._trim_timer is None:
                self._trim_when_idle()
        if self._owed >= (1 if self._asked else _WINDOW // 4) and not self._throttled:
            records += _RECORD.pack(_CREDIT, self._owed)
            self._owed, self._asked = 0, False
        return records

    def _trim_when_idle(self) -> None:
        self._trim_timer = None
        if self._memory is not None and self._memory.freed:
            self._memory.freed = False
            self._trim_timer = self.loop.call_later(_KEEP_IDLE_SECONDS, self._trim_when_idle)
        elif self._memory is not None:
            self._memory.trim()

    def _signal(self, kind: int, value: int, body: bytes = b"") -> None:
        self._output.append(_RECORD.pack(kind, value) + body)
        self._flush()
        self._schedule()

    def _continue_sending(self) -> None:
        assert self._sending is not None
        if next(self._sending, True):
            self._sending = None

    def _send_parts(self, frames: list[Frame], transfer: bool) -> Iterator[None]:
        cost = min(total_size(frames) + _OVERHEAD, _WINDOW)
        if self._uncredited + cost > _WINDOW:
            self._signal(_ASK, 0)
            while self._uncredited + cost > _WINDOW:
                yield
        on_device = [frame for frame in frames if isinstance(frame, DeviceArray) and frame.nbytes]
        if on_device:
            yield from self._offer(on_device)
        descriptors: list[Descriptor] = []
        inline: list[HostFrame] = []
        for frame in frames:
            if isinstance(frame, DeviceArray) and frame.nbytes and self._copied:
                descriptors.append((ON_DEVICE, 0, 0, frame.nbytes))
                continue
            data = self._stage(frame)
            # The first frame is parsed, so it stays in the stream, where the peer gets a copy.
            shared = self._share(data, transfer, descriptors) if descriptors else None
            descriptors.append(shared or (INLINE, 0, 0, len(data)))
            if shared is None and data:
                inline.append(data)
        self._uncredited += cost
        table = b"".join([_DESCRIPTOR.pack(*each) for each in descriptors])
        inline.insert(0, _RECORD.pack(_MESSAGE, len(descriptors)) + table)
        if len(inline[1]) <= INLINE_BYTES:
            inline[:2] = [b"".join(inline[:2])]
        self._output.extend(inline)

    def _share(
        self, data: HostFrame, transfer: bool, others: list[Descriptor]
    ) -> Descriptor | None:
        memory = self._memory
        if memory is None or len(data) <= INLINE_BYTES:
            return None
        if transfer and isinstance(data, memoryview) and (found := memory.refer_to(data, others)):
            return found
        self.copied_bytes += len(data)
        return memory.copy_in(data)

    def _offer(self, arrays: list[DeviceArray]) -> Iterator[None]:
        """Has the peer copy GPU frames. `_copied` then says whether it has."""
        if is_brief(0):
            tickets, _kept = export(arrays)
        else:
            exporting = self._in_thread(export, arrays)
            while not exporting.done():
                yield
            tickets, _kept = exporting.result()
        self._offered = self._expects_answer = True
        self._signal(_DEVICE, len(arrays), tickets)
        while self._offered:
            yield

    def _in_thread(self, work: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        """For what waits on the GPU."""
        future = self.loop.run_in_executor(None, work, *arguments)
        future.add_done_callback(lambda _: self._schedule())
        return future

    async def _expect(self, kind: int) -> int:
        answer: asyncio.Future[int | None] = self.loop.create_future()
        self._awaited = (kind, answer)
        self.proceed()
        value = await answer if self.alive else None
        if value is None:
            raise ConnectionError("the connection ended while memory was being shared")
        return value

    def _parse(self) -> Parser[None]:
        while True:
            kind, value = _RECORD.unpack((yield _RECORD.size))
            if kind == _FRAME:
                cost = self._admit(1, value)
                if value <= INLINE_BYTES:
                    self.receiver.message([(yield value)])
                else:
                    self.receiver.message([(yield from read_exactly(value))])
                self._owed += cost
            elif kind == _MESSAGE:
                yield from self._parse_message(value)
            elif kind == _DEVICE:
                self.receiver.admit(value, 0)
                self._fetch(bytes((yield from read_exactly(value * TICKET.size))))
            else:
                self._on_signal(kind, value)

    def _admit(self, frame_count: int, size: int) -> int:
        """Gives the message's cost."""
        self.receiver.admit(frame_count, size)
        cost = size + _OVERHEAD if size < _WINDOW - _OVERHEAD else _WINDOW
        if self._owed + cost > _WINDOW:
            raise violation("it sent more than it had credit for")
        return cost

    def _parse_message(self, count: int) -> Parser[None]:
        self.receiver.admit(count, 0)
        table = list(_DESCRIPTOR.iter_unpack((yield from read_exactly(count * _DESCRIPTOR.size))))
        cost = self._admit(count, sum([descriptor[3] for descriptor in table]))
        frames: list[Frame] = []
        for place, block, offset, size in table:
            if place == INLINE:
                frames.append((yield from read_exactly(size)))
            elif place == ON_DEVICE and self._fetched and self._fetched[0].nbytes == size:
                frames.append(self._fetched.pop(0))
            elif self._memory is not None and frames:
                frames.append(self._memory.open(place, block, offset, size))
            else:
                raise violation("a frame lies where it cannot")
        self.receiver.message(frames)
        self._owed += cost

    def _on_signal(self, kind: int, value: int) -> None:
        if kind == _RELEASE and self._memory is not None:
            self._memory.released(value)
        elif kind == _CREDIT and value <= self._uncredited:
            self._uncredited -= value
        elif kind == _ASK:
            self._asked = self._owed > 0
        elif kind == _COPIED and self._offered:
            self._offered, self._copied = False, value == 1
        elif self._awaited is not None and kind == self._awaited[0]:
            self.halt()
            self._answer_upgrade(value)
        else:
            raise violation(f"it sent a record of kind {kind} and value {value} out of turn")

    def _answer_upgrade(self, value: int | None) -> None:
        if self._awaited is not None and not self._awaited[1].done():
            self._awaited[1].set_result(value)
        self._awaited = None

    def _fetch(self, body: bytes) -> None:
        tickets = list(TICKET.iter_unpack(body))
        if self._fetching or self._fetched:
            raise violation("it sent GPU frames out of turn")
        size = sum(ticket[3] for ticket in tickets)
        self.receiver.admit(len(tickets), size)
        if self._importer.has_mapped(tickets) and is_brief(size):
            return self._on_fetched(self._importer.copy(tickets))
        self._fetching = True

        def answer(copying: asyncio.Future[list[DeviceArray]]) -> None:
            self._fetching = False
            if self.alive and not copying.cancelled():
                try:
                    self._on_fetched(copying.result())
                except Exception as error:
                    self.abort(error)

        self._in_thread(self._importer.copy, tickets).add_done_callback(answer)

    def _on_fetched(self, arrays: list[DeviceArray]) -> None:
        self._fetched = arrays
        self._expects_answer = True
        self._signal(_COPIED, int(bool(arrays)))

    def _free(self) -> None:
        super()._free()
        self._answer_upgrade(None)
        self._sending = None
        self._fetched = []
        self._importer.close()
        if self._trim_timer is not None:
            self._trim_timer.cancel()
        if self._memory is not None:
            # Views keep both regions mapped, but not the pages that nobody uses.
            self._memory.collect()
            self._memory.trim()
            self._memory = None
