"""Runs snippets from stdin, one JSON string a line, in one scope and one event loop.

A snippet may use `await`. The value of its last expression goes back as JSON on descriptor 3.
"""

import ast
import asyncio
import inspect
import json
import os
import sys
import traceback

scope = {}


async def evaluate(tree, mode):
    result = eval(compile(tree, "<test>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), scope)
    return await result if inspect.iscoroutine(result) else result


async def run(source):
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    await evaluate(tree, "exec")
    return await evaluate(ast.Expression(last.value), "eval") if last else None


async def main():
    replies = os.fdopen(3, "w")
    while line := await asyncio.to_thread(sys.stdin.readline):
        try:
            reply = json.dumps({"value": await run(json.loads(line))}, default=repr)
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        print(reply, file=replies, flush=True)
    os._exit(0)


asyncio.run(main())
