"""One end of the benchmark on Dask's own TCP comm. It does what packages/cli/src/bench/child.ts
does, taking one JSON request a line."""

import asyncio
import json
import resource
import socket
from time import perf_counter

import dask
import numpy as np

# Serializing in a thread only costs time here. distributed reads this as it is imported.
dask.config.set({"distributed.comm.offload": False, "distributed.comm.compression": False})

from distributed.comm import CommClosedError, connect, listen  # noqa: E402
from distributed.protocol import to_serialize  # noqa: E402

TEXT = "the quick brown fox jumps over a lazy dog"
comms = []
listeners = []


def check(condition):
    if not condition:
        raise ValueError("a message came back different from how it was sent")


async def serve(comm):
    counted = 0
    try:
        while True:
            message = await comm.read()
            if message["op"] == "bulk":
                await comm.write({"op": "bulk", "data": to_serialize(message["data"])})
            elif message["op"] == "swallow":
                await comm.write({"last": int(message["data"][-1])})
            elif message["op"] == "echo":
                await comm.write(message)
            elif message["op"] == "count":
                counted += message["id"] == counted and message["text"] == TEXT
            else:
                await comm.write({"id": counted})
                counted = 0
    except CommClosedError:
        pass


async def start_listener():
    listeners.append(await listen("tcp://127.0.0.1:0", serve))
    return listeners[0].contact_address


async def add_comms(address, count):
    while len(comms) < count:
        comms.append(await connect(address))
    return ["tcp"]


async def round_trips(_small, limit, count):
    times = []
    started = perf_counter()

    async def converse(comm):
        while (before := perf_counter()) - started < limit["ms"] / 1000:
            message = {"op": "echo", "id": len(times), "text": TEXT}
            await comm.write(message)
            check(await comm.read() == message)
            times.append(perf_counter() - before)

    await asyncio.gather(*map(converse, comms[:count]))
    rate = len(times) / (perf_counter() - started)
    p50, p99 = 1e6 * np.percentile(times, [50, 99])
    return {"messages": len(times), "perSecond": rate, "p50Us": p50, "p99Us": p99}


async def one_way_rate(ms):
    started, sent = perf_counter(), 0
    while perf_counter() - started < ms / 1000:
        await comms[0].write({"op": "count", "id": sent, "text": TEXT})
        sent += 1
    await comms[0].write({"op": "total"})
    check((await comms[0].read())["id"] == sent)
    return {"messages": sent, "perSecond": sent / (perf_counter() - started)}


def random_bytes(size):
    return np.resize(np.random.randint(0, 256, 65521, dtype="u1"), size)


async def bandwidth(size, ms):
    payload = random_bytes(size)
    stamps = slice(None, None, -max(1, (size - 1) // 16))

    async def trip(number):
        payload[stamps] = number % 256
        await comms[0].write({"op": "bulk", "data": to_serialize(payload)})
        reply = (await comms[0].read())["data"]
        check(np.array_equal(reply[stamps], payload[stamps]))
        return reply

    await trip(0)
    started, trips = perf_counter(), 0
    while trips < 2 or perf_counter() - started < ms / 1000:
        trips += 1
        reply = await trip(trips)
    seconds = perf_counter() - started
    check(np.array_equal(reply, payload))
    return {"messages": trips, "gbPerSecond": 2 * size * trips / seconds / 1e9}


async def send_once(size):
    payload = random_bytes(size)
    await comms[0].write({"op": "swallow", "data": to_serialize(payload)})
    check((await comms[0].read())["last"] == payload[-1])


async def usage():
    used = resource.getrusage(resource.RUSAGE_SELF)
    return {"cpuUs": 1e6 * (used.ru_utime + used.ru_stime), "peakBytes": 1024 * used.ru_maxrss}


async def opened(*_arguments):
    pass


ACTIONS = {
    "open": opened,
    "listen": start_listener,
    "connect": add_comms,
    "roundTrips": round_trips,
    "oneWayRate": one_way_rate,
    "bandwidth": bandwidth,
    "sendOnce": send_once,
    "usage": usage,
}


async def main():
    # Node's IPC channel, descriptor 3, carries one JSON value a line.
    channel = socket.socket(fileno=3)
    reader, writer = await asyncio.open_connection(sock=channel)
    while line := await reader.readline():
        name, *values = json.loads(line)
        try:
            reply = {"result": await ACTIONS[name](*values)}
        except Exception as error:
            reply = {"error": {"message": repr(error)}}
        writer.write(json.dumps(reply).encode() + b"\n")
    for comm in comms:
        comm.abort()


asyncio.run(main())
