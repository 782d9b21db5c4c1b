import { clearTimeout, setTimeout } from "node:timers";
import type { Carrier, Holder, OutgoingCall } from "./outgoing-call.ts";

export interface LaneOptions {
  readonly open: (signal: AbortSignal) => Promise<Carrier>;
  readonly deliver: (call: OutgoingCall, carrier: Carrier) => void;
  /** How long a dial goes on once no call waits for it. It keeps the process alive meanwhile. */
  readonly lingerMs: number;
  readonly first?: Carrier | undefined;
}

/** A connection that is dialled when a call needs it: one dial, for all the calls that wait. */
export class Lane implements Holder {
  readonly #options: LaneOptions;
  readonly #waiting = new Set<OutgoingCall>();
  #dial: AbortController | undefined;
  #lingering: NodeJS.Timeout | undefined;
  #carrier: Carrier | undefined;

  constructor(options: LaneOptions) {
    this.#options = options;
    this.#carrier = options.first;
  }

  get carrier(): Carrier | undefined {
    return this.#carrier?.usable === true ? this.#carrier : undefined;
  }

  submit(call: OutgoingCall): void {
    const { carrier } = this;
    if (carrier !== undefined) return this.#options.deliver(call, carrier);
    if (!call.waitIn(this)) return;
    this.#waiting.add(call);
    clearTimeout(this.#lingering);
    if (this.#dial === undefined) void this.#connect();
  }

  abandon(call: OutgoingCall): void {
    const { lingerMs } = this.#options;
    this.#waiting.delete(call);
    if (this.#waiting.size > 0 || lingerMs === Infinity) return;
    this.#lingering = setTimeout(() => this.#endDial(), lingerMs).unref();
  }

  /** Ends the dial, and rejects the calls that wait for it. */
  rejectWaiting(error: unknown): void {
    for (const call of this.#waiting) call.cancel(error);
    this.#endDial();
  }

  #endDial(): void {
    clearTimeout(this.#lingering);
    this.#dial?.abort();
    this.#dial = undefined;
  }

  async #connect(): Promise<void> {
    const dial = (this.#dial = new AbortController());
    let carrier: Carrier;
    try {
      carrier = await this.#options.open(dial.signal);
    } catch (error) {
      if (!dial.signal.aborted) this.rejectWaiting(error);
      return;
    }
    this.#carrier = carrier;
    this.#dial = undefined;
    for (const call of this.#waiting) {
      this.#waiting.delete(call);
      this.#options.deliver(call, carrier);
    }
  }
}
