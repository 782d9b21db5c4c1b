"""The messages that wait for a link, and which of them goes next."""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from collections.abc import Callable

from .._errors import CommError
from .._gpu.memory import DeviceArray
from .._transfer import Transfer
from .envelope import BEGIN_PIECES, ENVELOPE_BYTES, MESSAGE, PIECE, PIECE_RECEIPT
from .link import Link, Outgoing, Placed, own_copy
from .pieces import PIECE_WINDOW, cut, pack_lengths
from .promise import Promise

# A message beyond this size lets small ones pass, and one beyond the next is cut into pieces.
_BULK_BYTES = 64 * 1024
_CUT_BYTES = 2 * 2**20

# Gives the link these frames, behind an envelope of that kind.
Emit = Callable[[int, Outgoing, Transfer | None, bool], None]


class Write(Promise[None]):
    """Resolves when the link has taken all of the message."""

    # True once the peer may get it.
    has_left = False
    kind = MESSAGE
    # Its place among the messages that have waited.
    number = 0

    def __init__(
        self, frames: Outgoing, size: int, topic: int | None, transfer: Transfer | None = None
    ) -> None:
        self.frames = frames
        self.size = size
        # Messages of one topic keep their order. Those with none are borrowed, and never cut.
        self.topic = topic
        self.transfer = transfer


class Outbox:
    def __init__(self, link: Link, emit: Emit, may_cut: bool) -> None:
        # The size of what is not sent yet. 0 only when there is nothing.
        self.bytes = 0
        self._link = link
        self._emit = emit
        self._may_cut = may_cut
        self._quick: OrderedDict[Write, None] = OrderedDict()
        self._bulk: OrderedDict[Write, None] = OrderedDict()
        self._bulk_topics: Counter[int | None] = Counter()
        self._added = 0
        self._bulk_has_turn = False
        # What is left of the first bulk message, once it has begun.
        self._pieces: deque[bytes | memoryview] | None = None
        self._owes_withdrawal = False
        # The receipts for pieces that the peer owes, and that it is owed.
        self._awaited_receipts = self._owed_receipts = 0
        self._in_link: Write | None = None
        self._pumping = False

    def add(self, write: Write) -> None:
        self.bytes += write.size
        self._added = write.number = self._added + 1
        if write.size > _BULK_BYTES or write.topic in self._bulk_topics:
            self._bulk[write] = None
            self._bulk_topics[write.topic] += 1
        else:
            self._quick[write] = None
        self.pump()
        if write.topic is None:
            return
        if self._pieces is not None and write is next(iter(self._bulk)):
            write.frames = []
            self._pieces = deque(map(own_copy, self._pieces))
        elif write in self._quick or write in self._bulk:
            self._keep(write)

    def add_control(self, kind: int, rest: bytes = b"") -> None:
        write = Write([rest], ENVELOPE_BYTES, -1)
        write.kind = kind
        self.add(write)

    def send_receipt(self) -> None:
        """Answers a piece, ahead of all that waits."""
        self._owed_receipts += 1
        self.pump()

    def note_receipt(self) -> None:
        self._awaited_receipts = max(0, self._awaited_receipts - 1)

    def withdraw(self, write: Write) -> bool:
        """Drops a message, unless the peer may get it."""
        if write in self._quick:
            del self._quick[write]
        elif write in self._bulk:
            has_begun = self._pieces is not None and write is next(iter(self._bulk))
            self._leave_bulk(write)
            if has_begun:
                self._pieces, self._owes_withdrawal = None, True
                # It may have waited for a receipt, with nothing in the link to prompt the next.
                self._link.clock.call_soon(self._link.receiver.drained)
        else:
            return False
        self.bytes -= write.size
        write.frames = []
        return True

    def pump(self) -> None:
        if self._pumping:
            return
        self._pumping = True
        try:
            while self._link.alive and not self._link.busy:
                if self._in_link is not None:
                    write, self._in_link = self._in_link, None
                    self.bytes -= write.size
                    write.resolve(None)
                elif self._owed_receipts:
                    self._owed_receipts -= 1
                    self._emit(PIECE_RECEIPT, [b""], None, False)
                elif self._owes_withdrawal:
                    self._owes_withdrawal = False
                    self._emit(BEGIN_PIECES, [b""], None, False)
                elif self._bulk and self._is_bulk_next():
                    self._bulk_has_turn = False
                    self._advance_bulk()
                elif self._quick:
                    self._bulk_has_turn = True
                    self._send_whole(self._quick.popitem(last=False)[0])
                else:
                    return
        finally:
            self._pumping = False

    def await_link(self, write: Write) -> None:
        """The link was given this message directly, and is still busy with it."""
        self.bytes += write.size
        self._in_link, write.has_left = write, True

    def drop(self, error: CommError) -> bool:
        """Fails what the link does not have. Gives whether that includes a message."""
        writes = [*self._quick, *self._bulk]
        if not self._link.alive and self._in_link is not None:
            writes.append(self._in_link)
            self._in_link = None
        self._quick.clear()
        self._bulk.clear()
        self._bulk_topics.clear()
        self._pieces = None
        for write in writes:
            self.bytes -= write.size
            write.frames = []
            write.reject(error.again())
        return any(write.kind == MESSAGE for write in writes)

    def _is_bulk_next(self) -> bool:
        """Small messages may pass a bulk one, but never the other way round."""
        if self._pieces and self._awaited_receipts == PIECE_WINDOW:
            return False
        if not self._quick:
            return True
        is_older = next(iter(self._bulk)).number < next(iter(self._quick)).number
        return self._bulk_has_turn and is_older

    def _keep(self, write: Write) -> None:
        try:
            write.frames = self._link.keep(write.frames, write.transfer)
        except BaseException:
            self.withdraw(write)
            raise

    def _advance_bulk(self) -> None:
        write = next(iter(self._bulk))
        if self._pieces:
            self._awaited_receipts += 1
            self._emit(PIECE, [b"", self._pieces.popleft()], None, False)
        elif self._pieces is None and self._is_to_cut(write):
            first, *others = write.frames
            frames = [bytes(ENVELOPE_BYTES) + first]
            frames += [each.view if type(each) is Placed else each for each in others]
            self._pieces = deque(cut(frames))
            self._emit(BEGIN_PIECES, [pack_lengths(frames)], None, False)
        else:
            if self._pieces is not None:
                self._pieces, write.frames = None, [b""]
            self._leave_bulk(write)
            self._send_whole(write)

    def _is_to_cut(self, write: Write) -> bool:
        if not self._may_cut or write.size <= _CUT_BYTES or write.topic is None:
            return False
        return not any(isinstance(frame, DeviceArray) for frame in write.frames)

    def _leave_bulk(self, write: Write) -> None:
        del self._bulk[write]
        self._bulk_topics[write.topic] -= 1
        if not self._bulk_topics[write.topic]:
            del self._bulk_topics[write.topic]

    def _send_whole(self, write: Write) -> None:
        frames, write.frames = write.frames, []
        self._in_link, write.has_left = write, True
        self._emit(write.kind, frames, write.transfer, write.topic is None)
