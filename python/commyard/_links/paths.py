"""Socket files. The system takes a path of only about 100 bytes for one."""

from __future__ import annotations

import contextlib
import errno
import functools
import hashlib
import os
import re
import socket
import stat
import sys
import tempfile
import time
from collections.abc import Iterator

_MOST_PATH_BYTES = 103
# Node's tcp/src/fresh-path.ts makes the same names, and gives the reasons for each part.
_NAME = re.compile(r"commyard-(\w{8})-([1-9]\d{0,8})-\w{10}\.sock", re.ASCII)
_LEAST_AGE_SECONDS = 60


def free_path() -> str:
    """Any peer can dial it, if there is a folder in which a socket fits."""
    name = f"commyard-{_host_mark()}-{os.getpid()}-{os.urandom(5).hex()}.sock"
    usual = tempfile.gettempdir()
    folders = filter(None, (usual, os.environ.get("XDG_RUNTIME_DIR"), "/tmp", "/dev/shm"))
    short = (each for each in folders if len(os.fsencode(f"{each}/{name}")) <= _MOST_PATH_BYTES)
    folder = next((each for each in short if os.access(each, os.W_OK | os.X_OK)), usual)
    _remove_leftovers(folder)
    return os.path.join(folder, name)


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


@functools.cache
def _remove_leftovers(folder: str) -> None:
    """Removes the sockets of this user's killed processes, once for each folder."""
    names: list[str] = []
    with contextlib.suppress(OSError):
        names = os.listdir(folder)
    for match in filter(None, map(_NAME.fullmatch, names)):
        if match[1] == _host_mark() and not _is_another_process(int(match[2])):
            with contextlib.suppress(OSError):
                file = os.lstat(path := os.path.join(folder, match[0]))
                if file.st_uid == os.geteuid() and time.time() - file.st_mtime > _LEAST_AGE_SECONDS:
                    remove_if_stale(path)


@functools.cache
def _host_mark() -> str:
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            kernel = file.read()
    except OSError:
        kernel = os.fsencode(socket.gethostname())
    return hashlib.sha256(kernel).hexdigest()[:8]


def _is_another_process(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return error.errno != errno.ESRCH
    return pid != os.getpid()
