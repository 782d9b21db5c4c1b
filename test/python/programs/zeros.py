"""Serves zeros on tcp, and prints its address."""

import numpy as np

import commyard.blocking

handlers = {"zeros": lambda size: np.zeros(size, "u1"), "word": lambda: "small answer"}
commyard.blocking.serve(
    "tcp://127.0.0.1:0", handlers, ready=lambda server: print(server.contact_address)
)
