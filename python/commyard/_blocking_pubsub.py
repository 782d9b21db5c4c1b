"""The publishers and subscriptions of `commyard.blocking`."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any

from ._closing import ClosesOrAborts
from ._core.pubsub.subscriber import Gap, Read
from ._drivers.blocking import BlockingDriver, blocking_driver
from ._drivers.publishing import BasePublisher, BaseSubscription, PublisherOptions, SubscribeOptions
from ._errors import CommError
from ._options import bad_argument

if TYPE_CHECKING:
    from typing_extensions import Unpack


def publisher(address: str, **options: Unpack[PublisherOptions]) -> Publisher:
    driver = blocking_driver()
    made = Publisher(driver, address, options)
    # Subscribers come while the program does other things.
    driver.summon_standby()
    return made


def subscribe(
    address: str, topics: str | Sequence[str], **options: Unpack[SubscribeOptions]
) -> Subscription:
    """Dials a publisher. Whatever that publishes to these topics after this returns will arrive."""
    if inspect.iscoroutinefunction(options.get("on_gap")):
        raise bad_argument("on_gap must be a plain function here")
    subscription = Subscription(blocking_driver(), address, topics, options)
    subscription._driver.run(subscription._subscriber.open())
    return subscription


class Publisher(BasePublisher, ClosesOrAborts):
    _driver: BlockingDriver

    def publish(self, topic: str, message: Any, *, transfer: bool = False) -> None:
        """Takes the message, and waits while a subscriber of every message is far behind."""
        rooms = self._publish(topic, message, transfer)
        for room in rooms:
            self._driver.wait(room)
        if rooms:
            self._driver.summon_standby()

    def close(self) -> None:
        """Stops accepting, delivers all that was published, and ends every subscriber's loop."""
        if not self._driver.reactor.is_inherited:
            self._driver.run(self._close())


class Subscription(BaseSubscription):
    def read(self, *, timeout: float | None = None) -> Any:
        """Raises TimeoutError, and takes no message, if none comes in time."""
        deadline = math.inf if timeout is None else monotonic() + timeout
        read, has_looked = Read(), False
        while not isinstance(step := self._step(read), list):
            if isinstance(step, Gap):
                self._on_gap(step)
            elif monotonic() < deadline:
                self._driver.wait(step, deadline - monotonic())
            elif has_looked:
                raise TimeoutError(f"No message came within {timeout} s.")
            else:
                # Now a message that an earlier read asked for is better than none.
                has_looked = read.has_asked = read.is_answered = True
                with self._driver.lock:
                    self._subscriber.mailbox.session.link.read()
        return step[2]

    def close(self) -> None:
        """Drops what is unread. Leaving a `for` loop closes it too."""
        self._close()

    def __iter__(self) -> Iterator[Any]:
        try:
            while True:
                yield self.read()
        except CommError:
            if not self._subscriber.ended_cleanly:
                raise
        finally:
            self._close()

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()
