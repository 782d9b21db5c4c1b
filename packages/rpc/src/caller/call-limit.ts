import type { Holder, OutgoingCall } from "./outgoing-call.ts";

/** Holds calls back beyond a number in flight, as a pool of that many connections would. */
export class CallLimit implements Holder {
  readonly #resubmit: (call: OutgoingCall) => void;
  readonly #waiting = new Set<OutgoingCall>();
  #free: number;

  constructor(limit: number, resubmit: (call: OutgoingCall) => void) {
    this.#free = limit;
    this.#resubmit = resubmit;
  }

  /** Gives true if the call may be sent now. Otherwise it is resubmitted when another has ended. */
  admit(call: OutgoingCall): boolean {
    if (this.#free === 0) {
      if (call.waitIn(this)) this.#waiting.add(call);
      return false;
    }
    this.#free--;
    call.promise.then(this.#onSettled, this.#onSettled);
    return true;
  }

  abandon(call: OutgoingCall): void {
    this.#waiting.delete(call);
  }

  rejectWaiting(error: unknown): void {
    for (const call of this.#waiting) call.cancel(error);
  }

  /** If the comm was lost, no call takes the place, and so all move on to wait for one dial. */
  readonly #onSettled = (): void => {
    this.#free++;
    for (const call of this.#waiting) {
      if (this.#free === 0) return;
      this.#waiting.delete(call);
      this.#resubmit(call);
    }
  };
}
