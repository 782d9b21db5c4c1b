from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from .._errors import CommError
from .._options import Options, read_options
from .._session import Session

CALL, RESULT, FAILURE, CANCEL, ITEM, END, CREDIT, STOP, CLOSING = range(9)
NOTIFICATION_ID = 0

# What errors call the elements of these messages.
CALL_PARTS = ("", "", "op", "args", "header")
RESULT_PARTS = ("", "", "result")
ITEM_PARTS = ("", "", "", "item")


def call_options(given: Mapping[str, Any]) -> Options:
    options = read_options(given)
    return dataclasses.replace(options, features={**options.features, "rpc": 1})


def require_calls(session: Session) -> None:
    if "rpc" not in session.terms.features:
        session.abort()
        raise CommError(
            "ERR_PROTOCOL",
            f"{session.peer_address} does not offer calls. Use serve() at one end and rpc() at "
            "the other.",
        )


def tell(session: Session, message: list[Any]) -> None:
    """Sends a small message that does not matter once the comm has ended."""
    try:
        session.post(message)
    except CommError:
        if session.ending is None:
            raise


def has_count(message: list[Any]) -> bool:
    return len(message) > 3 and type(message[3]) is int
