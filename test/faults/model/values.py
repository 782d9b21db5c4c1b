"""What a Python caller or handler sends, and how it checks what it gets. See values.mjs."""

import collections
import json
import os
import sys
import threading

import numpy as np

PERIOD = 31
KEPT = 4
TOO_DEEP_FOR_NODE = 600

settings = json.loads(sys.argv[1])
_history = os.open(settings["history"], os.O_WRONLY | os.O_APPEND)
_kept = collections.deque()


def record(event, id=None, **details):
    line = {"event": event, **({} if id is None else {"id": id}), "pid": os.getpid(), **details}
    os.write(_history, f"{json.dumps(line)}\n".encode())


def options(**keywords):
    """Those of the keywords that the session sets."""
    given = {"arena_size": settings.get("arenaBytes"), **keywords}
    return {name: value for name, value in given.items() if value is not None}


def _stamp(label):
    return np.frombuffer(label.ljust(PERIOD, ".").encode(), "u1")


def fill(array, label):
    done = min(PERIOD, len(array))
    array[:done] = _stamp(label)[:done]
    while done < len(array):
        more = min(done, len(array) - done)
        array[done : done + more] = array[:more]
        done += more
    return array


class Scratch(threading.local):
    """One array for all values of a thread."""

    array = np.empty(0, "u1")
    used = 0

    def holding(self, label, size):
        if len(self.array) < size:
            self.array = np.empty(size, "u1")
        self.used = size
        return fill(self.array[:size], label)

    def overwrite(self):
        fill(self.array[: self.used], "overwritten")


def check(array, id, part, size):
    if _inspect("wrong", array, id, part, size):
        _kept.append((array, id, part, size))
        if len(_kept) > KEPT:
            _inspect("changed", *_kept.popleft())


def allocated(owner, id, part, size):
    array = owner.allocate(size, "u1")
    if array.any():
        record("dirty", id)
    return fill(array, f"{id} {part}")


def _inspect(event, array, id, part, size):
    head = array[:PERIOD]
    is_right = (
        len(array) == size
        and np.array_equal(head, _stamp(f"{id} {part}")[:size])
        and np.array_equal(array[PERIOD:], array[:-PERIOD])
    )
    if not is_right:
        record(event, id, part=part, length=len(array), head=bytes(head).decode("latin1"))
    return is_right


class PlannedError(Exception):
    code = "E_PLANNED"


def flawed(flaw):
    if flaw == "throws":
        raise PlannedError("As planned.")
    if flaw == "unsendable":
        return object()
    value = []
    for _ in range(TOO_DEEP_FOR_NODE):
        value = [value]
    return value
