"""The Python ends of bench/suites/python.mjs. Each takes floats and answers with the last one."""

import asyncio
import struct
import sys

import numpy as np


def pipe():
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    memory = memoryview(bytearray(8 << 20))
    while head := source.read(4):
        body = memory[: int.from_bytes(head, "little")]
        source.readinto(body)
        sink.write(struct.pack("<If", 4, np.frombuffer(body, "f4")[-1]))
        sink.flush()


def http():
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            last = struct.pack("<f", np.frombuffer(body, "f4")[-1])
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n" + last)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


async def last(x):
    return float(x[-1])


def dask():
    from distributed.core import Server

    async def main():
        server = Server({"last": last})
        await server.listen("tcp://127.0.0.1:0")
        print(server.port, flush=True)
        await asyncio.Event().wait()

    asyncio.run(main())


def peer():
    import commyard

    commyard.serve_parent({"last": last, "last_in_thread": lambda x: float(x[-1])})


def gpu():
    import torch

    import commyard

    async def double(x):
        return torch.as_tensor(x, device="cuda").mul_(2)

    commyard.serve_parent({"double": double})


globals()[sys.argv[1]]()
