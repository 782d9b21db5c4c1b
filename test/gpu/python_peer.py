"""The child of python-cases.mjs. It needs torch and CuPy."""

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


async def evaluate(source, value=None):
    return eval(source, {"torch": torch, "cupy": cupy, "kept": kept, "value": value})


async def usage():
    free, total = torch.cuda.mem_get_info()
    with open("/proc/self/statm") as file:
        return {"gpu": total - free, "host": int(file.read().split()[1]) * 4096}


handlers = [torch_double, cupy_double, late_double, late_keep, evaluate, usage]
commyard.serve_parent({handler.__name__: handler for handler in handlers})
