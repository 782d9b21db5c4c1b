import asyncio

import pytest
from support import TCP, accepting, by_name, fails, vectors

import commyard

CALLS = vectors("calls.json")
CALL, FAILURE, CREDIT, NOTIFIED = 0, 2, 6, 10
RPC = {"rpc": 2}


class Refusal(Exception):
    code = "E_NO"


class Reason(Exception):
    pass


async def fail():
    raise Refusal("no") from Reason("because")


async def total(numbers):
    return sum([number async for number in numbers])


HANDLERS = {
    "echo": lambda value=None: value,
    "record": lambda value: None,
    "metadata": lambda: commyard.context().metadata,
    "fail": fail,
    "count": lambda to: iter(range(to)),
    "sum": total,
    "wait": lambda: asyncio.Event().wait(),
}


async def play(comm, side, messages):
    for sender, message in messages:
        if sender == side:
            await comm.write(message)
            continue
        while (got := await comm.read())[0] in (CREDIT, NOTIFIED):
            pass
        if got[0] == CALL:
            # Any task can be cancelled, so every call says that it may be.
            assert got[4].pop("cancellable") and got[4].pop("sent")
            got = got if got[4] else got[:4]
        if message[0] == FAILURE:
            got[2] = {key: got[2][key] for key in message[2]}
        assert got == message


@pytest.mark.parametrize("case", by_name(CALLS["conversations"]))
async def test_a_server_holds_the_conversation(case):
    async with (
        await commyard.serve(TCP, HANDLERS) as server,
        await commyard.connect(server.contact_address, features=RPC) as comm,
    ):
        await play(comm, "caller", case["messages"])


@pytest.mark.parametrize("name", CALLS["violations"]["server"])
async def test_a_server_ends_only_that_comm(name):
    async with (
        await commyard.serve(TCP, HANDLERS) as server,
        commyard.rpc(server.contact_address) as peer,
    ):
        await peer.call("echo")
        comm = await commyard.connect(server.contact_address, features=RPC)
        for message in CALLS["violations"]["server"][name]:
            await comm.write(message)
        with fails("ERR_COMM_CLOSED"):
            await comm.read()
        assert await peer.call("echo", {"value": 2}) == 2


async def outcome_of(peer, op, args, inputs=(), metadata=None, stream=False):
    args = args | {name: iter(inputs[name]) for name in inputs}
    try:
        if stream:
            return [item async for item in peer.stream(op, args)]
        return await peer.call(op, args, metadata=metadata)
    except commyard.CommError as error:
        return error.code


@pytest.mark.parametrize("case", by_name(c for c in CALLS["conversations"] if "call" in c))
async def test_a_caller_holds_the_conversation(case):
    async with accepting(features=RPC) as (address, accept), commyard.rpc(address) as peer:
        outcome = asyncio.create_task(outcome_of(peer, **case["call"]))
        await play(await accept(), "server", case["messages"])
        assert await outcome == (case.get("error") or case.get("items") or case["result"])


@pytest.mark.parametrize("name", CALLS["violations"]["caller"])
async def test_a_caller_ends_only_that_comm(name):
    async with accepting(features=RPC) as (address, accept), commyard.rpc(address) as peer:
        outcome = asyncio.create_task(outcome_of(peer, "echo", {}))
        comm = await accept()
        await comm.read()
        for message in CALLS["violations"]["caller"][name]:
            await comm.write(message)
        assert await outcome == "ERR_PROTOCOL"
        outcome = asyncio.create_task(peer.call("echo"))
        comm = await accept()
        await comm.write([1, (await comm.read())[1], "fresh"])
        assert await outcome == "fresh"
