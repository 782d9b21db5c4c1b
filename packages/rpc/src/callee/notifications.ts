import type { Comm } from "@commyard/core";
import { type Deferred, deferred } from "@commyard/core/internal";
import { endedCallError } from "../failures.ts";
import { type CancelReason, NOTIFICATION_ID } from "../protocol.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { IncomingCall, type Responder } from "./incoming-call.ts";

/** With so many waiting, the comm is not read, which slows the caller down. */
const MOST_WAITING = 1024;

/** The notifications of one comm. They run one at a time, in order, even after the comm's end. */
export class Notifications implements Responder {
  readonly comm: Comm;
  readonly #dispatcher: Dispatcher;
  readonly #waiting: IncomingCall[] = [];
  #current: IncomingCall | undefined;
  #starting = false;
  #room: Deferred<void> | undefined;
  #done: Deferred<void> | undefined;

  constructor(comm: Comm, dispatcher: Dispatcher) {
    this.comm = comm;
    this.#dispatcher = dispatcher;
  }

  get full(): boolean {
    return this.#waiting.length >= MOST_WAITING;
  }

  /** Resolves when the next notification has ended. */
  get room(): Promise<void> {
    return (this.#room ??= deferred()).promise;
  }

  /** Resolves when all have run. It is for when no more can come. */
  get done(): Promise<void> | undefined {
    if (this.#current === undefined && this.#waiting.length === 0) return undefined;
    return (this.#done ??= deferred()).promise;
  }

  add(op: string, args: Record<string, unknown>, metadata?: Record<string, unknown>): void {
    this.#waiting.push(new IncomingCall(this, NOTIFICATION_ID, "notify", op, args, { metadata }));
    this.#startWaiting();
  }

  /** Cuts off the one that runs, and drops the others. */
  close(): void {
    const current = this.#current;
    const dropped = this.#waiting.splice(0);
    if (current === undefined) return;
    if (this.#dispatcher.admission.withdraw(current)) dropped.push(current);
    for (const call of dropped) this.#dispatcher.reportUnseen(call, this.#errorOf(call, "closing"));
    current.abort(this.#errorOf(current, "closing"));
    this.succeed();
  }

  succeed(): void {
    this.#current = undefined;
    this.#room?.resolve();
    this.#room = undefined;
    // The dispatcher frees the place of this one only after this call.
    if (!this.#starting) void Promise.resolve().then(() => this.#startWaiting());
  }

  fail(call: IncomingCall, error: unknown): void {
    if (call.abortReason === undefined) this.#dispatcher.reportUnseen(call, error);
    this.succeed();
  }

  refuse(call: IncomingCall, reason: CancelReason): void {
    this.fail(call, this.#errorOf(call, reason));
  }

  #errorOf({ op }: IncomingCall, reason: CancelReason) {
    return endedCallError(reason, op, this.comm.localAddress);
  }

  #startWaiting(): void {
    this.#starting = true;
    while (this.#current === undefined && (this.#current = this.#waiting.shift())) {
      this.#dispatcher.admission.submit(this.#current);
    }
    this.#starting = false;
    if (this.#current === undefined) this.#done?.resolve();
  }
}
