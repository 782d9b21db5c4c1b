"""The child of python-cases.mjs. It needs torch and CuPy."""

import asyncio
import time

import cupy
import torch

import commyard
from commyard._gpu import ipc

kept = []
side_stream = torch.cuda.Stream()
cupy_stream = cupy.cuda.Stream(non_blocking=True)
scratch = cupy.zeros((2**10, 2**10), "f4")


async def torch_double(x):
    tensor = torch.as_tensor(x, device="cuda")
    assert tensor.data_ptr() == x.pointer
    return tensor * 2


def cupy_double(x):
    array = cupy.asarray(x)
    assert array.data.ptr == x.pointer
    return array * 2


async def late_double(x):
    """Returns long before its kernel has run, on a stream that is not the default one."""
    tensor = torch.as_tensor(x, device="cuda")
    with torch.cuda.stream(side_stream):
        torch.cuda._sleep(200_000_000)
        return tensor * 2


def late_fill(value, transposed):
    """Refills one CuPy array, on a stream that is no longer current when it is sent."""
    with torch.cuda.stream(torch.cuda.ExternalStream(cupy_stream.ptr)), cupy_stream:
        scratch.fill(-1)
        torch.cuda._sleep(20_000_000)
        scratch.fill(value)
    return scratch.T if transposed else scratch


async def late_keep(x):
    """Lets go of `x` while a kernel that will read it is still queued."""
    tensor = torch.as_tensor(x, device="cuda")
    with torch.cuda.stream(side_stream):
        torch.cuda._sleep(200_000_000)
        kept.append(tensor[:1] * 2)


def annotated(x: torch.Tensor, y: cupy.ndarray, host: torch.Tensor):
    assert x.is_cuda and not host.is_cuda
    return [x * 2, y * 2, host * 2]


def through_dlpack(x):
    tensor, array = torch.from_dlpack(x), cupy.from_dlpack(x)
    assert tensor.numel() == 0 or tensor.data_ptr() == array.data.ptr == x.pointer
    return [commyard.DeviceArray.from_dlpack(each) for each in (tensor.clone(), array.copy())]


def refills(library):
    """Overwrites each item as soon as it has been given, on a stream that is not the default one."""
    if library == "torch":
        stream, array = torch.cuda.stream(side_stream), torch.empty(2**20, device="cuda")
    else:
        stream, array = cupy.cuda.Stream(non_blocking=True), cupy.empty(2**20, "f4")
    with stream:
        for value in range(50):
            array[:] = value
            yield array
            array[:] = -1


def start_long_kernel():
    with torch.cuda.stream(side_stream):
        torch.cuda._sleep(6_000_000_000)


def long_kernel_runs():
    runs = not side_stream.query()
    side_stream.synchronize()
    return runs


def capture(seconds):
    """Other calls' arrays come and go while it captures."""
    graph, total = torch.cuda.CUDAGraph(), torch.zeros(1, device="cuda")
    with torch.cuda.graph(graph):
        total += 1
        time.sleep(seconds)
        total += 1
    graph.replay()
    return total


def send_while_capturing(library):
    stream = cupy_stream if library == "cupy" else cupy.cuda.ExternalStream(side_stream.cuda_stream)
    array = scratch if library == "cupy" else torch.ones(1, device="cuda")
    with torch.cuda.stream(side_stream), stream:
        stream.begin_capture()
        try:
            yield array
        finally:
            stream.end_capture()


async def refill_and_call(address):
    """The first calls are made while it dials."""
    array, firsts = torch.empty(2**20, device="cuda"), []
    async with commyard.rpc(address) as peer:
        for _ in range(2):
            calls = [peer.call("first", {"x": array.fill_(value)}) for value in range(5)]
            array.fill_(-1)
            firsts += await asyncio.gather(*calls)
    return firsts


def mapping_count():
    return len(ipc.mappings._by_handle)


def staged_bytes():
    return commyard.context()._call.callee.session.link.staged_bytes


async def evaluate(source, value=None):
    return eval(source, {"torch": torch, "cupy": cupy, "kept": kept, "value": value})


async def usage():
    free, total = torch.cuda.mem_get_info()
    with open("/proc/self/statm") as file:
        return {"gpu": total - free, "host": int(file.read().split()[1]) * 4096}


handlers = [torch_double, cupy_double, late_double, late_keep, evaluate, usage]
handlers += [annotated, through_dlpack, refills, start_long_kernel, long_kernel_runs, capture]
handlers += [staged_bytes, late_fill, send_while_capturing, refill_and_call, mapping_count]
commyard.serve_parent({handler.__name__: handler for handler in handlers})
