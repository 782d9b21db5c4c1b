import asyncio
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import numpy as np
import pytest
from support import TCP, everywhere, fails, serving_in_thread, until, wait_until

import commyard


@pytest.fixture
def run():
    """Runs a test's coroutine, which gets a function that starts a named server."""

    async def main(test):
        async with AsyncExitStack() as stack:

            async def replica(name, address=TCP, handlers=None, **options):
                handlers = {"name": lambda: name, **(handlers or {})}
                server = await commyard.serve(address, handlers, **options)
                return await stack.enter_async_context(server)

            await asyncio.wait_for(test(replica), 30)

    return lambda test: asyncio.run(main(test))


def peer_of(*servers, **options):
    return commyard.rpc([server.contact_address for server in servers], **options)


async def names(peer):
    return "".join(sorted({*await asyncio.gather(*(peer.call("name") for _ in range(8)))}))


async def reaches(peer, wanted):
    while await names(peer) != wanted:
        await asyncio.sleep(0.005)


def states(peer):
    return [server["state"] for server in peer.stats["servers"]]


@everywhere
def test_calls_move_from_a_server_that_closes_and_return_to_it(run, address, tmp_path):
    async def test(replica):
        first = await replica("a", address if address == TCP else f"{address}{tmp_path}/a")
        second = await replica("b", address)
        async with peer_of(first, second) as peer:
            await reaches(peer, "ab")
            crossing = [asyncio.ensure_future(peer.call("name")) for _ in range(50)]
            await first.close()
            results = await asyncio.gather(*crossing, return_exceptions=True)
            assert all(type(each) is str or each.may_have_run for each in results)
            assert sum(type(each) is str for each in results) >= 49
            assert await names(peer) == "b"
            await replica("c", first.contact_address)
            await reaches(peer, "bc")

    run(test)


def test_a_slow_server_strands_nothing_and_threads_share_a_blocking_peer():
    entered, left = [], []

    def block():
        entered.append(True)
        wait_until(lambda: left)

    def handlers(name):
        return {"name": lambda: name, "block": block}

    with (
        serving_in_thread(handlers("a")) as (first, _),
        serving_in_thread(handlers("b")) as (second, _),
        commyard.blocking.rpc([first, second]) as peer,
        ThreadPoolExecutor(4) as threads,
    ):
        wait_until(lambda: {peer.call("name"), peer.call("name")} == {"a", "b"})
        slow = threads.submit(peer.call, "block")
        wait_until(lambda: entered)
        assert len({*threads.map(peer.call, ["name"] * 50)}) == 1
        assert (peer.stats["running"], peer.stats["queued"]) == (1, 0)
        left.append(True)
        slow.result()


def test_calls_that_wait_run_side_by_side_and_the_queue_is_bounded(run):
    async def test(replica):
        gate = asyncio.Event()
        free = await replica("a", handlers={"wait": gate.wait})
        limited = commyard.handler(max_concurrent=2)(gate.wait)
        narrow = await replica("b", handlers={"wait": limited})
        async with peer_of(free) as peer, peer_of(narrow, max_queued=1) as bounded:
            calls = [asyncio.ensure_future(peer.call("wait")) for _ in range(100)]
            await until(lambda: free.stats["running"] == 100)
            for count in (1, 2, 2):
                calls.append(asyncio.ensure_future(bounded.call("wait")))
                await until(lambda count=count: narrow.stats["running"] == count)
            with fails("ERR_RESOURCE_EXHAUSTED") as caught:
                await bounded.call("wait")
            assert caught.value.may_have_run is False
            assert (bounded.stats["queued"], bounded.stats["refused"]) == (1, 1)
            gate.set()
            await asyncio.gather(*calls)

    run(test)


def test_a_refused_call_moves_with_its_first_values(run):
    async def test(replica):
        gate, options = asyncio.Event(), {"max_concurrent": 1, "max_queued": 0}
        handlers = {"wait": gate.wait, "sum": lambda x: int(x.sum())}
        servers = [await replica(name, "shm://", handlers, **options) for name in "ab"]
        async with peer_of(*servers) as peer, commyard.rpc(servers[0].contact_address) as other:
            await reaches(peer, "ab")
            held = asyncio.ensure_future(other.call("wait"))
            await until(lambda: servers[0].stats["running"] == 1)
            x, calls = np.zeros(100_000, "u1"), []
            for _ in range(4):
                x += 1
                calls.append(peer.call("sum", {"x": x}))
            assert await asyncio.gather(*calls) == [100_000, 200_000, 300_000, 400_000]
            assert servers[0].stats["refused"] > 0
            gate.set()
            await held

    run(test)


