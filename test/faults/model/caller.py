"""The Python caller of the scenario `model`. It obeys the same commands as caller-main.mjs."""

import asyncio
import contextlib
import json
import logging
import os
import socket

from values import Scratch, allocated, check, flawed, options, record, settings

import commyard

scratch = Scratch()


def failure_of(error):
    code = getattr(error, "code", None)
    return {
        "code": f"{code} {error.__cause__.code}" if code == "ERR_REMOTE" else code,
        "message": repr(error),
        "mayHaveRun": getattr(error, "may_have_run", None),
    }


def op_of(plan):
    return plan["style"] + ("Items" if plan["kind"] == "stream" else "")


class Caller:
    def __init__(self):
        self.tasks = {}

    async def ready(self, _):
        pass

    async def open(self, where):
        limit = settings.get("maxUnsentBytes")
        self.peer = commyard.rpc(where["address"], **options(max_unsent_bytes=limit))

    async def make(self, plans):
        for plan in plans:
            if gap := plan.get("gap"):
                await asyncio.sleep(0 if isinstance(gap, str) else gap / 1000)
            self._make(plan)
        await asyncio.sleep(0)

    async def cancel(self, id):
        self.tasks[id].cancel()

    async def wait(self, ms):
        await asyncio.sleep(ms / 1000)

    async def close(self, how):
        self.tasks["close"] = asyncio.create_task(self._close(how["drainMs"] / 1000))
        await asyncio.sleep(0)

    async def _close(self, drain):
        record("closing")
        try:
            await self.peer.close(drain=drain)
            record("closed")
        except commyard.CommError as error:
            record("closed", error=failure_of(error))

    def _make(self, plan):
        id, delay = plan["id"], plan.get("cancelAfterMs")
        keywords = {"transfer": plan.get("transfers", False)}
        if "timeoutMs" in plan:
            keywords["timeout"] = plan["timeoutMs"] / 1000
        record("made", id)
        answer = getattr(self.peer, plan["kind"])(op_of(plan), self._arguments(plan), **keywords)
        scratch.overwrite()
        task = self.tasks[id] = asyncio.create_task(self._await(plan, answer))
        if isinstance(delay, int):
            asyncio.get_running_loop().call_later(delay / 1000, task.cancel)

    async def _await(self, plan, answer):
        id, outcome = plan["id"], {"taken": 0}
        try:
            if plan["kind"] == "notify":
                await answer
            elif plan["kind"] == "call":
                check(await answer, id, "result", plan["reply"])
            else:
                await self._read(plan, answer, outcome)
        except asyncio.CancelledError:
            outcome["error"] = {"code": "ERR_ABORTED", "isForeign": True}
        except Exception as error:
            outcome["error"] = failure_of(error)
        record("settled", id, **outcome)

    async def _read(self, plan, stream, outcome):
        async with contextlib.aclosing(stream):
            await asyncio.sleep(plan.get("readAfterMs", 0) / 1000)
            async for item in stream:
                index = outcome["taken"]
                check(item, plan["id"], f"item {index}", plan["items"][index])
                outcome["taken"] += 1
                if outcome["taken"] == plan.get("leavesAfter"):
                    break

    def _value(self, plan, part, size):
        if plan.get("transfers"):
            return allocated(self.peer, plan["id"], part, size)
        return scratch.holding(f"{plan['id']} {part}", size)

    def _arguments(self, plan):
        flaw = plan.get("flaw", {}).get("argument")
        data = flawed(flaw) if flaw else self._value(plan, "argument", plan["size"])
        inputs = {"inputs": self._inputs(plan)} if "inputs" in plan else {}
        return {"plan": plan, "data": data, **inputs}

    async def _inputs(self, plan):
        for index, size in enumerate(plan["inputs"]):
            asyncio.get_running_loop().call_soon(scratch.overwrite)
            yield self._value(plan, f"input {index}", size)
        if flaw := plan.get("flaw", {}).get("input"):
            yield flawed(flaw)


async def obey(caller):
    """Node's channel to a child carries one JSON value on each line."""
    channel = socket.socket(fileno=int(os.environ["NODE_CHANNEL_FD"]))
    reader, writer = await asyncio.open_connection(sock=channel, limit=2**24)
    async for line in reader:
        command = json.loads(line)
        await getattr(caller, command["name"])(command.get("argument"))
        writer.write(f"{json.dumps({'id': command['id']})}\n".encode())


logging.getLogger("commyard").setLevel(logging.CRITICAL)
asyncio.run(obey(Caller()))
