"""The least that speaks shm://, written from docs/shared-memory.md. It can also break the rules."""

import ctypes
import fcntl
import mmap
import os
import socket
import struct

import msgpack

FRAME, MESSAGE, RELEASE, CREDIT, ASK, REGION, READY, DEVICE, COPIED = range(1, 10)
MIB = 2**20
# Some builds of Python, such as conda-forge's, lack these names and os.memfd_create.
MFD_ALLOW_SEALING, F_ADD_SEALS, F_SEAL_SHRINK = 2, 1033, 2


class Peer:
    def __init__(self, address, *, seal=True, ring=False, size=4 * MIB):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(30)
        self.socket.connect(address.removeprefix("shm://"))
        self.files = []
        offer = {"version": 1, "link": {"shm": 1}}
        self.write({"compression": None, "pickle-protocol": 5, "commyard": offer})
        self.greeting_cost = len(self.read(self.expect(FRAME))) + 256

        self.file = ctypes.CDLL(None).memfd_create(b"plain-peer", MFD_ALLOW_SEALING)
        os.ftruncate(self.file, size)
        if seal:
            fcntl.fcntl(self.file, F_ADD_SEALS, F_SEAL_SHRINK)
        self.own = mmap.mmap(self.file, size)
        socket.send_fds(self.socket, [struct.pack("<II", REGION, 3 if ring else 1)], [self.file])
        self.expect(REGION)
        self.theirs = mmap.mmap(self.files[0], 0)
        self.send(READY, 1)
        self.accepted = self.expect(READY)

    def send(self, kind, value, body=b""):
        self.socket.sendall(struct.pack("<II", kind, value) + body)

    def read(self, count):
        data = b""
        while len(data) < count:
            more, files, _, _ = socket.recv_fds(self.socket, count - len(data), 1)
            assert more, "the socket ended"
            data += more
            self.files += files
        return data

    def expect(self, wanted):
        kind, value = struct.unpack("<II", self.read(8))
        assert kind == wanted, f"got a record of kind {kind}"
        return value

    def write(self, value):
        frame = msgpack.packb(value)
        self.send(FRAME, len(frame), frame)

    def write_buffer(self, *descriptor):
        first = msgpack.packb({"__Js__": "Uint8Array", "frame": 1})
        table = struct.pack("<IIQQIIQQ", 0, 0, 0, len(first), *descriptor)
        self.send(MESSAGE, 2, table + first)

    def read_buffer(self):
        """Gives the descriptor of a message's one buffer."""
        assert self.expect(MESSAGE) == 2
        first, descriptor = struct.iter_unpack("<IIQQ", self.read(48))
        self.read(first[3])
        return descriptor
