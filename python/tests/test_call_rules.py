"""What every call can rely on, with no option set."""

import asyncio
import threading
import time

import numpy as np
import pytest
from support import MIB, TCP, accepting, everywhere, fails, serving, until

import commyard

SIZES = [16, 16_388, 600_000, 6 * MIB]
RPC = {"rpc": 2}


async def errors_of(calls):
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    return [(error.code, error.may_have_run) for error in outcomes]


@everywhere
@pytest.mark.parametrize("size", SIZES)
async def test_arguments_results_and_items_are_taken_at_once(address, size):
    sent, scratch = np.empty(size, "u1"), np.empty(size, "u1")

    def echo(x):
        scratch[:] = x
        return scratch

    def count():
        for number in range(8):
            scratch[:] = number
            yield scratch

    async with serving({"echo": echo, "count": count}, address) as (_, peer):
        # First while it dials, and then on the open comm.
        for _ in range(2):
            calls = []
            for number in range(8):
                sent[:] = number
                calls.append(peer.call("echo", {"x": sent}))
            answers = await asyncio.gather(*calls)
            assert [(x.min(), x.max()) for x in answers] == [(n, n) for n in range(8)]
        items = [x async for x in peer.stream("count")]
        assert [(x.min(), x.max()) for x in items] == [(n, n) for n in range(8)]


@everywhere
async def test_a_large_item_does_not_pass_the_small_ones_before_it(address):
    sizes = [3 * MIB, *[100] * 6, 70_000, 100] * 8

    async def items():
        for size in sizes:
            yield np.zeros(size, "u1")

    async with serving({"items": items}, address) as (_, peer):
        # One stream keeps the link busy while the other's small items wait.
        streams = [peer.stream("items") for _ in range(4)]
        for stream in streams:
            assert [len(item) async for item in stream] == sizes


async def test_a_generator_starts_before_the_calls_that_follow_it():
    def count(number):
        started.append(number)
        yield from range(100)

    started = []
    async with serving({"count": count, "note": lambda number: started.append(number)}) as (
        _,
        peer,
    ):
        streams = [peer.stream("count", {"number": number}) for number in range(5)]
        await peer.call("note", {"number": 5})
        assert started == list(range(6))
        for stream in streams:
            assert [item async for item in stream] == list(range(100))


async def test_a_call_that_waits_on_shm_is_copied_only_once():
    async with serving({"size": lambda x: len(x)}, "shm://") as (_, peer):
        await peer.call("size", {"x": ""})
        x = np.ones(6 * MIB, "u1")
        await asyncio.gather(*[peer.call("size", {"x": x}) for _ in range(16)])
        assert peer._client()[1].session.link.copied_bytes == 16 * len(x)


@everywhere
async def test_calls_and_notifications_start_in_order(address):
    started = []

    async def on_loop(number, x):
        started.append(number)

    handlers = {"plain": lambda number, x: started.append(number), "async": on_loop}
    async with serving(handlers, address) as (_, peer):
        sizes = [3 * MIB, 0, 100_000, 0, 0] * 6
        for op, ways in [("async", [peer.call]), ("plain", [peer.call, peer.notify, peer.notify])]:
            started.clear()
            await asyncio.gather(
                *[
                    ways[number % len(ways)](op, {"number": number, "x": np.ones(size, "u1")})
                    for number, size in enumerate(sizes)
                ]
            )
            await peer.call(op, {"number": 30, "x": None})
            assert started == list(range(31))


async def test_a_small_answer_passes_a_large_one():
    order = []

    async def zeros(size):
        return np.zeros(size, "u1")

    async def ask(peer, size):
        order.append(len(await peer.call("zeros", {"size": size})))

    async with serving({"zeros": zeros}) as (_, peer):
        await asyncio.gather(ask(peer, 64 * MIB), ask(peer, 1))
    assert order == [1, 64 * MIB]


async def test_a_large_call_that_is_cancelled_on_its_way_is_withdrawn():
    sizes = []
    async with serving({"note": lambda x: sizes.append(len(x))}) as (_, peer):
        await peer.call("note", {"x": ""})
        large = asyncio.create_task(peer.call("note", {"x": np.ones(64 * MIB, "u1")}))
        large.cancel()
        await asyncio.wait([large])
        await peer.call("note", {"x": np.ones(3 * MIB, "u1")})
    assert sizes == [0, 3 * MIB]


