"""Runs the `dask` command, and ends it when the test process that holds its stdin is gone."""

import os
import sys
import threading

from dask.__main__ import main


def exit_with_parent():
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=exit_with_parent, daemon=True).start()
    sys.exit(main())
