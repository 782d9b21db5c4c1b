import { CommError, messageOf } from "@commyard/core/backend";
import { type Addon, EVENT, type Id, STATUS, statusOf, type Submission } from "./addon.ts";
import { shortageIn } from "./shortage.ts";

export interface EndpointEvents {
  onMessage(bytes: number): void;
  onFailed(status: number): void;
}

interface PendingRequest {
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
  /** UCX may touch this until the request's event, whatever happens to the endpoint. */
  readonly memory: unknown;
}

const NOW = Promise.resolve();
/** A test tool may replace it. If the replacement never calls back, the addon delivers instead. */
const nextTick = process.nextTick.bind(process);
/** The statuses that a lack of some resource can cause. */
const SHORTAGES: readonly number[] = [
  STATUS.noResource,
  STATUS.ioError,
  STATUS.noMemory,
  STATUS.sharedSegment,
];
const EVENTS_PER_CALL = 256;
const RUNTIME = Symbol.for("commyard.ucx-runtime.v2");

/** Routes the addon's events to whoever waits for them. One per thread, for both backends. */
export class Runtime {
  readonly addon: Addon;
  readonly endpoints = new Map<Id, EndpointEvents>();
  /** Each gets an endpoint's id, or a negative status. */
  readonly listeners = new Map<Id, (outcome: number) => void>();
  /** Comms on this thread that have a UCX worker of their own. */
  privateWorkers = 0;
  readonly #requests = new Map<Id, PendingRequest>();
  readonly #events = new Float64Array(3 * EVENTS_PER_CALL);
  #hadEvents = false;

  private constructor(addon: Addon) {
    this.addon = addon;
    addon.start((count) => this.#dispatch(count), this.#events);
  }

  /** The addon must have loaded libucp. */
  static of(addon: Addon & { [RUNTIME]?: Runtime }): Runtime {
    return (addon[RUNTIME] ??= new Runtime(addon));
  }

  /** Gives nothing if the transfer is already done. */
  track(submission: Submission, memory: unknown): Promise<void> | undefined {
    if (submission === 0) return undefined;
    if (submission < 0) return Promise.reject(this.errorFor(submission));
    return new Promise((resolve, reject) => {
      this.#requests.set(submission, { resolve, reject, memory });
    });
  }

  /**
   * The program has answered its events, so more are about to come. Waiting for them in a microtask
   * spares the addon a call into JavaScript, which is an eighth of a round trip.
   */
  expectEvents(): void {
    if (this.#hadEvents) nextTick(this.#afterMicrotasks);
    this.#hadEvents = false;
  }

  errorFor(status: number): Error {
    const error = Object.assign(new Error(`UCX reports "${this.addon.statusText(status)}"`), {
      status,
    });
    return SHORTAGES.includes(status) ? this.diagnose(error) : error;
  }

  /** Adds what UCX has logged to an error. Gives a CommError if a resource has run out. */
  diagnose(error: unknown): Error {
    if (error instanceof CommError) return error;
    const log = this.addon.takeLog();
    const account = messageOf(error) + (log.length > 0 ? ` (${log.join("; ")})` : "");
    const diagnosed = shortageIn(account, error) ?? new Error(account, { cause: error });
    return Object.assign(diagnosed, { status: statusOf(error) });
  }

  #dispatch(count: number): void {
    const events = this.#events;
    for (let at = 0; at < 3 * count; at += 3) {
      const kind = events[at];
      const id = events[at + 1]!;
      const value = events[at + 2]!;
      if (kind === EVENT.message) this.endpoints.get(id)?.onMessage(value);
      else if (kind === EVENT.completed) this.#complete(id, value);
      else if (kind === EVENT.failed) this.endpoints.get(id)?.onFailed(value);
      else this.#accept(id, value);
    }
    this.#hadEvents = true;
  }

  /** A tick runs once the program's own microtasks are done. */
  readonly #afterMicrotasks = (): void => void NOW.then(this.#takeNextEvents);

  readonly #takeNextEvents = (): void => {
    const count = this.addon.nextEvents();
    if (count > 0) this.#dispatch(count);
  };

  #complete(id: Id, status: number): void {
    const request = this.#requests.get(id);
    this.#requests.delete(id);
    if (status === 0) request?.resolve();
    else request?.reject(this.errorFor(status));
  }

  #accept(listener: Id, outcome: number): void {
    const accept = this.listeners.get(listener);
    if (accept !== undefined) accept(outcome);
    else if (outcome > 0) this.addon.close(outcome);
  }
}
