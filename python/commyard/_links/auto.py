"""auto://: the ends meet over TCP, and move to shm:// if that works for both."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import secrets
import socket
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from .._address import Address
from .._core.notes import Notes
from .._core.promise import Promise, Task, first_of
from .._drivers.reactor import Reactor
from .._errors import CommError, violation
from .._options import Options
from .dial import HAS_SHM, dial, open_link
from .door import Door

_PROBE_SECONDS = 5


@functools.cache
def auto_offer() -> dict[str, Any]:
    boot_id = Path("/proc/sys/kernel/random/boot_id")
    host = boot_id.read_text().strip() if boot_id.exists() else socket.gethostname()
    schemes = ["shm", "tcp"] if HAS_SHM else ["tcp"]
    return {"auto": 1, "host": host, "schemes": schemes, "ordered": False}


async def negotiate(
    reactor: Reactor, meeting: Notes, offer: Any, dialled: bool, options: Options
) -> Notes:
    """Gives the link that is to carry the messages."""
    if not (isinstance(offer, dict) and offer.get("auto") == 1):
        return meeting
    own, theirs = auto_offer()["schemes"], offer.get("schemes")
    if not isinstance(theirs, list):
        return meeting
    order = theirs if dialled or offer.get("ordered") is True else own
    common = [scheme for scheme in order if scheme in own and scheme in theirs]
    reason = f"Python has only {', '.join(own)}"
    if common[:1] == ["shm"]:
        probe = _Probe(reactor, meeting, offer.get("host") == auto_offer()["host"], options)
        outcome = await probe.run(dialled)
        if isinstance(outcome, Notes):
            return outcome
        reason = f"shm failed with {outcome!r}"
    if "tcp" in common:
        return meeting
    message = f"auto:// has no way to talk to {meeting.link.peer_location}: {reason}."
    raise CommError("ERR_TRANSPORT_REQUIRED", f"{message} Check the peer's require and exclude.")


class _Probe:
    def __init__(self, reactor: Reactor, meeting: Notes, same_host: bool, options: Options) -> None:
        self._reactor = reactor
        self._meeting = meeting
        self._same_host = same_host
        self._options = dataclasses.replace(options, ssl=None)
        self._spare: list[Notes] = []

    async def run(self, dialled: bool) -> Notes | str:
        """Gives the new link, or the reason why there is none."""
        try:
            return await (self._as_dialler() if dialled else self._as_listener())
        finally:
            for notes in self._spare:
                notes.link.close()

    async def _as_dialler(self) -> Notes | str:
        invitation = await self._meeting.read()
        if isinstance(invitation.get("error"), str):
            return str(invitation["error"])
        if not all(isinstance(invitation.get(key), str) for key in ("location", "knock", "answer")):
            raise violation("it sent no invitation")

        async def knock() -> Notes:
            if not self._same_host:
                raise ConnectionError("the peer is on another host")
            notes = await dial(self._reactor, Address("shm", invitation["location"]), self._options)
            self._spare.append(notes)
            notes.write({"knock": invitation["knock"], "link": notes.link.offer})
            hello = await notes.read()
            if hello.get("answer") != invitation["answer"]:
                raise ConnectionError("another program answers there")
            await notes.link.upgrade(hello.get("link"))
            return notes

        return await self._settle(knock())

    async def _as_listener(self) -> Notes | str:
        knock, answer = secrets.token_hex(16), secrets.token_hex(16)
        arrival: Promise[socket.socket] = Promise()

        def accept(connection: socket.socket) -> None:
            arrival.resolve(connection)
            door.close()

        try:
            if not self._same_host:
                raise ConnectionError("the peer is on another host")
            door = Door(self._reactor, Address("shm", ""), accept)
        except (CommError, OSError) as error:
            self._meeting.write({"error": str(error)})
            return str(error)

        async def let_in() -> Notes:
            notes = await open_link(self._reactor, await arrival, door.address, self._options)
            self._spare.append(notes)
            hello = await notes.read()
            if hello.get("knock") != knock:
                raise ConnectionError("another program knocked")
            notes.write({"answer": answer, "link": notes.link.offer})
            await notes.link.upgrade(hello.get("link"))
            return notes

        with contextlib.closing(door):
            location = door.address.location
            self._meeting.write({"location": location, "knock": knock, "answer": answer})
            return await self._settle(let_in())

    async def _settle(self, steps: Coroutine[Any, Any, Notes]) -> Notes | str:
        """Does this end's part, and swaps verdicts. The link wins only if both are good."""
        timeout = min(_PROBE_SECONDS, self._options.handshake_timeout / 3)
        work, verdict = Task(self._reactor, steps), Task(self._reactor, self._meeting.read())
        try:
            await first_of(self._reactor, timeout, work, verdict)
            reason = verdict.result().get("error") if verdict.done else None
            if reason is None and verdict.done:
                await first_of(self._reactor, timeout, work)
            if reason is None and not work.done:
                reason = f"no answer within {timeout} s"
            elif reason is None and work.error is not None:
                reason = str(work.error)
            self._meeting.write({"error": reason})
            theirs = (await verdict).get("error")
        finally:
            work.cancel()
            verdict.cancel()
        if reason is not None or theirs is not None:
            return str(reason or theirs)
        winner = work.result()
        self._spare.remove(winner)
        winner.link.local_location = self._meeting.link.local_location
        winner.link.peer_location = self._meeting.link.peer_location
        self._meeting.link.close()
        return winner