async def test_a_call_that_expired_on_its_way_does_not_start():
    started = []
    async with (
        await commyard.serve(TCP, {"note": lambda name: started.append(name)}) as server,
        await commyard.connect(server.contact_address, features=RPC) as comm,
    ):
        # This caller's clock is an hour slow.
        now = (time.time() - 3600) * 1000
        await comm.write([0, 1, "note", {"name": "old"}, {"timeout": 1000, "sent": now - 5000}])
        await comm.write([0, 2, "note", {"name": "new"}, {"timeout": 60_000, "sent": now}])
        assert await comm.read() == [11]
        await comm.write([11, now])
        assert [await comm.read(), await comm.read()] == [[3, 1, "timeout", False], [1, 2, None]]
    assert started == ["new"]


async def test_a_late_answer_about_the_clock_is_not_taken_for_skew():
    started = []
    async with (
        await commyard.serve(TCP, {"note": lambda name: started.append(name)}) as server,
        await commyard.connect(server.contact_address, features=RPC) as comm,
    ):

        async def call_late(id, name, late_ms):
            sent = time.time() * 1000 - late_ms
            await comm.write([0, id, "note", {"name": name}, {"timeout": 300, "sent": sent}])

        await call_late(1, "first", 5000)
        assert await comm.read() == [11]
        answer = [11, time.time() * 1000]
        # As if the server were paused before it read the answer, and before the next call.
        await asyncio.sleep(0.2)
        await comm.write(answer)
        assert await comm.read() == [3, 1, "timeout", False]
        await call_late(2, "second", 320)
        assert await comm.read() == [11]
    assert started == []


async def test_a_call_where_nothing_listens_says_why_and_has_not_run(tmp_path):
    async with commyard.rpc(f"unix://{tmp_path}/none") as peer:
        with fails("ERR_CALL_TIMEOUT") as caught:
            await peer.call("anything", timeout=0.05)
    assert caught.value.may_have_run is False
    assert isinstance(caught.value.__cause__, FileNotFoundError)


async def test_one_bad_value_fails_one_call():
    class Broken:
        pass

    def scale(gain: float):
        return gain

    commyard.register_type("test.Broken", Broken, lambda _: 0, lambda zero: 1 / zero)
    handlers = {"scale": scale, "broken": Broken, "object": object, "list": lambda x: list(x)}
    async with serving(handlers) as (_, peer):
        calls = [
            peer.call("scale", {"gain": Broken()}),
            peer.call("scale", {"gain": "high"}),
            peer.call("scale", {"gain": object()}),
            peer.call("missing"),
            peer.call("broken"),
            peer.call("object"),
            peer.call("list", {"x": iter([1, Broken(), 2])}),
        ]
        good = peer.call("scale", {"gain": 2})
        assert await errors_of(calls) == [
            ("ERR_REMOTE", False),
            ("ERR_REMOTE", False),
            ("ERR_UNSENDABLE", False),
            ("ERR_REMOTE", False),
            ("ERR_UNDECODABLE", True),
            ("ERR_REMOTE", True),
            ("ERR_REMOTE", True),
        ]
        assert repr(await good) == "2.0"


async def test_a_caller_keeps_to_the_window_and_then_to_max_unsent_bytes():
    x = np.ones(8 * MIB, "u1")
    async with (
        accepting(features=RPC, receive_queue=2**30) as (address, accept),
        commyard.rpc(address, max_unsent_bytes=100 * MIB) as peer,
    ):
        calls = [asyncio.create_task(peer.call("take", {"x": x})) for _ in range(12)]
        with fails("ERR_RESOURCE_EXHAUSTED", "max_unsent_bytes") as caught:
            await peer.call("take", {"x": x})
        assert caught.value.may_have_run is False
        comm = await accept()
        assert [(await comm.read())[1] for _ in range(8)] == list(range(1, 9))
        await comm.write([11])
        assert (await comm.read())[0] == 11
        await comm.write([9, 1])
        assert (await comm.read())[1] == 9
        comm.abort()
        lost = "ERR_COMM_CLOSED"
        assert await errors_of(calls) == [(lost, True)] * 9 + [(lost, False)] * 3


