"""The Python server of the scenario `model`. Its handlers do what each call's plan says."""

import asyncio
import itertools
import logging
import os
import signal
import threading
import time

from values import Scratch, allocated, check, flawed, options, record, settings

import commyard

scratch = Scratch()


def begin(plan, data):
    record("started", plan["id"])
    check(data, plan["id"], "argument", plan["size"])


def is_held(plan):
    release = f"{settings['history']}.{plan['id']}"
    return plan.get("held") and not commyard.context().cancelled and not os.path.exists(release)


def value_of(plan, part, size):
    if not plan.get("transfers"):
        return scratch.holding(f"{plan['id']} {part}", size)
    call = commyard.context()
    return call.reply(allocated(call, plan["id"], part, size), transfer=True)


def flaw_of(plan):
    return plan.get("flaw", {}).get("answer")


def result_of(plan):
    return flawed(flaw_of(plan)) if flaw_of(plan) else value_of(plan, "result", plan["reply"])


class Inputs:
    """Reads and checks a call's inputs, `limit` at a time."""

    def __init__(self, plan, source):
        self.plan = plan
        self.source = source
        self.count = 0
        self.done = source is None or plan.get("takes") == 0

    def read(self, limit=None):
        for _ in self._steps(limit):
            self._take(next(iter(self.source), None))

    async def read_async(self, limit=None):
        for _ in self._steps(limit):
            self._take(await anext(aiter(self.source), None))

    def _steps(self, limit):
        steps = itertools.islice(itertools.count(), limit)
        return itertools.takewhile(lambda _: not self.done, steps)

    def _take(self, item):
        id, sizes = self.plan["id"], self.plan["inputs"]
        if item is not None:
            check(item, id, f"input {self.count}", sizes[self.count])
            self.count += 1
        elif self.count < len(sizes):
            record("wrong", id, part="inputs", count=self.count)
        self.done = item is None or self.count == self.plan.get("takes")


def plain(plan, data, inputs=None):
    begin(plan, data)
    try:
        if "delayMs" in plan:
            time.sleep(plan["delayMs"] / 1000)
        while is_held(plan):
            time.sleep(0.005)
        Inputs(plan, inputs).read()
        return result_of(plan)
    finally:
        record("ended", plan["id"])


async def awaiting(plan, data, inputs=None):
    begin(plan, data)
    try:
        if "delayMs" in plan:
            await asyncio.sleep(plan["delayMs"] / 1000)
        while is_held(plan):
            await asyncio.sleep(0.005)
        await Inputs(plan, inputs).read_async()
        asyncio.get_running_loop().call_soon(scratch.overwrite)
        return result_of(plan)
    finally:
        record("ended", plan["id"])


def plain_items(plan, data, inputs=None):
    reader, yielded = Inputs(plan, inputs), 0
    begin(plan, data)
    try:
        if "delayMs" in plan:
            time.sleep(plan["delayMs"] / 1000)
        for yielded, size in enumerate(plan["items"], 1):
            reader.read(1)
            yield value_of(plan, f"item {yielded - 1}", size)
            scratch.overwrite()
        reader.read()
        if flaw_of(plan):
            yield flawed(flaw_of(plan))
    finally:
        record("ended", plan["id"], yielded=yielded)


async def awaiting_items(plan, data, inputs=None):
    reader, yielded = Inputs(plan, inputs), 0
    begin(plan, data)
    try:
        if "delayMs" in plan:
            await asyncio.sleep(plan["delayMs"] / 1000)
        for yielded, size in enumerate(plan["items"], 1):
            await reader.read_async(1)
            asyncio.get_running_loop().call_soon(scratch.overwrite)
            yield value_of(plan, f"item {yielded - 1}", size)
        await reader.read_async()
        if flaw_of(plan):
            yield flawed(flaw_of(plan))
    finally:
        record("ended", plan["id"], yielded=yielded)


HANDLERS = {
    "plain": plain,
    "async": awaiting,
    "plainItems": plain_items,
    "asyncItems": awaiting_items,
}
OPTIONS = options(max_concurrent=settings.get("maxConcurrent"))
DRAIN = settings.get("drainMs", 0) / 1000


async def serve_on_asyncio():
    server = await commyard.serve(settings["address"], HANDLERS, **OPTIONS)
    told = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, told.set)
    record("serving", address=server.contact_address)
    await told.wait()
    await server.close(drain=DRAIN)


def serve_blocking():
    def close_when_told(server):
        signal.sigwait([signal.SIGUSR2])
        server.close(drain=DRAIN)

    def ready(server):
        threading.Thread(target=close_when_told, args=[server]).start()
        record("serving", address=server.contact_address)

    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
    commyard.blocking.serve(settings["address"], HANDLERS, ready=ready, **OPTIONS)


logging.getLogger("commyard").setLevel(logging.CRITICAL)
if settings["server"].get("child"):
    record("serving")
    commyard.serve_parent(HANDLERS, **OPTIONS)
else:
    try:
        asyncio.run(serve_on_asyncio()) if settings.get("driver") == "asyncio" else serve_blocking()
        record("server closed")
    except commyard.CommError as error:
        record("server closed", error={"code": error.code, "message": str(error)})
