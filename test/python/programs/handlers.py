"""A child of spawnServer, with a handler for each thing that the tests ask of Python."""

import asyncio
import sys
import threading
import time

import commyard

events = []
kept = []
gate = threading.Event()


async def echo(value):
    return value


async def evaluate(source, value=None):
    import datetime

    import numpy

    names = {"np": numpy, "datetime": datetime, "value": value, "kept": kept, "events": events}
    return eval(source, names)


async def hand_back(x):
    x[0] = 7
    return commyard.context().reply(x, transfer=True)


def allocated(length):
    call = commyard.context()
    x = call.allocate((2, length // 2), "f4")
    x[:] = 3
    return call.reply(x, transfer=True)


async def wait(name):
    events.append(f"{name} started")
    try:
        await asyncio.Event().wait()
    finally:
        events.append(f"{name} ended")


async def hog(seconds):
    events.append("hog")
    time.sleep(seconds)


def count(name):
    try:
        yield from range(10**9)
    finally:
        events.append(f"{name} ended")


async def count_async(name):
    try:
        for number in range(10**9):
            yield number
    finally:
        events.append(f"{name} ended")


def fail():
    raise KeyError("width") from ValueError("too far")


async def imported():
    return [name for name in ("numpy", "pandas", "pyarrow", "torch", "cupy") if name in sys.modules]


commyard.serve_parent(
    {
        **{each.__name__: each for each in [echo, evaluate, hand_back, allocated, wait, hog]},
        **{each.__name__: each for each in [count, count_async, fail, imported]},
        "block": commyard.handler(threads=1)(gate.wait),
        "unblock": gate.set,
        "total": lambda numbers: sum(numbers),
        "transport": lambda: commyard.context().transport,
    }
)
