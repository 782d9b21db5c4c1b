import { performance } from "node:perf_hooks";
import { clearTimeout, setTimeout } from "node:timers";
import type { Comm, WaitOptions } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { abortedError, holdEventLoop, onAbort, releaseEventLoop } from "@commyard/core/internal";
import { endedCallError } from "../failures.ts";
import type { CallKind } from "../middleware.ts";
import { LONGEST_TIMER_MS } from "../options.ts";
import type { CancelReason } from "../protocol.ts";
import type { StreamReceiver } from "../stream-receiver.ts";
import type { StreamSender } from "../stream-sender.ts";
import { snapshot } from "./snapshot.ts";

/** What the user asked for. Middleware may make several calls of one request. */
export interface Request {
  readonly op: string;
  readonly kind: CallKind;
  readonly address: string;
  args: Record<string, unknown>;
  /** The arguments that are streams, which `args` then lacks. */
  inputs: ReadonlyMap<string, AsyncIterable<unknown>> | undefined;
  metadata: Record<string, unknown> | undefined;
  readonly signal: AbortSignal | undefined;
  /** On the clock of `performance.now()`. */
  readonly deadline: number | undefined;
  readonly transfer: boolean;
  readonly output: StreamReceiver | undefined;
}

/** Whatever has a call at the moment: a dial that it waits for, or a connection. */
export interface Holder {
  abandon(call: OutgoingCall, reason: CancelReason): void;
}

/** Carries calls to one server, in one of the two protocols. */
export interface Carrier {
  /** False once new calls need a new dial. */
  readonly usable: boolean;
  /** The comm that a call would take, if that is known. */
  readonly comm: Comm | undefined;
  start(call: OutgoingCall): void;
  /** Rejects the calls in progress with `error`. It never rejects. */
  close(error: Error, options: WaitOptions): Promise<void>;
}

export function describeCall({ op, address }: Request): string {
  return `The call ${quote(op)} to ${address}`;
}

/** One call, from when it is made until it settles. */
export class OutgoingCall {
  readonly request: Request;
  readonly promise: Promise<unknown>;
  holder: Holder | undefined;
  /** These two are for the multiplexed protocol. */
  id = 0;
  senders: Map<string, StreamSender> | undefined;
  settled = false;
  readonly #onSettled: () => void;
  #resolve!: (value: unknown) => void;
  #reject!: (error: unknown) => void;
  #timer: NodeJS.Timeout | undefined;
  #unwatchSignal: (() => void) | undefined;
  #copied = false;

  constructor(request: Request, onSettled: () => void) {
    this.request = request;
    this.#onSettled = onSettled;
    this.promise = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    const { signal, deadline, output } = request;
    // A stream keeps the process alive only while its reader waits.
    if (output === undefined) holdEventLoop();
    if (deadline !== undefined) this.#watchDeadline();
    if (signal !== undefined && !this.settled) {
      this.#unwatchSignal = onAbort(signal, () =>
        this.cancel(abortedError(describeCall(request), signal)),
      );
    }
  }

  get remainingMs(): number {
    return Math.max(0, Math.ceil(this.request.deadline! - performance.now()));
  }

  /** Prepares the call to wait unsent. Gives false if its arguments cannot be sent. */
  waitIn(holder: Holder): boolean {
    const { request } = this;
    try {
      if (!this.#copied) {
        request.args = snapshot(request.args);
        request.metadata &&= snapshot(request.metadata);
      }
    } catch (error) {
      this.reject(error);
      return false;
    }
    this.holder = holder;
    return (this.#copied = true);
  }

  resolve(value: unknown): void {
    if (this.#settle()) this.#resolve(value);
  }

  reject(error: unknown): void {
    if (this.#settle()) this.#reject(error);
  }

  /** Ends the call from this side: with `error`, or else as a stream whose reader has left. */
  cancel(error: unknown, reason: CancelReason = "cancelled"): void {
    if (this.settled) return;
    this.holder?.abandon(this, reason);
    this.request.output?.dropUnread();
    if (error === undefined) this.resolve(undefined);
    else this.reject(error);
  }

  #watchDeadline(): void {
    const { remainingMs } = this;
    const { op, address } = this.request;
    if (remainingMs === 0) return this.cancel(endedCallError("timeout", op, address), "timeout");
    const delayMs = Math.min(remainingMs, LONGEST_TIMER_MS);
    this.#timer = setTimeout(() => this.#watchDeadline(), delayMs).unref();
  }

  #settle(): boolean {
    if (this.settled) return false;
    this.settled = true;
    if (this.request.output === undefined) releaseEventLoop();
    if (this.#timer !== undefined) clearTimeout(this.#timer);
    this.#unwatchSignal?.();
    this.senders?.forEach((sender) => sender.stop());
    this.#onSettled();
    return true;
  }
}
