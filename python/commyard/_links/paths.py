"""Socket files. The system takes a path of only about 100 bytes for one."""

from __future__ import annotations

import contextlib
import errno
import os
import socket
import stat
import sys
import tempfile
from collections.abc import Iterator

_MOST_PATH_BYTES = 103
_NAME = "socket"
_PREFIX = "commyard-"


def free_path() -> str:
    """A path in a new folder that only this user can enter. Any peer can dial it, if it can be."""
    room = _MOST_PATH_BYTES - len(f"/{_PREFIX}12345678/{_NAME}")
    for parent in (tempfile.gettempdir(), os.environ.get("XDG_RUNTIME_DIR"), "/tmp", "/dev/shm"):
        if parent and len(os.fsencode(parent)) <= room:
            with contextlib.suppress(OSError):
                return os.path.join(tempfile.mkdtemp(prefix=_PREFIX, dir=parent), _NAME)
    return os.path.join(tempfile.mkdtemp(prefix=_PREFIX), _NAME)


@contextlib.contextmanager
def short_path(path: str) -> Iterator[str]:
    """Reaches a long path through a descriptor of its folder."""
    if len(os.fsencode(path)) <= _MOST_PATH_BYTES or sys.platform != "linux":
        yield path
        return
    folder = os.open(os.path.dirname(path) or ".", os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{os.path.basename(path)}"
    finally:
        os.close(folder)


def remove_if_stale(path: str) -> None:
    """A socket file at which nobody listens was left by a process that died."""
    if os.path.lexists(path) and stat.S_ISSOCK(os.lstat(path).st_mode):
        with socket.socket(socket.AF_UNIX) as probe, short_path(path) as short:
            probe.setblocking(False)
            if probe.connect_ex(short) == errno.ECONNREFUSED:
                os.unlink(path)
