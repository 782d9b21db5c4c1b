from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any

from .._closing import AsyncClosesOrAborts
from .._core.pubsub.subscriber import Gap, Read
from .._drivers.event_loop import loop_driver
from .._drivers.publishing import (
    BasePublisher,
    BaseSubscription,
    PublisherOptions,
    SubscribeOptions,
)
from .._errors import CommError

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A loop of publishes that never wait lets subscribers be heard this often.
_TURN_SECONDS = 0.002


async def publisher(address: str, **options: Unpack[PublisherOptions]) -> Publisher:
    return Publisher(loop_driver(), address, options)


async def subscribe(
    address: str, topics: str | Sequence[str], **options: Unpack[SubscribeOptions]
) -> Subscription:
    """Dials a publisher. Whatever that publishes to these topics after this returns will arrive."""
    subscription = Subscription(loop_driver(), address, topics, options)
    await subscription._driver.run_async(subscription._subscriber.open())
    return subscription


class Publisher(BasePublisher, AsyncClosesOrAborts):
    _turn_due = 0.0

    async def publish(self, topic: str, message: Any, *, transfer: bool = False) -> None:
        """Takes the message, and waits while a subscriber of every message is far behind."""
        for room in self._publish(topic, message, transfer):
            await self._driver.until(room)
        if monotonic() > self._turn_due:
            await asyncio.sleep(0)
            self._turn_due = monotonic() + _TURN_SECONDS

    async def close(self) -> None:
        """Stops accepting, delivers all that was published, and ends every subscriber's loop."""
        if not self._driver.reactor.is_inherited:
            await self._driver.run_async(self._close())


class Subscription(BaseSubscription):
    async def read(self) -> Any:
        """Takes the next message. A cancelled read takes none."""
        read = Read()
        while not isinstance(step := self._step(read), list):
            if not isinstance(step, Gap):
                await self._driver.until(step)
            elif inspect.isawaitable(handling := self._on_gap(step)):
                await handling
        return step[2]

    async def close(self) -> None:
        """Drops what is unread. Leaving an `async for` loop closes it too."""
        self._close()

    async def __aiter__(self) -> AsyncIterator[Any]:
        try:
            while True:
                yield await self.read()
        except CommError:
            if not self._subscriber.ended_cleanly:
                raise
        finally:
            self._close()

    async def __aenter__(self) -> Subscription:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._close()
