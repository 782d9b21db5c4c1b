"""The Python ends of the benchmark. The first argument names one.

Each answers an array of floats with the last one, sends records back, and counts out short strings.
"""

import os
import struct
import sys
import threading

import numpy as np


def plain_functions():
    import commyard

    def last(x):
        return float(x[-1])

    def echo(rows):
        return rows

    def words(count):
        for index in range(count):
            yield f"word {index}"

    commyard.serve_parent({"last": last, "echo": echo, "words": words})


def coroutines():
    import commyard

    async def last(x):
        return float(x[-1])

    async def echo(rows):
        return rows

    async def words(count):
        for index in range(count):
            yield f"word {index}"

    commyard.serve_parent({"last": last, "echo": echo, "words": words})


def gpu():
    import torch

    import commyard

    def double(x):
        return torch.as_tensor(x, device="cuda").mul_(2)

    commyard.serve_parent({"double": double})


def pipe():
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    memory = memoryview(bytearray(8 << 20))
    while head := source.read(4):
        body = memory[: int.from_bytes(head, "little")]
        source.readinto(body)
        sink.write(struct.pack("<f", np.frombuffer(body, "f4")[-1]))
        sink.flush()


def json_lines():
    import json

    encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

    def send(value):
        sys.stdout.buffer.write(f"{encode(value)}\n".encode())
        sys.stdout.buffer.flush()

    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "rows" in request:
            send(request["rows"])
        else:
            for index in range(request["count"]):
                send(f"word {index}")


def fastapi():
    import json
    import socket

    import uvicorn
    from fastapi import FastAPI, Request
    from fastapi.responses import JSONResponse, Response, StreamingResponse

    app = FastAPI()

    # Raw bodies and ready responses skip FastAPI's validation and its encoder.
    @app.post("/last")
    async def last(request: Request):
        return Response(struct.pack("<f", np.frombuffer(await request.body(), "f4")[-1]))

    @app.post("/echo")
    async def echo(request: Request):
        return JSONResponse(await request.json())

    @app.post("/words")
    async def words(request: Request):
        async def lines(count):
            for index in range(count):
                yield json.dumps(f"word {index}") + "\n"

        return StreamingResponse(lines(await request.json()))

    listener = socket.create_server(sys.argv[2], family=socket.AF_UNIX)
    announce_and_follow_parent()
    fast = {"loop": "uvloop", "http": "httptools", "access_log": False, "proxy_headers": False}
    config = uvicorn.Config(app, **fast, log_level="warning", timeout_keep_alive=3600)
    uvicorn.Server(config).run([listener])


def grpcio():
    from concurrent.futures import ThreadPoolExecutor

    import grpc
    from msgpack import packb, unpackb

    def last(body, _context):
        return struct.pack("<f", np.frombuffer(body, "f4")[-1])

    def words(count, _context):
        for index in range(count):
            yield f"word {index}"

    methods = {
        "last": grpc.unary_unary_rpc_method_handler(last),
        "echo": grpc.unary_unary_rpc_method_handler(lambda rows, _: rows, unpackb, packb),
        "words": grpc.unary_stream_rpc_method_handler(words, unpackb, packb),
    }
    options = [("grpc.max_receive_message_length", -1), ("grpc.http2.max_frame_size", 2**24 - 1)]
    server = grpc.server(ThreadPoolExecutor(1), options=options)
    server.add_registered_method_handlers("bench", methods)
    server.add_insecure_port(f"unix:{sys.argv[2]}")
    server.start()
    announce_and_follow_parent()
    server.wait_for_termination()


def announce_and_follow_parent():
    """Says that the socket listens, and ends this process when the parent has gone."""

    def follow():
        os.read(0, 1)
        os._exit(0)

    print("ready", flush=True)
    threading.Thread(target=follow, daemon=True).start()


globals()[sys.argv[1]]()
