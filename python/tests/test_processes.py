"""A blocking server in a process of its own: long functions, forks, signals and death."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import everywhere, fails

import commyard

PROGRAM = """
import atexit, multiprocessing, os, signal, sqlite3, sys, time
import commyard

fork = multiprocessing.get_context("fork")
database, results, go, started = sqlite3.connect(":memory:"), fork.SimpleQueue(), fork.Event(), []
atexit.register(print, "exited")

def until_cancelled(name):
    started.append(name)
    print("running", flush=True)
    while not commyard.context().cancelled:
        pass

def job(x):
    go.wait()
    results.put(int(x.sum()))
    x[:] = 99

def in_forks(x):
    kept.append(x if not kept else None)
    jobs.append(fork.Process(target=job, args=[x]))
    jobs[-1].start()

def collect():
    go.set()
    sums = sorted(results.get() for _ in jobs)
    for each in jobs:
        each.join()
    return [sums, int(kept[0].max())]

def linger():
    child = fork.Process(target=time.sleep, args=[60])
    child.start()
    return child.pid

def terminated():
    child = fork.Process(target=lambda: (go.set(), time.sleep(60)))
    child.start()
    go.wait()
    child.terminate()
    child.join()
    return child.exitcode

def signalled():
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.1)
    return "finished"

kept, jobs = [], []
handlers = {name: value for name, value in globals().items() if callable(value)}
commyard.blocking.serve(
    sys.argv[1],
    handlers | {
        "started": lambda: started,
        "query": lambda: database.execute("select 7").fetchone()[0],
        "sleep": lambda seconds: time.sleep(seconds),
        "die": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "exit_on_sigterm": lambda: signal.signal(signal.SIGTERM, lambda *_: sys.exit(3)) and None,
    },
    ready=lambda server: print(server.contact_address, flush=True),
    heartbeat_interval=0.05,
)
"""


@contextlib.contextmanager
def server(address="shm://"):
    with subprocess.Popen(
        [sys.executable, "-W", "ignore", "-c", PROGRAM, address],
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[1],
    ) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def test_what_the_script_made_on_its_thread_is_usable():
    with server() as (_, address), commyard.blocking.rpc(address) as peer:
        assert peer.call("query") == 7


@everywhere
async def test_a_long_function_has_heartbeats_and_sees_its_cancellation(address):
    with server(address) as (process, contact):
        async with commyard.rpc(contact, heartbeat_timeout=1) as peer:
            running = asyncio.create_task(peer.call("until_cancelled", {"name": "first"}))
            await asyncio.to_thread(process.stdout.readline)
            with fails("ERR_CALL_TIMEOUT"):
                await peer.call("until_cancelled", {"name": "late"}, timeout=1.3)
            running.cancel()
            assert await peer.call("started") == ["first"]


async def test_calls_behind_one_that_kills_the_server_have_not_run():
    with server() as (_, address):
        async with commyard.rpc(address) as peer:
            calls = [peer.call(op) for op in ["query", "query", "die", "query", "query"]]
            outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert outcomes[:2] == [7, 7]
    assert [error.may_have_run for error in outcomes[2:]] == [True, False, False]


def test_a_forked_child_has_the_array_as_it_was_and_keeps_its_edits():
    with server() as (_, address), commyard.blocking.rpc(address) as peer:
        for number in range(1, 5):
            peer.call("in_forks", {"x": np.full(100_000, number, "u1")})
        assert peer.call("collect") == [[100_000, 200_000, 300_000, 400_000], 1]


@everywhere
def test_a_forked_child_does_not_hide_its_parents_death(address):
    with server(address) as (process, contact), commyard.blocking.rpc(contact) as peer:
        child = peer.call("linger")
        try:
            with fails("ERR_COMM_CLOSED"):
                peer.call("die", timeout=30)
            process.wait()
            with server(contact) as (_, again):
                assert again == contact and peer.call("query") == 7
        finally:
            os.kill(child, signal.SIGKILL)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_peer_dials_anew_after_a_fork_and_a_comm_refuses():
    def in_child():
        assert peer.call("query", timeout=30) == 7
        with fails("ERR_COMM_CLOSED", "forked"):
            comm.write(1)

    with server() as (_, address), commyard.blocking.rpc(address) as peer:
        comm = commyard.blocking.connect(address, features={"rpc": 2})
        peer.call("query")
        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        child.join()
        comm.close()
        assert (child.exitcode, peer.call("query")) == (0, 7)


def test_sigterm_lets_calls_finish_and_atexit_run_but_still_ends_a_forked_worker():
    with server() as (process, address), commyard.blocking.rpc(address) as peer:
        assert peer.call("terminated") == -signal.SIGTERM
        assert peer.call("signalled") == "finished"
        assert (process.stdout.read(), process.wait()) == ("exited\n", 0)


def test_the_programs_own_signal_handler_can_exit_during_a_call():
    with server() as (process, address), commyard.blocking.rpc(address) as peer:
        peer.call("exit_on_sigterm")
        with fails("ERR_REMOTE", "SystemExit"):
            peer.call("signalled")
        assert process.wait() == 3
