"""echo.py listen|connect ADDRESS [OPTIONS]: sends every message back, and prints how comms end."""

import asyncio
import json
import ssl
import sys

import commyard

role, address, *rest = sys.argv[1:]
options = json.loads(rest[0]) if rest else {}
if tls := options.pop("tls", None):
    purpose = ssl.Purpose.CLIENT_AUTH if role == "listen" else ssl.Purpose.SERVER_AUTH
    context = options["ssl"] = ssl.create_default_context(purpose, cafile=tls["caFile"])
    context.load_cert_chain(tls["cert"], tls["key"])
    context.verify_mode = ssl.CERT_REQUIRED


async def echo(comm):
    try:
        async for message in comm:
            await comm.write(message)
        await comm.close()
        print(comm.transport, "closed")
    except commyard.CommError as error:
        print(error.code)


async def main():
    if role == "listen":
        listener = await commyard.listen(address, echo, **options)
        print(listener.contact_address)
        await asyncio.Event().wait()
    try:
        await echo(await commyard.connect(address, **options))
    except commyard.CommError as error:
        print(error.code)


asyncio.run(main())
