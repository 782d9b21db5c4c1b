"""A forked child holds none of commyard's sockets, and touches nothing of its parent's comms."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, Protocol


class Forkable(Protocol):
    lock: Any

    def disown(self) -> None: ...


_Hook = Callable[[], None]
_reactors: set[weakref.ref[Forkable]] = set()
_hooks: list[tuple[_Hook, _Hook, _Hook]] = []
_locked: list[Forkable] = []
_forking = threading.RLock()


def guard(reactor: Forkable) -> None:
    _reactors.add(weakref.ref(reactor, _reactors.discard))


def around_fork(before: _Hook, in_parent: _Hook, in_child: _Hook) -> None:
    """The hooks run while no other thread is inside commyard."""
    _hooks.append((before, in_parent, in_child))


def _before() -> None:
    _forking.acquire()
    for reactor in filter(None, [reference() for reference in _reactors.copy()]):
        reactor.lock.acquire()
        _locked.append(reactor)
    for before, _, _ in _hooks:
        before()


def _in_parent() -> None:
    _release()
    for _, in_parent, _ in _hooks:
        in_parent()


def _in_child() -> None:
    _reactors.clear()
    for reactor in _locked:
        reactor.disown()
    _release()
    for _, _, in_child in _hooks:
        in_child()


def _release() -> None:
    while _locked:
        _locked.pop().lock.release()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
