import { AsyncResource } from "node:async_hooks";
import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers";
import type { IncomingCall } from "./incoming-call.ts";

/** How long after the event loop last polled for input a cancellable call may still start. */
const POLL_AGE_MS = 2;

/**
 * Starts calls in the order of their arrival, within the server's limits.
 *
 * A handler that blocks the event loop leaves later calls unread, and their cancellations behind
 * them. So a cancellable call starts only soon after the event loop has polled for input.
 */
export class Admission {
  readonly #maxConcurrent: number;
  readonly #maxQueued: number;
  readonly #start: (call: IncomingCall) => void;
  readonly #queue = new Set<IncomingCall>();
  /** A queued call must not inherit the AsyncLocalStorage of the call that made room for it. */
  readonly #scope = new AsyncResource("commyard.rpc");
  #running = 0;
  #polledAt = -Infinity;
  #awaitingPoll = false;
  #advancing = false;

  constructor(maxConcurrent: number, maxQueued: number, start: (call: IncomingCall) => void) {
    this.#maxConcurrent = maxConcurrent;
    this.#maxQueued = maxQueued;
    this.#start = start;
  }

  submit(call: IncomingCall): void {
    const queued = this.#queue.size;
    if (queued === 0 && this.#running < this.#maxConcurrent && !this.#needsPoll(call)) {
      this.#running++;
      this.#start(call);
    } else if (this.#running + queued >= this.#maxConcurrent + this.#maxQueued) {
      call.responder.refuse(call, "busy");
    } else {
      this.#queue.add(call);
      this.#advance();
    }
  }

  /** Takes a call out of the queue. Gives false if it was not there. */
  withdraw(call: IncomingCall): boolean {
    return this.#queue.delete(call);
  }

  /** The handler of a call has ended. */
  leave(): void {
    this.#running--;
    if (this.#queue.size > 0) this.#advance();
  }

  #needsPoll(call: IncomingCall): boolean {
    return call.cancellable && performance.now() - this.#polledAt > POLL_AGE_MS;
  }

  #advance(): void {
    if (this.#advancing || this.#awaitingPoll || this.#running >= this.#maxConcurrent) return;
    this.#advancing = true;
    this.#scope.runInAsyncScope(() => this.#startQueued());
    this.#advancing = false;
  }

  #startQueued(): void {
    for (const call of this.#queue) {
      if (this.#running >= this.#maxConcurrent) return;
      if (this.#needsPoll(call)) return this.#advanceAfterPoll();
      this.#queue.delete(call);
      const { responder, kind, deadline = Infinity } = call;
      if (deadline <= performance.now()) responder.refuse(call, "timeout");
      else if (kind !== "notify" && responder.comm.closed) responder.refuse(call, "cancelled");
      else {
        this.#running++;
        this.#start(call);
      }
    }
  }

  /** The first immediate may run before the next poll phase. The second runs after it. */
  #advanceAfterPoll(): void {
    this.#awaitingPoll = true;
    setImmediate(setImmediate, () => {
      this.#awaitingPoll = false;
      this.#polledAt = performance.now();
      this.#advance();
    });
  }
}
