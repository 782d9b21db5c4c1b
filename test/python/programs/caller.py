"""caller.py ADDRESS: calls a Node server with the blocking client, and prints what it gets."""

import sys

import numpy as np

import commyard

with commyard.blocking.rpc(sys.argv[1]) as node:
    print(node.call("scale", {"x": np.ones(2, "f4"), "by": 3}, timeout=60))
    print(list(node.stream("words", {"text": "a b"})))
    print(node.call("total", {"numbers": iter(range(3000))}))
    try:
        node.call("fail")
    except commyard.CommError as error:
        print(error.code, error.__cause__, error.__cause__.code)
