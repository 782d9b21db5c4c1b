"""What a shm:// link sends: messages, and the releases and credit that it owes."""

from __future__ import annotations

import socket
from abc import abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any

from ..._buffers import INLINE_BYTES
from ..._core.clock import Timer
from ..._core.link import Frame, HostFrame, Outgoing, Placed, own_copy, total_size
from ..._core.promise import Signal, Task
from ..._drivers.reactor import Reactor
from ..._gpu.memory import DeviceArray
from ..._options import Options
from ..._transfer import Transfer
from ..base import SocketLink
from ..pipe import SocketPipe
from .devices import DeviceExchange
from .files import IN_FILE, MOST_FILES_PER_MESSAGE, FileExchange, send_file
from .memory import INLINE, ON_DEVICE, Descriptor, SharedMemory
from .records import (
    ASK,
    CREDIT,
    CREDIT_STEP,
    DESCRIPTOR,
    FRAME,
    MESSAGE,
    OVERHEAD,
    RELEASE,
    WINDOW,
    pack_record,
)
from .ring import RingPipe

_KEEP_IDLE_SECONDS = 5


class ShmWriter(SocketLink):
    def __init__(self, reactor: Reactor, connection: socket.socket, options: Options) -> None:
        super().__init__(reactor, connection)
        self.spin = options.spin
        self.readable: Callable[[], bool] = bool
        self._pipe = self._socket_pipe = SocketPipe(connection)
        self._socket_pipe.files = []
        self._ring: RingPipe | None = None
        self._memory: SharedMemory | None = None
        self._files: FileExchange | None = None
        self._devices = DeviceExchange(reactor, connection, self._signal)
        self._trim_timer: Timer | None = None
        # A message that waits for credit or for the GPU.
        self._sending: Task[None] | None = None
        self._credited = Signal()
        self._uncredited = 0
        self._owed = 0
        self._credit_at = CREDIT_STEP
        self._throttled = False

    def allocate(self, size: int, zero: bool) -> memoryview | None:
        if self._memory is None:
            return None
        self._pay_dues()
        files = self._files
        in_file = files.pool.allocate(size, zero) if files and files.is_preferred else None
        return in_file or self._memory.allocate(size, zero)

    def throttle(self, slow: bool) -> None:
        self._throttled = slow
        self._step_soon()

    def send_small(self, frame: bytes) -> None:
        size = len(frame)
        cost = self._uncredited + size + OVERHEAD
        if cost > WINDOW:
            return self.send([frame], None, True)
        self._uncredited = cost
        record, memory = pack_record(FRAME, size) + frame, self._memory
        self._write(self._dues() + record if memory is not None and memory.dropped else record)
        if self._output:
            self.busy = True
        elif self._reactor.expected is self:
            return None
        if self._ring is not None and self._reactor.expect(self, self._output):
            self._ring.stay_awake()

    def send(self, frames: Outgoing, transfer: Transfer | None, borrowed: bool) -> None:
        self._sending = self._run(self._send_parts(self._place(frames, transfer, borrowed)))
        self.busy = self._send_failed or bool(self._output) or not self._sending.done

    def keep(self, frames: Outgoing, transfer: Transfer | None) -> Outgoing:
        return self._place(frames, transfer, False)

    def shares(self, frame: Frame) -> bool:
        return self._memory is not None and type(frame) is memoryview and self._memory.has(frame)

    @abstractmethod
    def serve(self) -> None: ...

    def may_sleep(self) -> bool:
        return self._ring is None or self._halted or self._ring.may_sleep(self._output)

    def _expect_more(self) -> None:
        if self._ring is not None and self._reactor.expect(self, True):
            self._ring.stay_awake()

    def _step(self) -> None:
        if not self.alive:
            return
        self._pay_dues()
        if self._sending is None or self._sending.done:
            if self.busy or self._output:
                super()._step()
        elif self._output:
            self._flush()

    def _step_soon(self) -> None:
        self._reactor.call_soon(self._step)

    def _pay_dues(self) -> None:
        if dues := self._dues():
            self._write(dues)
            if self._output:
                self._expect_more()

    def _dues(self) -> bytes:
        """The RELEASE and CREDIT records that the peer is owed."""
        records, memory = b"", self._memory
        if memory is not None:
            if memory.dropped:
                records = b"".join([pack_record(RELEASE, block) for block in memory.collect()])
            if memory.freed and self._trim_timer is None:
                self._trim_when_idle()
        if self._owed >= self._credit_at and not self._throttled:
            records += pack_record(CREDIT, self._owed)
            self._owed, self._credit_at = 0, CREDIT_STEP
        return records

    def _trim_when_idle(self) -> None:
        self._trim_timer = None
        if self._memory is not None and self._memory.freed:
            self._memory.freed = False
            self._trim_timer = self.clock.call_later(_KEEP_IDLE_SECONDS, self._trim_when_idle)
        elif self._memory is not None:
            self._memory.arena.trim()

    def _signal(self, kind: int, value: int, body: bytes = b"") -> None:
        if self.alive:
            self._write(pack_record(kind, value) + body)
            self._expect_more()

    def _run(self, steps: Coroutine[Any, Any, None]) -> Task[None]:
        """The link goes on when the steps are done, and ends if they fail."""
        task = Task(self.clock, steps)

        def go_on() -> None:
            self.clock.call_soon(self._step if task.error is None else fail)

        def fail() -> None:
            self.close(task.error)

        if not task.done or task.error is not None:
            task.on_done(go_on)
        return task

    def _place(self, frames: Outgoing, transfer: Transfer | None, borrowed: bool) -> Outgoing:
        """Puts large frames in shared memory. The first is parsed, so it stays in the stream."""
        if len(frames) > 1:
            self._pay_dues()
        return [frames[0], *(self._share(frame, transfer, borrowed) for frame in frames[1:])]

    def _share(self, frame: Frame | Placed, transfer: Transfer | None, borrowed: bool) -> Any:
        memory, files = self._memory, self._files
        if isinstance(frame, DeviceArray) or (isinstance(frame, Placed) and frame.owner is memory):
            return frame
        data = self._on_host(frame)
        if memory is not None and len(data) > INLINE_BYTES:
            if transfer and isinstance(data, memoryview) and (found := memory.give(data, transfer)):
                return found
            if files and (found := files.refer(data, transfer)):
                return found
            self.copied_bytes += len(data)
            if placed := (files and files.copy_in(data)) or memory.copy_in(data):
                return placed
        return data if borrowed else own_copy(data)

    async def _send_parts(self, frames: Outgoing) -> None:
        cost = min(total_size(frames) + OVERHEAD, WINDOW)
        if self._uncredited + cost > WINDOW:
            self._signal(ASK, 0)
            while self._uncredited + cost > WINDOW:
                await self._credited.next()
        on_device = [frame for frame in frames if isinstance(frame, DeviceArray) and frame.nbytes]
        copied = bool(on_device) and await self._devices.offer(on_device)
        descriptors: list[Descriptor] = []
        inline: list[HostFrame] = []
        file_count = 0
        for frame in frames:
            if isinstance(frame, DeviceArray):
                if copied and frame.nbytes:
                    descriptors.append((ON_DEVICE, 0, 0, frame.nbytes))
                    continue
                frame = self._share(self._on_host(frame), None, True)
            if isinstance(frame, Placed) and frame.place[0] == IN_FILE:
                file_count += 1
                frame = self._offer_file(frame, file_count <= MOST_FILES_PER_MESSAGE)
            if isinstance(frame, Placed) and self._memory is not None:
                descriptors.append(self._memory.hold(frame))
            else:
                descriptors.append((INLINE, 0, 0, len(frame)))
                inline += [frame] if frame else []
        self._uncredited += cost
        head = [pack_record(MESSAGE, len(frames)), *(DESCRIPTOR.pack(*d) for d in descriptors)]
        if len(inline[0]) <= INLINE_BYTES:
            head.append(bytes(inline.pop(0)))
        self._write(b"".join(head))
        if inline:
            self._output.extend(inline)
            self._flush()
        self._expect_more()

    def _offer_file(self, frame: Placed, has_room: bool) -> Placed | HostFrame:
        """Sends its descriptor. If that cannot be done now, gives a copy."""
        if has_room and not self._output and send_file(self._socket, frame):
            return frame
        self.copied_bytes += len(frame)
        return (self._memory and self._memory.copy_in(frame.view)) or frame.view
