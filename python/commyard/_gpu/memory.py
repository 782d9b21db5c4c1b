from __future__ import annotations

import math
from typing import Any

from .._buffers import address_of, fresh_memory
from . import dlpack, driver
from .pool import Lease, pool_of
from .streams import Work, copy_stream, current_streams, refuse_capture


class DeviceArray:
    """GPU memory in C order. `torch.from_dlpack(x)` and `cupy.from_dlpack(x)` share it."""

    def __init__(
        self, address: int, shape: tuple[int, ...], dtype: str, owner: object, device: int = 0
    ) -> None:
        self.shape = shape
        self.dtype = dtype
        self.nbytes = math.prod(shape) * int(dtype[2:])
        self.device = device
        # The rest is commyard's own.
        self.address = address
        self.owner = owner
        # Where the program works on it, and what must end before it is complete.
        self.streams: list[int] = []
        self.work: Work | None = None

    @staticmethod
    def from_dlpack(array: Any) -> DeviceArray:
        """Shares the memory of any library's CUDA array in C order."""
        from .foreign import from_dlpack

        return from_dlpack(array)

    @property
    def pointer(self) -> int:
        """Valid for as long as this object lives. The data there is complete."""
        if self.work is not None:
            self.work.wait()
        if isinstance(self.owner, Lease):
            self.owner.block.is_exposed = True
            pool_of(self.device).tidy()
        return self.address

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        data = (self.pointer, False)
        return {"shape": self.shape, "typestr": self.dtype, "data": data, "version": 3}

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CUDA, self.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError("A DeviceArray stays on its GPU. Use download() for a host copy.")
        array = snapshot(self.as_written()) if copy else self
        return dlpack.capsule_of(array.__cuda_array_interface__, self.device, array)

    def download(self) -> memoryview:
        """A copy of the bytes in host memory, once the current stream's work has ended."""
        host = fresh_memory(self.nbytes)
        if self.nbytes:
            # A frame knows its streams, and may be read on any thread.
            work = (self if self.streams else self.as_written()).work
            assert work is not None
            work.wait()
            queue_copies(self.device, [(address_of(host), self.address, self.nbytes)]).wait()
        return host

    def as_written(self, streams: list[int] | None = None) -> DeviceArray:
        """A frame: the same memory, complete when what is now queued on `streams` has ended."""
        frame = DeviceArray(self.address, self.shape, self.dtype, self.owner, self.device)
        if self.nbytes:
            frame.streams = streams or current_streams(self.device)
            with driver.on_device(self.device):
                for stream in frame.streams:
                    refuse_capture(stream)
                if self.work is not None:
                    self.work.precede(frame.streams[0])
                frame.work = Work(self.device, frame.streams)
        return frame

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype!r})"


def allocate(size: int, device: int = 0) -> DeviceArray:
    if size == 0:
        return DeviceArray(0, (0,), "|u1", None, device)
    with driver.on_device(device):
        lease = pool_of(device).allocate(size)
    return DeviceArray(lease.block.address, (size,), "|u1", lease, device)


def queue_copies(device: int, copies: list[tuple[int, int, int]], used: object = None) -> Work:
    """Each is a target, a source that is complete, and a size."""
    stream = copy_stream(device)
    with driver.on_device(device):
        for target, source, size in copies:
            driver.queue_copy(target, source, size, stream)
        return Work(device, [stream], used)


def are_written(frames: list[Any]) -> bool:
    """Whether the GPU frames among these are complete, after a brief wait."""
    return all(work.ends_within() for work in _work_on(frames))


def wait_until_written(frames: list[Any]) -> None:
    for work in _work_on(frames):
        work.wait()


def _work_on(frames: list[Any]) -> list[Work]:
    return [frame.work for frame in frames if type(frame) is DeviceArray and frame.work]


def upload(data: bytes | memoryview) -> DeviceArray:
    view = memoryview(bytearray(data)) if isinstance(data, bytes) else data
    if backlog := pool_of(0).backlog(len(view)):
        backlog.wait()
    array = allocate(len(view))
    if view:
        queue_copies(0, [(array.address, address_of(view), len(view))]).wait()
    return array


def snapshot(frame: DeviceArray) -> DeviceArray:
    """A copy that later work on the frame's streams does not reach. It waits for nothing."""
    if frame.work is None:
        return frame
    device, (stream, *others) = frame.device, frame.streams
    with driver.on_device(device):
        lease = pool_of(device).allocate(frame.nbytes)
        if others:
            frame.work.precede(stream)
        driver.queue_copy(lease.block.address, frame.address, frame.nbytes, stream)
        work = lease.block.work = Work(device, [stream], frame)
        for other in others:
            work.precede(other)
    copy = DeviceArray(lease.block.address, frame.shape, frame.dtype, lease, device)
    copy.streams, copy.work = [stream], work
    return copy
