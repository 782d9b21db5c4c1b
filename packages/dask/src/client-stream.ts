import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers";
import { type Comm, CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/backend";
import { type Deferred, deferred, isRecord, untilAborted } from "@commyard/core/internal";
import { throwIfErrorReply } from "@commyard/rpc/internal";
import { ignore } from "./polling.ts";

export type StreamMessage = Readonly<Record<string, unknown>>;

/** Items that go to the scheduler in one message. */
interface Batch {
  readonly tag: unknown;
  readonly items: unknown[];
  readonly toMessage: (items: never[]) => StreamMessage;
}

/** The connection that registers a client. When it ends, the scheduler frees the client's data. */
export class ClientStream {
  /** Called with each message of the scheduler. */
  onReport: (report: StreamMessage) => void = ignore;
  readonly #comm: Comm;
  readonly #end = new AbortController();
  readonly #finished: Promise<void>;
  /** The pending flushes, by the made-up key that each asks the scheduler about. */
  readonly #flushes = new Map<unknown, Deferred<void>>();
  #unsent: Batch[] = [];
  /** The latest flush, unless something was sent after it. */
  #flushed: Promise<void> | undefined = Promise.resolve();
  #writeFailure: unknown;

  static async register(
    comm: Comm,
    clientId: string,
    signal: AbortSignal | undefined,
  ): Promise<ClientStream> {
    try {
      await comm.write({ op: "identity" }, { signal });
      const identity = await comm.read({ signal });
      // Any other server would ignore the registration, and leave the client waiting.
      if (!isRecord(identity) || typeof identity.workers !== "object") {
        const type = quote(String(isRecord(identity) ? identity.type : typeof identity));
        const message = `${comm.peerAddress} is a ${type} and not a Dask scheduler. Connect to the scheduler's address.`;
        throw new CommError("ERR_PROTOCOL", message);
      }
      const op = "register-client";
      await comm.write({ op, client: clientId, versions: {}, reply: false }, { signal });
      throwIfErrorReply(await comm.read({ signal }), op, comm.peerAddress);
      return new ClientStream(comm);
    } catch (error) {
      comm.abort();
      throw error;
    }
  }

  private constructor(comm: Comm) {
    this.#comm = comm;
    this.#finished = this.#dispatchReports();
  }

  /** Aborts when the stream ends, with the error that says why. */
  get ended(): AbortSignal {
    return this.#end.signal;
  }

  /** Whether frames can come from the scheduler in GPU memory. */
  get takesGpuFrames(): boolean {
    return this.#comm.info.details.cuda === true;
  }

  /** Messages leave in order, at the end of this turn of the event loop. */
  send(message: StreamMessage): void {
    this.sendBatched(message, undefined, () => message);
  }

  /** Items of one tag that are sent one after another become one message. */
  sendBatched<Item>(tag: unknown, item: Item, toMessage: (items: Item[]) => StreamMessage): void {
    this.#flushed = undefined;
    const last = this.#unsent.at(-1);
    if (last === undefined) setImmediate(() => this.#write());
    if (last !== undefined && last.tag === tag) last.items.push(item);
    else this.#unsent.push({ tag, items: [item], toMessage });
  }

  /** Resolves once the scheduler has acted on all that was sent. */
  async flush(signal?: AbortSignal): Promise<void> {
    this.ended.throwIfAborted();
    if (this.#flushed === undefined) {
      // Nothing on a stream has a reply, but a question about an unknown key gets a report.
      const key = `commyard-flush-${randomUUID()}`;
      const reported = deferred();
      this.#flushes.set(key, reported);
      this.send({ op: "report-key", key });
      this.#flushed = reported.promise;
    }
    await untilAborted(this.#flushed, "Waiting for the scheduler", signal);
  }

  /** Resolves once the scheduler has let go of the client's data, or `signal` aborts. */
  async close(signal: AbortSignal | undefined): Promise<void> {
    this.send({ op: "close-client" });
    this.send({ op: "close-stream" });
    await untilAborted(this.#finished, "Closing", signal).catch(ignore);
    this.#comm.abort();
  }

  #write(): void {
    const batches = this.#unsent;
    this.#unsent = [];
    const write = async () =>
      this.#comm.write(batches.map(({ items, toMessage }) => toMessage(items as never[])));
    // A refused write leaves the comm open, so end it, or callers would wait for ever for its
    // effect.
    write().catch((error: unknown) => {
      this.#writeFailure ??= error;
      this.#comm.abort();
    });
  }

  async #dispatchReports(): Promise<void> {
    let cause: unknown;
    try {
      for await (const batch of this.#comm) {
        const reports = (Array.isArray(batch) ? batch : [batch]).filter(isRecord);
        for (const report of reports) this.#dispatch(report);
        if (reports.some(({ op }) => op === "stream-closed")) break;
      }
    } catch (error) {
      cause = this.#writeFailure ?? error;
    }
    const why = cause === undefined ? "it was closed" : messageOf(cause);
    const error = new CommError(
      "ERR_COMM_CLOSED",
      `The client is no longer registered at ${this.#comm.peerAddress}, and its data is gone. Connect a new client. Reason: ${why}`,
      { cause },
    );
    this.#end.abort(error);
    for (const flush of this.#flushes.values()) flush.reject(error);
  }

  #dispatch(report: StreamMessage): void {
    const key: unknown = Array.isArray(report.keys) ? report.keys[0] : report.key;
    this.#flushes.get(key)?.resolve();
    if (!this.#flushes.delete(key)) this.onReport(report);
  }
}
