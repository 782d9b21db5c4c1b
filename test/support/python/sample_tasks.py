"""Functions that the tests submit by name. A worker imports them from beside its main script."""

import array
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import importlib
import os
import pathlib
import threading
import time
import uuid
import zoneinfo

import numpy as np

Point = collections.namedtuple("Point", "x y")
Box = dataclasses.make_dataclass("Box", ["corner", "size"], module=__name__)
Colour = enum.Enum("Colour", {"RED": "red"})
Tagged = type("Tagged", (np.ndarray,), {"__module__": __name__})
gates = collections.defaultdict(threading.Event)
attempts = collections.Counter()


def evaluate(expression, **names):
    """The value of a test's own expression. A large library is imported only if it is used."""
    heavy = {"pd": "pandas", "pa": "pyarrow", "torch": "torch", "cupy": "cupy"}
    used = {name: importlib.import_module(module) for name, module in heavy.items() if f"{name}." in expression}
    return eval(expression, {**globals(), **used, **names})


def describe(*args, **kwargs):
    return repr((args, kwargs))


def wait_at(gate):
    gates[gate].wait(60)
    return gate


def open_gate(gate):
    gates[gate].set()


def succeed_at(attempt, name):
    attempts[name] += 1
    if attempts[name] < attempt:
        raise RuntimeError("not yet")
    return attempts[name]


def parse(text):
    try:
        return int(text)
    except ValueError as error:
        raise LookupError(f"no number in {text}") from error


def memory_map():
    path = os.path.join(os.environ["DASK_TEMPORARY_DIRECTORY"], "numbers.npy")
    np.save(path, np.arange(6.0))
    return np.load(path, mmap_mode="r")[2:4]
