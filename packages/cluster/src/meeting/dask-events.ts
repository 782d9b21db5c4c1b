import { randomUUID } from "node:crypto";
import type { Comm } from "@commyard/core";
import { deferred, isRecord, waitFor } from "@commyard/core/internal";
import type { Greeted } from "@commyard/dask/internal";
import { type Rpc, rpc } from "@commyard/rpc";
import type { Network } from "../network.ts";
import { CLOSE_WAIT_MS, ignore } from "../deadline.ts";

export interface EventsReceiver {
  event(topic: string, message: unknown): void;
  /** The client that is being followed has gone. */
  followedLeft(): void;
  /** `cause` is undefined if the scheduler shut down normally. */
  ended(cause?: unknown): void;
}

/** A Dask scheduler's event log, used as a client. Every subscriber sees events in the one order. */
export class DaskEvents {
  readonly client = `commyard-${randomUUID()}`;
  readonly #stream: Comm;
  readonly #calls: Rpc;
  readonly #receiver: EventsReceiver;
  readonly #topics = new Set<string>();
  #followed: { client: string; connected: boolean } | undefined;
  readonly #streamEnded = deferred();
  /** The pending flushes, by the made-up key that each asks the scheduler about. */
  readonly #flushes = new Map<string, ReturnType<typeof deferred<void>>>();
  #leaving = false;

  constructor({ address, comm }: Greeted, network: Network, receiver: EventsReceiver) {
    this.#stream = comm;
    this.#calls = rpc(address, network.control);
    this.#receiver = receiver;
  }

  async register(): Promise<void> {
    await this.#stream.write({
      op: "register-client",
      client: this.client,
      versions: {},
      reply: false,
    });
    await this.#stream.read();
    void this.#listen();
  }

  /** Resolves once no later event can be missed. */
  subscribe(topics: readonly string[]): Promise<void> {
    for (const topic of topics) this.#topics.add(topic);
    return this.flush(topics.map((topic) => ({ op: "subscribe-topic", topic })));
  }

  unsubscribe(topics: readonly string[]): void {
    for (const topic of topics) this.#topics.delete(topic);
    this.#stream.write(topics.map((topic) => ({ op: "unsubscribe-topic", topic }))).catch(ignore);
  }

  /** Sends `messages`, and resolves once every event logged so far has come. */
  async flush(messages: readonly object[] = []): Promise<void> {
    // Nothing on a stream has a reply, but a question about an unknown key gets a report.
    const key = `${this.client}-${randomUUID()}`;
    const flushed = deferred();
    this.#flushes.set(key, flushed);
    try {
      // Once this side is leaving it asks for nothing more, and the stream's end rejects the wait.
      if (!this.#leaving || this.#stream.closed) {
        await this.#stream.write([...messages, { op: "report-key", key }]);
      }
      await flushed.promise;
    } finally {
      this.#flushes.delete(key);
    }
  }

  async publish(topic: string, msg: string): Promise<void> {
    await this.#calls.call("log_event", { topic, msg });
  }

  /** The events that the scheduler still has, oldest first. */
  async history(topic: string): Promise<unknown[]> {
    const events = (await this.#calls.call("events", { topic })) as [
      time: number,
      message: unknown,
    ][];
    return events.map(([, message]) => message);
  }

  /** Says whether a client is connected, and watches it. Only one client is watched at a time. */
  async follow(client: string): Promise<boolean> {
    if (this.#followed?.client === client) return this.#followed.connected;
    if (this.#followed !== undefined) this.unsubscribe([this.#followed.client]);
    const followed = { client, connected: true };
    this.#followed = followed;
    // The scheduler logs a client's coming and going under the client's name.
    await this.subscribe([client]);
    const actions = (await this.history(client)).filter(isRecord).map(({ action }) => action);
    if (!actions.includes("add-client") || actions.includes("remove-client"))
      followed.connected = false;
    return followed.connected;
  }

  getMetadata(key: string): Promise<unknown> {
    return this.#calls.call("get_metadata", { keys: [key], default: null });
  }

  async setMetadata(key: string, value: unknown): Promise<void> {
    await this.#calls.call("set_metadata", { keys: [key], value });
  }

  async close(): Promise<void> {
    const signal = AbortSignal.timeout(CLOSE_WAIT_MS);
    // A subscription outlives its client, and the scheduler logs an error if this side hangs up first.
    if (this.#topics.size > 0) this.unsubscribe([...this.#topics]);
    // It also logs one if it still has events for this side when the stream closes.
    const flushed = this.flush();
    this.#leaving = true;
    await waitFor(flushed, "Leaving the scheduler", signal).catch(ignore);
    this.#stream.write([{ op: "close-stream" }]).catch(ignore);
    await waitFor(this.#streamEnded.promise, "Leaving the scheduler", signal).catch(ignore);
    await Promise.allSettled([this.#stream.close({ signal }), this.#calls.close({ signal })]);
  }

  async #listen(): Promise<void> {
    try {
      for (;;) {
        const batch = await this.#stream.read();
        for (const report of [batch].flat().filter(isRecord)) this.#dispatch(report);
      }
    } catch (error) {
      this.#streamEnded.resolve();
      for (const flush of this.#flushes.values()) flush.reject(error);
      this.#receiver.ended(error);
    }
  }

  #dispatch({ op, topic, event, key, keys }: Readonly<Record<string, unknown>>): void {
    for (const each of [key, keys].flat()) this.#flushes.get(each as string)?.resolve();
    if (op === "close" || op === "stream-closed") {
      this.#streamEnded.resolve();
      this.#receiver.ended();
    }
    if (op !== "event" || typeof topic !== "string" || !Array.isArray(event)) return;
    const message: unknown = event[1];
    if (topic !== this.#followed?.client) this.#receiver.event(topic, message);
    else if (isRecord(message) && message.action === "remove-client") {
      this.#followed.connected = false;
      this.#receiver.followedLeft();
    }
  }
}
