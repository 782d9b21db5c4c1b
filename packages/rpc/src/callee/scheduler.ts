import { AsyncResource } from "node:async_hooks";
import { setImmediate } from "node:timers";
import { Fifo } from "@commyard/core/internal";
import { now } from "../protocol.ts";
import { awaitTurn, isTurnFree } from "../turns.ts";
import type { IncomingCall } from "./incoming-call.ts";

/** How long calls start one after another before the event loop may poll for input again. */
const SLICE_MS = 2;
/** Calls that come one by one in microtasks leave the event loop a turn after so many. */
const STARTS_PER_POLL = 1024;
const NOW = Promise.resolve();

/** The waiting calls of one comm. */
export interface Queue {
  /** Set while the scheduler has it in its list. */
  isListed: boolean;
  /** The call that may start now. If there is none, `wake` the scheduler once there may be. */
  peek(): IncomingCall | undefined;
  /** That call starts. */
  take(call: IncomingCall): void;
}

/**
 * Starts each comm's calls in order, within the server's limits. The comms take turns.
 *
 * A handler that blocks the event loop leaves later calls unread, and their cancellations behind
 * them. So a cancellable call starts only soon after the event loop has polled for input.
 */
export class Scheduler {
  readonly maxConcurrent: number;
  readonly #maxQueued: number;
  /** Gives whether the handler returned a promise. */
  readonly #run: (call: IncomingCall) => boolean;
  readonly #queues = new Fifo<Queue>();
  /** Parked streams that have a reader now. */
  readonly #reentering = new Fifo<() => void>();
  /** Calls that have come since the limits were last applied. */
  #arrivals: IncomingCall[] = [];
  /** A call must not inherit the AsyncLocalStorage of the call that made room for it. */
  readonly #scope = new AsyncResource("commyard.rpc");
  #running = 0;
  #queued = 0;
  #isDue = false;
  #polledAt = -Infinity;
  #startsSincePoll = 0;
  /** When the second of the calls that have started in a row did. */
  #sliceStart: number | "none" | "first" = "none";

  constructor(maxConcurrent: number, maxQueued: number, run: (call: IncomingCall) => boolean) {
    this.maxConcurrent = maxConcurrent;
    this.#maxQueued = maxQueued;
    this.#run = run;
  }

  /** A call has joined `queue`. A notification is never refused, since nobody could be told. */
  add(queue: Queue, call: IncomingCall): void {
    if (call.kind !== "notify") {
      this.#queued++;
      if (this.#maxQueued < Infinity) this.#arrivals.push(call);
    }
    this.wake(queue);
  }

  /** A call waits no longer. Gives false if it did not. */
  withdraw(call: IncomingCall): boolean {
    if (!call.isWaiting) return false;
    call.isWaiting = false;
    if (call.kind !== "notify") this.#queued--;
    return true;
  }

  wake(queue: Queue): void {
    if (!queue.isListed) this.#queues.push(queue);
    queue.isListed = true;
    this.#advanceSoon();
  }

  /** A handler has ended, or its stream is parked. */
  leave(): void {
    this.#running--;
    if (this.#queues.length + this.#reentering.length > 0) this.#advanceSoon();
  }

  /** A parked stream takes a place again. One that only has to end does not wait for it. */
  async reenter(atOnce: boolean): Promise<void> {
    this.#advanceSoon();
    if (atOnce) this.#running++;
    else await new Promise<void>((resolve) => this.#reentering.push(resolve));
  }

  /** Never at once, so that what has arrived with a call, such as its cancellation, is read first. */
  #advanceSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    void NOW.then(this.#advanceInTurn);
  }

  readonly #advanceInTurn = (): void => (isTurnFree() ? this.#advance() : awaitTurn(this.#advance));

  readonly #advance = (): void => this.#scope.runInAsyncScope(this.#startCalls);

  readonly #startCalls = (): void => {
    const queues = this.#queues;
    while (this.#running < this.maxConcurrent && this.#reentering.length > 0) {
      this.#running++;
      this.#reentering.shift()!();
    }
    for (let queue; this.#running < this.maxConcurrent && (queue = queues.peek());) {
      const call = queue.peek();
      if (call === undefined) {
        queues.shift()!.isListed = false;
        continue;
      }
      if (this.#needsPoll(call)) return this.#advanceAfterPoll();
      if (queues.length > 1) queues.push(queues.shift()!);
      this.withdraw(call);
      this.#running++;
      queue.take(call);
      // The handler may finish in microtasks, and its result is taken before the next one starts.
      if (this.#run(call)) return void NOW.then(this.#advanceInTurn);
    }
    this.#isDue = false;
    this.#sliceStart = "none";
    if (this.#arrivals.length > 0) this.#refuseExcess();
  };

  #needsPoll({ cancellable }: IncomingCall): boolean {
    if (++this.#startsSincePoll > STARTS_PER_POLL) return true;
    if (cancellable) return now() - this.#polledAt > SLICE_MS;
    // A call that comes alone does not pay for the clock.
    if (this.#sliceStart === "none") this.#sliceStart = "first";
    else if (this.#sliceStart === "first") this.#sliceStart = now();
    else return now() - this.#sliceStart > SLICE_MS;
    return false;
  }

  /** The first immediate may run before the next poll phase. The second runs after it. */
  #advanceAfterPoll(): void {
    setImmediate(setImmediate, () => {
      this.#sliceStart = this.#polledAt = now();
      this.#startsSincePoll = 0;
      this.#advanceInTurn();
    });
  }

  #refuseExcess(): void {
    const room = this.#maxQueued + this.maxConcurrent - this.#running;
    for (let call; (call = this.#arrivals.pop());) {
      if (call.isWaiting && this.#queued > room) call.responder.refuse(call, "busy");
    }
  }
}
