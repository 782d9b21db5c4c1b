"""The child of python-cases.mjs. It needs torch and CuPy."""

import time

import cupy
import torch

import commyard

kept = []
side_stream = torch.cuda.Stream()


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


async def late_keep(x):
    """Lets go of `x` while a kernel that will read it is still queued."""
    tensor = torch.as_tensor(x, device="cuda")
    with torch.cuda.stream(side_stream):
        torch.cuda._sleep(200_000_000)
        kept.append(tensor * 2)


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
handlers += [staged_bytes]
commyard.serve_parent({handler.__name__: handler for handler in handlers})
