import type { Comm, CommHandler } from "@commyard/core";
import { deferred, type Deferred, onAbort, waitFor } from "@commyard/core/internal";
import type { MemberComm } from "./types.ts";

/** Holds comms that arrive before anyone asks for them. */
export class Incoming {
  readonly #queued: MemberComm[] = [];
  readonly #waiting = new Set<Deferred<MemberComm>>();
  readonly #handler = deferred<CommHandler>();
  #failure: Error | undefined;

  /** For the listener. Comms wait here until `open` has said where they go. */
  readonly receive = async (comm: Comm): Promise<unknown> => {
    const handler = await this.#handler.promise.catch(() => undefined);
    return handler === undefined ? comm.abort() : handler(comm);
  };

  open(handler: CommHandler): void {
    this.#handler.resolve(handler);
  }

  /** Keeps a comm for `take`. */
  put(comm: MemberComm): void {
    const [waiter] = this.#waiting;
    if (waiter === undefined) return void this.#queued.push(comm);
    this.#waiting.delete(waiter);
    waiter.resolve(comm);
  }

  async take(signal: AbortSignal | undefined): Promise<MemberComm> {
    const queued = signal?.aborted === true ? undefined : this.#queued.shift();
    if (queued !== undefined) return queued;
    if (this.#failure !== undefined) throw this.#failure;
    const waiter = deferred<MemberComm>();
    const withdraw = (): void => void this.#waiting.delete(waiter);
    this.#waiting.add(waiter);
    const unwatch = onAbort(signal, withdraw);
    try {
      return await waitFor(waiter.promise, "Waiting for an incoming comm", signal);
    } catch (error) {
      // A comm that arrives just as the wait is cancelled goes to the next caller.
      waiter.promise.then(
        (comm) => this.put(comm),
        () => {},
      );
      throw error;
    } finally {
      withdraw();
      unwatch();
    }
  }

  /** Fails every `take` that would have to wait. */
  stopWaiting(error: Error): void {
    this.#failure ??= error;
    for (const waiter of this.#waiting) waiter.reject(error);
  }

  close(error: Error): void {
    this.#queued.length = 0;
    this.#failure = error;
    this.#handler.reject(error);
    this.stopWaiting(error);
  }
}
