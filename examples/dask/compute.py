"""Squares one array from Node on the cluster. Run it beside tensor.mjs: python compute.py scheduler.json"""

import sys

import numpy as np
from distributed import Client, Queue

with Client(scheduler_file=sys.argv[1]) as client:
    squared = client.submit(np.square, Queue("inputs").get())
    Queue("results").put(squared)