def test_a_death_on_shm_fails_the_call_that_ran_and_moves_one_that_was_unread(tmp_path):
    program = (
        "import commyard, os, sys;"
        "handlers = {'pid': os.getpid, 'die': lambda: os._exit(1)};"
        "commyard.blocking.serve(sys.argv[1], handlers)"
    )
    addresses = [f"shm://{tmp_path}/{name}" for name in "ab"]
    servers = [subprocess.Popen([sys.executable, "-c", program, each]) for each in addresses]

    async def test():
        async with commyard.rpc(addresses) as peer:
            await peer.call("pid")
            await until(lambda: states(peer) == ["ready", "ready"])
            servers[0].kill()
            servers[0].wait()
            calls = [peer.call("pid"), peer.call("pid")]
            assert await asyncio.gather(*calls) == [servers[1].pid] * 2
            with fails("ERR_COMM_CLOSED") as caught:
                await peer.call("die")
            assert caught.value.may_have_run

    try:
        asyncio.run(test())
    finally:
        for server in servers:
            server.kill()
            server.wait()


def test_allocate_and_transfer_copy_nothing(run):
    async def test(replica):
        handlers = {"sum": lambda x: int(x.sum())}
        async with peer_of(*[await replica(name, "shm://", handlers) for name in "ab"]) as peer:
            await reaches(peer, "ab")
            for _ in range(5):
                x = peer.allocate(100_000)
                x[:] = 1
                assert await peer.call("sum", {"x": x}, transfer=True) == 100_000
                # Only an array that was handed over becomes read-only.
                assert not x.flags.writeable

    run(test)


@pytest.mark.parametrize("is_list", [True, False])
def test_a_call_that_may_have_run_is_repeated_only_with_retries(run, is_list):
    async def test(replica):
        server = await replica("a", handlers={"job": asyncio.Event().wait})
        address = server.contact_address
        async with commyard.rpc([address] if is_list else address) as peer:
            once, twice = (asyncio.ensure_future(peer.call("job", retries=n)) for n in (0, 1))
            await until(lambda: server.stats["running"] == 2)
            await server.close()
            await replica("b", address, {"job": lambda: "done"})
            with fails("ERR_COMM_CLOSED") as caught:
                await once
            assert caught.value.may_have_run
            assert await twice == "done"

    run(test)


def test_a_host_name_stands_for_all_its_addresses(run, monkeypatch):
    hosts, resolve = ["127.0.0.1", "127.0.0.2"], socket.getaddrinfo

    def fake(host, *rest):
        is_looked_up = host == "localhost" and socket.AI_NUMERICHOST not in rest[4:]
        return [
            found for each in (hosts if is_looked_up else [host]) for found in resolve(each, *rest)
        ]

    async def test(replica):
        first = await replica("1")
        port = first.contact_address.rpartition(":")[2]
        for name in "23":
            await replica(name, f"tcp://127.0.0.{name}:{port}")
        monkeypatch.setattr(socket, "getaddrinfo", fake)
        async with commyard.rpc([f"tcp://localhost:{port}"]) as peer:
            await reaches(peer, "12")
            hosts[0] = "127.0.0.3"
            await first.close()
            await reaches(peer, "23")
            assert states(peer) == ["ready", "ready"]

    run(test)


def test_calls_fail_unsent_once_no_server_can_be_reached(run):
    async def test(replica):
        servers = [await replica(name) for name in "ab"]
        for server in servers:
            await server.close()
        async with peer_of(*servers, connect_timeout=0.1) as peer:
            for _ in range(2):
                with fails("ERR_CONNECT_TIMEOUT") as caught:
                    await peer.call("name")
                assert caught.value.may_have_run is False
            assert states(peer) == ["down", "down"]

    run(test)


def test_an_empty_list_and_the_options_of_a_list_without_one_are_refused():
    with fails("ERR_BAD_ADDRESS"):
        commyard.rpc([])
    with fails("ERR_BAD_ARGUMENT", "needs a list"):
        commyard.blocking.rpc("tcp://127.0.0.1:1", max_queued=1)


def test_a_peer_whose_calls_may_not_wait_still_connects_at_its_first(run):
    async def test(replica):
        async with peer_of(await replica("a"), max_queued=0) as peer:
            assert [await peer.call("name"), await peer.call("name")] == ["a", "a"]

    run(test)
