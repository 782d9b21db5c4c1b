import { randomUUID } from "node:crypto";
import { type Comm, CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/internal";
import { idOf, isKey, type Key } from "./keys.ts";
import { throwIfErrorReply } from "@commyard/rpc/internal";
import { isRecord } from "./messages.ts";
import { ignore, untilAborted } from "./waits.ts";

export type StreamMessage = Readonly<Record<string, unknown>>;
/** Called with each report about a watched key, and with nothing when the stream ends. */
type Watcher = (report?: StreamMessage) => void;

/** The connection that makes a client known to a scheduler. When it ends, the client's data goes. */
export class ClientStream {
  readonly #comm: Comm;
  readonly #watchers = new Map<string, Set<Watcher>>();
  readonly #finished: Promise<void>;
  #endedBy: CommError | undefined;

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

  throwIfEnded(): void {
    if (this.#endedBy !== undefined) throw this.#endedBy;
  }

  /** A failed write ends the comm, which the reading side then reports. */
  send(...messages: StreamMessage[]): void {
    this.#comm.write(messages).catch(ignore);
  }

  /** Gives the function that stops watching. */
  watch(key: Key, watcher: Watcher): () => void {
    const id = idOf(key);
    const watchers = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, watchers.add(watcher));
    return () => {
      if (watchers.delete(watcher) && watchers.size === 0) this.#watchers.delete(id);
    };
  }

  /** Asks for the report on a key that is finished, failed or unknown; others have none. */
  async report(key: Key, signal?: AbortSignal): Promise<StreamMessage | undefined> {
    let latest: StreamMessage | undefined;
    const unwatch = this.watch(key, (report) => (latest = report));
    this.send({ op: "report-key", key });
    await this.flush(signal).finally(unwatch);
    return latest;
  }

  /** Resolves once the scheduler has acted on all that was sent. */
  async flush(signal?: AbortSignal): Promise<void> {
    this.throwIfEnded();
    // Nothing on a stream has a reply, but a question about an unknown key gets a report.
    const key = `commyard-flush-${randomUUID()}`;
    let unwatch = ignore;
    const reported = new Promise((resolve) => (unwatch = this.watch(key, resolve)));
    this.send({ op: "report-key", key });
    await untilAborted(reported, "Waiting for the scheduler", signal).finally(unwatch);
    this.throwIfEnded();
  }

  /** Resolves once the scheduler has let go of the client's data, or `signal` aborts. */
  async close(signal: AbortSignal): Promise<void> {
    this.send({ op: "close-client" }, { op: "close-stream" });
    await untilAborted(this.#finished, "Closing", signal).catch(ignore);
    this.#comm.abort();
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
      cause = error;
    }
    const why = cause === undefined ? "it was closed" : messageOf(cause);
    this.#endedBy = new CommError(
      "ERR_COMM_CLOSED",
      `The client is no longer registered at ${this.#comm.peerAddress}, and its data is gone. Connect a new client. Reason: ${why}`,
      { cause },
    );
    for (const watchers of this.#watchers.values()) for (const watcher of watchers) watcher();
  }

  #dispatch(report: StreamMessage): void {
    const keys: unknown[] = Array.isArray(report.keys) ? report.keys : [report.key];
    for (const key of keys.filter(isKey)) {
      for (const watcher of this.#watchers.get(idOf(key)) ?? []) watcher(report);
    }
  }
}
