"""A peer of several servers. Calls wait in one queue, and go to the server with most room."""

from __future__ import annotations

import itertools
from collections import Counter, OrderedDict
from collections.abc import Hashable
from time import monotonic
from typing import Any

from ..._errors import CommError, quote
from ..._options import CallSettings
from ..clock import Clock
from ..session import Session
from .caller import Caller
from .client import Client, Dial, Feed
from .member import Member
from .outgoing import OutgoingCall
from .replicas import LookUp, Replicas

# How long a call lets other servers pass it, for the one that can read its memory in place.
_PATIENCE_SECONDS = 0.05
# A server with a batch gets no more while the others have finished their calls this many times.
_LAG_ROUNDS = 4


class Balancer(Client):
    def __init__(
        self, clock: Clock, settings: CallSettings, dial: Dial, feed: Feed, look_up: LookUp
    ) -> None:
        super().__init__(clock, settings, dial, feed)
        # Counts the calls that all servers have finished.
        self.finished = 0
        self._replicas = Replicas(self, settings.addresses, dial, look_up)
        self._turns = itertools.count()
        self._cursor = 0
        # Calls that the same servers can take share a lane, so that one holds up only its like.
        self._lanes: dict[Hashable, OrderedDict[OutgoingCall, None]] = {}
        # How many waiting calls have their memory shared with each server.
        self._awaited: Counter[Caller | None] = Counter()

    @property
    def is_wanted(self) -> bool:
        return bool(self._unsent)

    @property
    def session(self) -> Session | None:
        """That of the server which is likely to have room first."""
        members = [each for each in self._in_turn() if each.is_responsive]
        best = min(members, key=lambda m: len(m.room.places) + self._awaited[m], default=None)
        return None if best is None else best.session

    @property
    def obstacle(self) -> BaseException | None:
        return self._replicas.obstacle

    def servers(self) -> list[dict[str, Any]]:
        return self._replicas.servers()

    def add(self, member: Member) -> None:
        self._callers.append(member)

    def fail(self, error: BaseException) -> None:
        """No server can be reached."""
        self._fail_all_unsent(error)

    def lost(self, caller: Caller, error: CommError) -> None:
        # The calls that wait are not this server's.
        caller.is_retired = True
        super().lost(caller, error)

    def take_back(self, call: OutgoingCall, may_have_run: bool, was_refused: bool) -> bool:
        if was_refused:
            assert isinstance(call.caller, Member)
            call.caller.pause()
            call.refusals += 1
            members = self._replicas.members()
            if call.refusals >= len(members) or not any(each.is_responsive for each in members):
                return False
        call.home = None
        return super().take_back(call, may_have_run, was_refused)

    def _route(self, call: OutgoingCall) -> None:
        call.turn = next(self._turns)
        member = self._pick(call)
        # The first call has no server yet, whatever the limit.
        if member is None and call.turn and len(self._unsent) >= self._settings.max_queued:
            self._replicas.wake()
            raise CommError(
                "ERR_RESOURCE_EXHAUSTED",
                f"The call {quote(call.op)} was refused: no server has room, and max_queued is "
                f"{self._settings.max_queued}. Try again later.",
            )
        if call.transfer is not None and not call.retries:
            call.home = next((each for each in self._callers if _shares(each, call)), None)
        session = caller.session if (caller := call.home or member) else self.session
        call.keep(None if session is None else session.link)
        call.kept = call.frames
        if member is not None and call.home is None:
            self._write(member, call)
        else:
            self._enqueue(call)
            self.changed()

    def _enqueue(self, call: OutgoingCall) -> None:
        super()._enqueue(call)
        lane = self._lanes.setdefault(_lane_of(call), OrderedDict())
        is_oldest = bool(lane) and call.turn < next(reversed(lane)).turn
        lane[call] = None
        lane.move_to_end(call, last=not is_oldest)
        self._awaited[call.home] += 1

    def _dequeue(self, call: OutgoingCall) -> None:
        super()._dequeue(call)
        lane = self._lanes[name := _lane_of(call)]
        del lane[call]
        if not lane:
            del self._lanes[name]
        self._awaited[call.home] -= 1
        if not self._awaited[call.home]:
            del self._awaited[call.home]

    def _next(self) -> tuple[Caller, OutgoingCall] | None:
        heads = [next(iter(lane)) for lane in self._lanes.values()]
        for call in sorted(heads, key=lambda call: call.turn):
            if (member := self._pick_for(call)) is not None:
                return member, call
        self._replicas.wake()
        return None

    def _stop_dialling(self) -> None:
        self._replicas.stop()

    def _pick_for(self, call: OutgoingCall) -> Member | None:
        """As `_pick`, for a waiting call, which may have a home."""
        home = call.home
        if not (isinstance(home, Member) and home.is_responsive):
            return self._pick(call)
        if home.admits(call):
            return home
        if (other := self._pick(call)) is None:
            return None
        if call.passed_at is None:
            call.passed_at = monotonic()
            self.clock.call_later(_PATIENCE_SECONDS, self.changed)
        return other if monotonic() - call.passed_at >= _PATIENCE_SECONDS else None

    def _pick(self, call: OutgoingCall) -> Member | None:
        members = [each for each in self._in_turn() if each.admits(call) and not self._lags(each)]
        if not members:
            # Only a pick takes a turn.
            self._cursor -= 1
        return min(members, key=lambda each: len(each.room.places), default=None)

    def _in_turn(self) -> list[Member]:
        """Equally free servers take turns to come first."""
        members = self._replicas.members()
        self._cursor += 1
        first = self._cursor % (len(members) or 1)
        return members[first:] + members[:first]

    def _lags(self, member: Member) -> bool:
        if not member.room.batched:
            return False
        held = sum(len(each.room.places) for each in self._replicas.members())
        return self.finished - member.finished_mark > _LAG_ROUNDS * held


def _lane_of(call: OutgoingCall) -> Hashable:
    return call.op, call.is_notification, call.home


def _shares(caller: Caller, call: OutgoingCall) -> bool:
    return any(caller.session.link.shares(frame) for frame in call.frames[1:])
