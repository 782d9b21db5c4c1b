import { inMicrotask } from "../waits.ts";

/** The unread bytes of all comms of this thread that have `limits.total-receive-queue`. */
let totalBytes = 0;
/** Those that wait for room, oldest first. */
const stalled = new Set<QueueShare>();
/** A comm that is dropped with messages unread must not count for ever. */
const collected = new FinalizationRegistry<{ bytes: number }>(({ bytes }) => add(-bytes));

function add(bytes: number): void {
  totalBytes += bytes;
  if (bytes < 0 && stalled.size > 0) inMicrotask(wakeStalled);
}

function wakeStalled(): void {
  for (const share of stalled) {
    if (totalBytes >= share.limit) continue;
    stalled.delete(share);
    share.onRoom();
  }
}

/** One comm's part of the total. */
export class QueueShare {
  readonly limit: number;
  readonly onRoom: () => void;
  readonly #held = { bytes: 0 };

  constructor(limit: number, onRoom: () => void) {
    this.limit = limit;
    this.onRoom = onRoom;
    collected.register(this, this.#held);
  }

  set(bytes: number): void {
    add(bytes - this.#held.bytes);
    this.#held.bytes = bytes;
  }

  /** `onRoom` is called once there is room, if there is none now. */
  hasRoom(): boolean {
    if (totalBytes >= this.limit) stalled.add(this);
    return totalBytes < this.limit;
  }

  stopWaiting(): void {
    stalled.delete(this);
  }
}
