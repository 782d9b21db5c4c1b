"""The Python peer of commyard: calls and messages between Node and Python."""

from . import blocking
from ._calls.context import Context, context
from ._calls.peer import Rpc, rpc
from ._calls.server import Server, serve, serve_parent, serve_parent_async
from ._comm import Comm
from ._endpoints import Listener, connect, listen
from ._errors import CommError, RemoteError
from ._gpu.memory import DeviceArray
from ._values.registry import register_type

__all__ = [
    "Comm",
    "CommError",
    "Context",
    "DeviceArray",
    "Listener",
    "RemoteError",
    "Rpc",
    "Server",
    "blocking",
    "connect",
    "context",
    "listen",
    "register_type",
    "rpc",
    "serve",
    "serve_parent",
    "serve_parent_async",
]
