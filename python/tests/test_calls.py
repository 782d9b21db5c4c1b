import asyncio
import threading

from support import accepting, fails, serving, until

import commyard


async def test_a_function_that_waits_for_a_thread_is_dropped_when_it_times_out():
    gate, started = threading.Event(), []

    def work(name):
        started.append(name)
        gate.wait()

    async def ping():
        pass

    async with serving({"work": work, "ping": ping}, threads=1) as (_, peer):
        first = asyncio.create_task(peer.call("work", {"name": "first"}))
        await until(lambda: started)
        with fails("ERR_CALL_TIMEOUT"):
            await peer.call("work", {"name": "late"}, timeout=0.02)
        await peer.call("ping")
        gate.set()
        await first
        await peer.call("work", {"name": "last"})
    assert started == ["first", "last"]


async def test_a_running_function_sees_that_its_call_was_cancelled():
    calls, gate = [], threading.Event()

    def work():
        calls.append(commyard.context())
        gate.wait()

    async with serving({"work": work}) as (_, peer):
        calling = asyncio.create_task(peer.call("work"))
        await until(lambda: calls)
        calling.cancel()
        await until(lambda: calls[0].cancelled)
        gate.set()


async def test_calls_beyond_the_queue_are_refused():
    gate = asyncio.Event()
    async with serving({"wait": gate.wait}, max_concurrent=1, max_queued=1) as (_, peer):
        calls = [asyncio.create_task(peer.call("wait")) for _ in range(3)]
        with fails("ERR_RESOURCE_EXHAUSTED"):
            await calls.pop()
        gate.set()
        assert await asyncio.gather(*calls) == [True, True]


async def test_close_lets_calls_finish_for_the_drain_time_and_cuts_off_the_rest():
    gates, started = [asyncio.Event(), asyncio.Event()], []

    async def wait(index):
        started.append(index)
        await gates[index].wait()

    async with serving({"wait": wait}) as (server, peer):
        calls = [asyncio.create_task(peer.call("wait", {"index": index})) for index in (0, 1)]
        await until(lambda: len(started) == 2)
        closing = asyncio.create_task(server.close(drain=0.2))
        await asyncio.sleep(0)
        gates[0].set()
        await calls[0]
        with fails("ERR_COMM_CLOSED", "cut off"):
            await calls[1]
        await closing


async def test_a_stream_that_is_not_read_stops_at_its_window_and_closes_when_left():
    made, closed = [], threading.Event()

    def items():
        try:
            while True:
                made.append(threading.get_ident())
                yield bytes(2**20)
        finally:
            closed.set()

    async with serving({"items": items}) as (_, peer):
        async for _ in peer.stream("items"):
            await asyncio.sleep(0.1)
            break
        await until(closed.is_set)
    assert len(made) <= 5 and len(set(made)) == 1


async def test_a_stream_gives_its_items_before_its_failure():
    async def items():
        yield 1
        raise ValueError("no more")

    async with serving({"items": items}, expose_stacks=True) as (_, peer):
        stream = peer.stream("items")
        assert await anext(stream) == 1
        with fails("ERR_REMOTE", "ValueError: no more") as caught:
            await anext(stream)
    assert "in items" in caught.value.__cause__.stack


async def test_an_argument_stream_that_raises_cancels_the_call():
    async def numbers():
        yield 1
        raise KeyError("source")

    async with serving({"total": lambda numbers: sum(numbers)}) as (_, peer):
        outcomes = asyncio.gather(
            peer.call("total", {"numbers": numbers()}), return_exceptions=True
        )
        assert isinstance((await outcomes)[0], KeyError)
        assert await peer.call("total", {"numbers": iter([1, 2])}) == 3


async def test_notifications_run_in_order_even_after_the_comm_has_ended():
    seen = []
    async with serving({"note": lambda number: seen.append(number)}) as (_, peer):
        for number in range(1100):
            await peer.notify("note", {"number": number})
        await peer.close()
        await until(lambda: len(seen) == 1100)
    assert seen == list(range(1100))


async def test_whatever_a_function_raises_fails_only_its_call():
    def panic():
        raise type("PanicException", (BaseException,), {})

    handlers = {"stop": lambda: next(iter([])), "exit": lambda: exit(3), "one": lambda: 1}
    async with serving({**handlers, "panic": panic}) as (_, peer):
        with fails("ERR_REMOTE", "PanicException"):
            await peer.call("panic")
        with fails("ERR_REMOTE", "StopIteration"):
            await peer.call("stop")
        with fails("ERR_REMOTE", "SystemExit"):
            await peer.call("exit")
        with fails("ERR_REMOTE", "unexpected keyword argument"):
            await peer.call("one", {"extra": 1})
        assert await peer.call("one") == 1


async def test_a_listener_that_offers_no_calls_is_named():
    async with accepting() as (address, _), commyard.rpc(address) as peer:
        with fails("ERR_PROTOCOL", "does not offer calls"):
            await peer.call("anything")


async def test_the_server_logs_a_handlers_traceback(caplog):
    def look_up():
        return {}["width"]

    async with serving({"look_up": look_up}) as (_, peer):
        with fails("ERR_REMOTE") as caught:
            await peer.call("look_up")
    assert "in look_up" in caplog.text and caught.value.__cause__.stack is None


async def test_op_reply_and_close_are_ordinary_names():
    args = {"op": 1, "reply": 2, "close": 3, "self": 4}
    async with serving({"echo": lambda **given: given}) as (_, peer):
        assert await peer.call("echo", args) == args


async def test_a_type_that_is_registered_later_reaches_an_open_comm():
    class Late:
        pass

    async with serving({"make": Late, "one": lambda: 1}) as (_, peer):
        await peer.call("one")
        commyard.register_type("test.Late", Late, lambda _: None, lambda _: Late())
        await peer.call("one")
        assert isinstance(await peer.call("make"), Late)


def test_serve_parent_needs_a_parent():
    with fails("ERR_BAD_ARGUMENT", "spawnServer"):
        commyard.serve_parent({})
