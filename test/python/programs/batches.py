"""The twin of test/rpc/children/batches.mjs."""

import asyncio
import json
import os
import sys
import time

import numpy as np

import commyard

address, options = sys.argv[1], json.loads(sys.argv[2])
if options.pop("isPatient", False):
    commyard._core.calls.batcher._PATIENCE_SECONDS *= 200
log = []
scratch = np.zeros((2, 50_000), "u1")


def double(n: list[int], data=None):
    log.append(n)
    if 13 in n:
        raise ValueError("unlucky")
    return [ValueError("negative") if each < 0 else each * 2 for each in n]


@commyard.batched(max_size=32)
async def later(n: list[int], data=None, gate=None):
    results = double(n)
    if any(gate):
        print("at the gate", flush=True)
    while not all(map(os.path.exists, filter(None, gate))):
        await asyncio.sleep(0.001)
    return results


@commyard.batched(max_size=2)
def fill(n: list[int]):
    scratch[: len(n)] = np.array(n)[:, None]
    return scratch[: len(n)]


def block(gate):
    print("blocked", flush=True)
    while not os.path.exists(gate):
        time.sleep(0.001)


def take_log():
    taken, log[:] = log[:], []
    return taken


handlers = {
    "double": commyard.batched(max_size=32)(double),
    "whole": commyard.batched(split_on_error=False)(double),
    "patient": commyard.batched(max_size=3, max_wait=60)(double),
    "brief": commyard.batched(max_wait=0.01)(double),
    "later": later,
    "short": commyard.batched(lambda n: n[1:]),
    "fill": fill,
    "tags": commyard.batched(lambda n: [call.metadata["tag"] for call in commyard.context().calls]),
    "block": block,
    "note": lambda n: log.append(n),
    "log": take_log,
}
names = {"maxConcurrent": "max_concurrent", "maxQueued": "max_queued"}
commyard.blocking.serve(
    address,
    handlers,
    ready=lambda server: print(server.contact_address, flush=True),
    **{names[name]: value for name, value in options.items()},
)
