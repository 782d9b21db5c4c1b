"""The types that a program registers."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from .._errors import CommError, quote
from .tables import own_types

_NAME = re.compile(r"[\w@/-]+(\.[\w@/-]+)+", re.ASCII)
# The names travel in the handshake, which holds 8 KiB.
_MOST_NAME_BYTES = 4096


class ValueType(NamedTuple):
    name: str
    test: type | Callable[[Any], bool]
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]

    def claims(self, value: object) -> bool:
        return isinstance(value, self.test) if isinstance(self.test, type) else self.test(value)


registered: dict[str, ValueType] = {}
_watchers: dict[object, Callable[[str], None]] = {}
_lock = threading.Lock()


def register_type(
    name: str,
    test: type | Callable[[Any], bool],
    encode: Callable[[Any], Any],
    decode: Callable[[Any], Any],
) -> None:
    """Lets every comm of this process, open ones too, send and receive instances of a class.

    `name` has a dot, as in `geo.Point`, and is the same at both ends. `test` is the class, or a
    function that is asked about every value but the plain ones. `encode` gives anything that a
    message can hold, and `decode` gets that from the peer.
    """
    value_type = ValueType(name, test, encode, decode)
    if not all(map(callable, [test, encode, decode])):
        raise _refusal("needs test, encode and decode to be functions")
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise _refusal('needs a name of ASCII letters and digits with a dot, such as "geo.Point"')
    with _lock:
        if registered.get(name) == value_type:
            return
        if name in registered:
            raise _refusal(f"already has a type named {quote(name)}")
        if len("  ".join([*registered, name])) > _MOST_NAME_BYTES:
            raise _refusal(f"takes at most {_MOST_NAME_BYTES} bytes of names. Use shorter ones")
        registered[name] = value_type
    for watcher in list(_watchers.values()):
        watcher(name)


def type_names() -> list[str]:
    """What this end can decode, for the greeting's `core.types`."""
    return list(dict.fromkeys([*own_types(), *registered]))


def watch_types(watcher: Callable[[str], None]) -> Callable[[], object]:
    """Tells `watcher` each later name, on the registering thread, until the result is called."""
    key = object()
    _watchers[key] = watcher
    return lambda: _watchers.pop(key, None)


def type_of(value: object) -> ValueType | None:
    # Another thread may register a type meanwhile.
    return next((each for each in list(registered.values()) if each.claims(value)), None)


def _refusal(why: str) -> CommError:
    return CommError("ERR_BAD_ARGUMENT", f"register_type() {why}.")
