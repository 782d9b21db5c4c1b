"""Makes links: by dialling, and from the connections that a bound socket accepts."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import socket
import stat
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from .._address import Address, format_host_port
from .._errors import CommError, log
from .._options import Options
from .._shm.link import ShmLink
from .notes import Notes
from .stream import StreamLink

HAS_SHM = sys.platform == "linux"
_BACKLOG = 4096


async def dial(address: Address, options: Options) -> Notes:
    """One attempt. Raises OSError if nobody answers."""
    loop = asyncio.get_running_loop()
    if not address.is_path:
        opened: list[Notes] = []
        transport = "tls" if options.ssl else "tcp"
        await loop.create_connection(
            lambda: StreamLink(transport, lambda link: opened.append(Notes(link))),
            *address.host_port(),
            ssl=options.ssl,
        )
        return opened[0]
    connection = _unix_socket(address)
    try:
        # A Unix socket connects at once or not at all.
        connection.connect(address.location)
    except OSError:
        connection.close()
        raise
    return await _open(connection, address, options)


class Door:
    """A listening socket. `accept` gets each connection, which `open` turns into a link."""

    def __init__(
        self, address: Address, options: Options, accept: Callable[[socket.socket], None]
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._options = options
        self._accept = accept
        self._cleanup = contextlib.ExitStack()
        self._closed = False
        try:
            location = self._bind_path(address) if address.is_path else self._bind_port(address)
            self._socket.listen(_BACKLOG)
        except OSError as cause:
            self._cleanup.close()
            code = "ERR_ADDRESS_IN_USE" if cause.errno == errno.EADDRINUSE else "ERR_LISTEN_FAILED"
            raise CommError(code, f"Cannot listen on {address}: {cause}.") from cause
        self.address = Address(address.scheme, location)
        self._watch()

    async def open(self, connection: socket.socket) -> Notes:
        return await _open(connection, self.address, self._options)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._loop.remove_reader(self._socket)
            self._cleanup.close()

    def _watch(self) -> None:
        if not self._closed:
            self._loop.add_reader(self._socket, self._on_readable)

    def _on_readable(self) -> None:
        try:
            connection, _ = self._socket.accept()
        except (BlockingIOError, ConnectionAbortedError):
            return
        except OSError as error:
            # The connection stays in the backlog, so watching on would spin.
            log.warning("%s accepts no connections for a second: %s", self.address, error)
            self._loop.remove_reader(self._socket)
            self._loop.call_later(1, self._watch)
            return
        connection.setblocking(False)
        self._accept(connection)

    def _bind_port(self, address: Address) -> str:
        host, port = address.host_port()
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, name = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._socket = self._cleanup.enter_context(socket.socket(family, kind, protocol))
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind(name)
        return format_host_port(*self._socket.getsockname()[:2])

    def _bind_path(self, address: Address) -> str:
        self._socket = self._cleanup.enter_context(_unix_socket(address))
        if address.location:
            path = Path(address.location).absolute()
            _remove_if_stale(path)
        else:
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="commyard-"))
            path = Path(folder, "socket")
        self._socket.bind(str(path))
        self._cleanup.callback(path.unlink, missing_ok=True)
        # Nobody can connect before `listen`, so the umask opens no gap.
        path.chmod(0o600)
        return str(path)


async def _open(connection: socket.socket, address: Address, options: Options) -> Notes:
    if address.scheme == "shm":
        return Notes(ShmLink(connection, options))
    opened: list[Notes] = []
    transport = "unix" if address.is_path else "tls" if options.ssl else "tcp"
    await asyncio.get_running_loop().connect_accepted_socket(
        lambda: StreamLink(transport, lambda link: opened.append(Notes(link))),
        connection,
        ssl=options.ssl,
    )
    return opened[0]


def _unix_socket(address: Address) -> socket.socket:
    if address.scheme == "shm" and not HAS_SHM:
        raise CommError("ERR_BACKEND_UNAVAILABLE", "shm:// needs Linux. Use unix:// or tcp://.")
    made = socket.socket(socket.AF_UNIX)
    made.setblocking(False)
    return made


def _remove_if_stale(path: Path) -> None:
    """A socket file at which nobody listens was left by a process that died."""
    if os.path.lexists(path) and stat.S_ISSOCK(path.lstat().st_mode):
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            if probe.connect_ex(str(path)) == errno.ECONNREFUSED:
                path.unlink()
