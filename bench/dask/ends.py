"""The cluster and Python's own client, for clients.mjs. Each ends when its stdin does."""

import json
import logging
import operator
import sys
import time

from distributed import Client, LocalCluster, wait


def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    with LocalCluster(n_workers=1, threads_per_worker=2, memory_limit=0, **local) as started:
        for _line in sys.stdin:
            print(started.scheduler_address, flush=True)


def client(address):
    with Client(address, direct_to_workers=False) as dask:
        futures = []
        for line in sys.stdin:
            match json.loads(line):
                case ["map", count]:
                    futures = dask.map(operator.neg, range(count), pure=False)
                case ["compute", source]:
                    futures = [dask.submit(eval, source, pure=False)]
                    wait(futures)
                case ["gather"]:
                    dask.gather(futures)
                case ["forget"]:
                    futures = []
                    while any(dask.has_what().values()):
                        time.sleep(0.05)
            print(flush=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
