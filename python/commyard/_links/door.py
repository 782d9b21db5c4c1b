from __future__ import annotations

import contextlib
import errno
import os
import socket
import sys
import weakref
from collections.abc import Callable

from .._address import Address, format_host_port
from .._drivers.poller import READ
from .._drivers.reactor import Reactor
from .._errors import CommError, log
from .dial import unix_socket
from .paths import free_path, remove_if_stale, short_path

if sys.platform == "win32":
    from .._windows.pipes import PipeListener

_BACKLOG = 4096


class Door:
    """A listening socket. `accept` gets each connection."""

    def __init__(
        self, reactor: Reactor, address: Address, accept: Callable[[socket.socket], None]
    ) -> None:
        self._reactor = reactor
        self._accept = accept
        self._socket: socket.socket | None = None
        self._files: list[str] = []
        # It also runs when the program exits with the door open.
        self._remove_files = weakref.finalize(self, _remove, self._files, os.getpid())
        try:
            location = self._bind_path(address) if address.is_path else self._bind_port(address)
        except OSError as cause:
            self.close()
            code = "ERR_ADDRESS_IN_USE" if cause.errno == errno.EADDRINUSE else "ERR_LISTEN_FAILED"
            raise CommError(code, f"Cannot listen on {address}: {cause}.") from cause
        self.address = Address(address.scheme, location)
        self._watch(READ)

    def close(self) -> None:
        if self._socket is not None:
            self._reactor.close_socket(self._socket)
            self._socket = None
        self._remove_files()

    def _watch(self, events: int) -> None:
        if self._socket is not None:
            self._reactor.watch(self._socket, events, self._on_readable)

    def _on_readable(self, _: int) -> None:
        if self._socket is None:
            return
        try:
            connection = self._reactor.own(self._socket.accept()[0])
        except (BlockingIOError, ConnectionAbortedError):
            return
        except OSError as error:
            # The connection stays in the backlog, so watching on would spin.
            log.warning("%s accepts no connections for a second: %s", self.address, error)
            self._watch(0)
            self._reactor.call_later(1, lambda: self._watch(READ))
            return
        self._accept(connection)

    def _bind_port(self, address: Address) -> str:
        host, port = address.host_port()
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, _, _, _, name = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._socket = self._reactor.own(socket.socket(family))
        # On Windows it would let this socket take a port on which another one listens.
        if sys.platform != "win32":
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind(name)
        self._socket.listen(_BACKLOG)
        return format_host_port(*self._socket.getsockname()[:2])

    def _bind_path(self, address: Address) -> str:
        if sys.platform == "win32" and address.scheme == "unix":
            self._socket = pipes = PipeListener(address.location, self._reactor.interrupt)
            return pipes.location
        self._socket = unix_socket(self._reactor, address)
        if address.location:
            path = os.path.abspath(address.location)
            remove_if_stale(path)
        else:
            path = free_path()
        with short_path(path) as short:
            self._socket.bind(short)
        self._files.append(path)
        # Nobody can connect before `listen`, so the umask opens no gap.
        os.chmod(path, 0o600)
        self._socket.listen(_BACKLOG)
        return path


def _remove(paths: list[str], owner: int) -> None:
    # A forked child leaves them to its parent.
    for path in paths if os.getpid() == owner else ():
        with contextlib.suppress(OSError):
            os.unlink(path)