async def test_one_call_is_taken_whatever_its_size_and_so_are_small_ones():
    async with (
        await commyard.serve(TCP, {"size": lambda x: len(x)}) as server,
        commyard.rpc(server.contact_address, max_unsent_bytes=MIB) as peer,
    ):
        sizes = [80 * MIB, *[4000] * 1000]
        calls = [peer.call("size", {"x": np.ones(size, "u1")}) for size in sizes]
        assert await asyncio.gather(*calls) == sizes


@everywhere
async def test_calls_that_wait_for_their_handler_neither_stall_nor_fill_the_server(address):
    gate, x = asyncio.Event(), np.ones(8 * MIB, "u1")

    @commyard.handler(max_concurrent=1)
    async def slow(x):
        await gate.wait()

    async with serving({"slow": slow, "one": lambda: 1}, address) as (_, peer):
        calls = [peer.call("slow", {"x": x}) for _ in range(2)]
        assert await peer.call("one") == 1
        calls += [peer.call("slow", {"x": x}) for _ in range(18)]
        await asyncio.sleep(0.2)
        assert peer._client()[1].unsent_bytes > 6 * len(x)
        gate.set()
        await asyncio.gather(*calls)


async def test_running_calls_are_bounded_in_bytes():
    running, most = [], []

    async def hold(x):
        running.append(x)
        await asyncio.sleep(0.02)
        most.append(len(running))
        running.pop()

    async with serving({"hold": hold}, max_running_bytes=2 * MIB) as (_, peer):
        await asyncio.gather(*[peer.call("hold", {"x": bytes(MIB)}) for _ in range(8)])
    assert max(most) <= 3


async def test_close_runs_the_notifications_within_the_drain_or_raises():
    gate, seen = threading.Event(), []
    handlers = {"note": lambda: seen.append(time.sleep(0.001)), "wait": gate.wait}
    async with serving(handlers) as (server, peer):
        for _ in range(50):
            await peer.notify("note")
        await peer.close(drain=30)
        assert len(seen) == 50
        peer = commyard.rpc(server.contact_address)
        await peer.notify("wait")
        await peer.notify("note")
        with fails("ERR_CLOSE_TIMEOUT", "had not run"):
            await peer.close(drain=0.05)
        with fails("ERR_CLOSE_TIMEOUT", "are lost"):
            await server.close()
        gate.set()


async def test_close_raises_if_the_server_died_with_notifications():
    async with accepting(features=RPC) as (address, accept):
        peer = commyard.rpc(address)
        await peer.notify("note")
        (await accept()).abort()
        with fails("ERR_COMM_CLOSED", "notifications may not have run"):
            await peer.close()


async def test_a_stream_that_is_dropped_ends_and_one_that_is_not_read_gives_up_its_slot():
    ended = []

    def endless():
        try:
            while True:
                yield bytes(MIB)
        finally:
            ended.append(True)

    async with serving({"endless": endless, "one": lambda: 1}, max_concurrent=1) as (_, peer):
        await anext(peer.stream("endless"))
        await until(lambda: ended)
        unread = peer.stream("endless")
        assert await peer.call("one") == 1
        assert len(await anext(unread)) == MIB


async def test_a_peer_of_another_version_is_told_so():
    async with accepting(features={"rpc": 1}) as (address, _), commyard.rpc(address) as peer:
        with fails("ERR_PROTOCOL", "version 1 .* version 2"):
            await peer.call("anything")
    async with (
        await commyard.serve(TCP, {}) as server,
        await commyard.connect(server.contact_address, features={"rpc": 1}) as comm,
    ):
        await comm.write([0, 1, "anything", {}])
        (answer,) = [message async for message in comm]
        assert answer[:2] == [2, 1] and answer[2]["code"] == "ERR_PROTOCOL"


async def test_a_part_of_a_result_is_transferred_and_the_rest_is_not():
    arrays = []

    def render():
        call = commyard.context()
        arrays.extend(call.allocate(MIB) for _ in range(2))
        return {"frame": call.reply(arrays[0], transfer=True), "kept": arrays[1]}

    async with serving({"render": render}, "shm://") as (_, peer):
        for array in (await peer.call("render")).values():
            array[:] = 1
    assert [(x.flags.writeable, x.any()) for x in arrays] == [(False, True), (True, False)]
