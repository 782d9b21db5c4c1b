"""What it means when a handler gives or raises something."""

from __future__ import annotations

import signal
import threading
import traceback
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping
from typing import Any

from .._core.calls.incoming import IncomingCall
from .._errors import quote
from .._options import bad_argument

# These are neither streams nor awaitable, which is slow to ask.
PLAIN_RESULTS = frozenset([type(None), bool, int, float, str, bytes, dict, list, tuple])


def check_result(call: IncomingCall, value: Any) -> None:
    if isinstance(value, Iterator | AsyncIterable):
        raise bad_argument(f"{quote(call.op)} gives a stream. Read it with stream()")


def items_of(call: IncomingCall, value: Any) -> Iterator[Any]:
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
        raise bad_argument(f"{quote(call.op)} gives no stream. Use call()")
    return iter(value)


def is_interruption(error: BaseException) -> bool:
    """Whether it is meant for the program, and only happened to land in a handler."""
    if isinstance(error, Exception) or threading.current_thread() is not threading.main_thread():
        return False
    handlers = map(signal.getsignal, signal.valid_signals())
    codes = {getattr(handler, "__code__", None) for handler in handlers}
    frames = traceback.walk_tb(error.__traceback__)
    return isinstance(error, KeyboardInterrupt) or any(frame.f_code in codes for frame, _ in frames)
