"""A child of spawnServer, for how its process behaves."""

import atexit
import os
import sqlite3
import sys
import time
from pathlib import Path

import commyard

print("loading")
record = Path(sys.argv[1])
database = sqlite3.connect(":memory:")
database.execute("create table notes (number)")


@atexit.register
def save():
    # Long enough for another SIGTERM to arrive.
    time.sleep(0.3)
    record.write_text(repr(database.execute("select count(*) from notes").fetchone()[0]))


def note(number, seconds=0.001):
    if seconds > 0.1:
        print("noting", os.getpid())
    time.sleep(seconds)
    database.execute("insert into notes values (?)", [number])
    return number


def crash():
    print("last words")
    os._exit(7)


commyard.serve_parent({"note": note, "crash": crash})
