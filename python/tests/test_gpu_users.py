import os
import socket

import pytest

from commyard._links.shm import devices


@pytest.mark.parametrize(("shift", "uses_ipc"), [(0, True), (1, False)])
def test_cuda_ipc_is_offered_only_to_the_same_user(monkeypatch, shift, uses_ipc):
    user, records = os.geteuid(), []
    monkeypatch.setattr(os, "geteuid", lambda: user + shift)
    one, other = socket.socketpair()
    with one, other:
        exchange = devices.DeviceExchange(None, one, lambda kind, *_: records.append(kind))
        offer = exchange.offer([devices.DeviceArray(4096, (1,), "|u1", None)])
        next(offer.__await__(), None)
        offer.close()
    assert records == [devices.DEVICE] * uses_ipc
