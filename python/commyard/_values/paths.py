"""Where a value lies in a message."""

from __future__ import annotations

from collections.abc import Hashable

from .._errors import quote

# Keys and indexes, from the outside in.
Path = tuple[Hashable, ...]
# What errors call the elements of a message that is a list.
Names = tuple[str, ...]

_MOST_SHOWN = 300


def spell(subject: str, path: Path, names: Names = ()) -> str:
    """Such as `args.boxes[2]`. The first step's name, if it has one, replaces `subject`."""
    if path and type(path[0]) is int and 0 <= path[0] < len(names) and names[path[0]]:
        subject, path = names[path[0]], path[1:]
    return subject + "".join(map(_step, path))[:_MOST_SHOWN]


def _step(key: Hashable) -> str:
    if isinstance(key, str) and key.isidentifier():
        return f".{key}"
    return f"[{key}]" if type(key) is int else f"[{quote(key)}]"
