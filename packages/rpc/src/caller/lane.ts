import type { Carrier, Holder, OutgoingCall } from "./outgoing-call.ts";

/** A connection that is dialled when a call needs it: one dial, for all the calls that wait. */
export class Lane implements Holder {
  readonly #open: (signal: AbortSignal) => Promise<Carrier>;
  readonly #deliver: (call: OutgoingCall, carrier: Carrier) => void;
  readonly #finishesDials: boolean;
  readonly #waiting = new Set<OutgoingCall>();
  #dial: AbortController | undefined;
  #carrier: Carrier | undefined;

  constructor(
    open: (signal: AbortSignal) => Promise<Carrier>,
    deliver: (call: OutgoingCall, carrier: Carrier) => void,
    finishesDials = false,
    carrier?: Carrier,
  ) {
    this.#open = open;
    this.#deliver = deliver;
    this.#finishesDials = finishesDials;
    this.#carrier = carrier;
  }

  get carrier(): Carrier | undefined {
    return this.#carrier?.usable === true ? this.#carrier : undefined;
  }

  submit(call: OutgoingCall): void {
    const { carrier } = this;
    if (carrier !== undefined) return this.#deliver(call, carrier);
    if (!call.waitIn(this)) return;
    this.#waiting.add(call);
    if (this.#dial === undefined) void this.#connect();
  }

  /** A dial that nobody waits for would keep the process alive. */
  abandon(call: OutgoingCall): void {
    this.#waiting.delete(call);
    if (this.#waiting.size > 0 || this.#finishesDials) return;
    this.#dial?.abort();
    this.#dial = undefined;
  }

  rejectWaiting(error: unknown): void {
    for (const call of this.#waiting) call.cancel(error);
  }

  async #connect(): Promise<void> {
    const dial = (this.#dial = new AbortController());
    this.#carrier = undefined;
    try {
      this.#carrier = await this.#open(dial.signal);
    } catch (error) {
      if (!dial.signal.aborted) this.rejectWaiting(error);
      return;
    } finally {
      if (this.#dial === dial) this.#dial = undefined;
    }
    const carrier = this.#carrier;
    for (const call of this.#waiting) {
      this.#waiting.delete(call);
      this.#deliver(call, carrier);
    }
  }
}
