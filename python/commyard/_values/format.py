"""What the encoder and the decoder of the tagged dialect share."""

from __future__ import annotations

import functools
import importlib
from datetime import datetime, timezone
from typing import Any, TypeAlias

from .._gpu.memory import DeviceArray

HostFrame: TypeAlias = bytes | memoryview
Frame: TypeAlias = bytes | memoryview | DeviceArray

UNDEFINED, TAGGED, INLINE_BUFFER, FRAME_BUFFER = range(4)

# The dtype of each kind of typed array. The kinds after these are DataView, ArrayBuffer and Buffer.
KIND_DTYPES = ("|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<u8", "<i8", "<f4", "<f8", "|u1")
LAST_KIND = 13

# Each tagged value inside another costs msgpack 40 KiB of the C stack.
MOST_NESTED_TAGS = 64

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class EmptyMap:
    """Stands for an empty dict that Node is to get as a Map."""


class Unrepresentable(Exception):
    """A value has no form on the other side of the conversion. The message says why."""


@functools.cache
def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as cause:
        raise Unrepresentable(f"it needs {name}, which cannot be imported ({cause})") from None
