"""Python's own client, for dask-tasks.mjs. Each line of stdin is a case, and gets its time in ms."""

import json
import operator
import sys
import time

import numpy as np
from distributed import Client, wait


def tasks(client, count):
    started = time.perf_counter()
    futures = client.map(operator.neg, range(count), pure=False)
    assert len(client.gather(futures)) == count
    return time.perf_counter() - started


def fetch(client, future):
    wait(future)
    started = time.perf_counter()
    future.result()
    return time.perf_counter() - started


CASES = {
    "tasks": tasks,
    "array": lambda client, size: fetch(client, client.submit(np.ones, size, "u1", pure=False)),
    "value": lambda client, source: fetch(client, client.submit(eval, source, pure=False)),
}

with Client(sys.argv[1], direct_to_workers=False) as client:
    client.wait_for_workers(1)
    for line in sys.stdin:
        name, argument = json.loads(line)
        print(1000 * CASES[name](client, argument), flush=True)
