import { randomUUID } from "node:crypto";
import type { Comm } from "@commyard/core";
import { deferred, isRecord } from "@commyard/core/internal";
import { type Rpc, rpc } from "@commyard/dask";
import type { Network } from "../network.ts";
import { FAREWELL_MS, ignore } from "../waits.ts";
import type { Greeted } from "./greet.ts";

export interface EventsReceiver {
  event(topic: string, message: unknown): void;
  clientRemoved(client: string): void;
  /** With no cause, the scheduler shut down in good order. */
  ended(cause?: unknown): void;
}

/** The topic on which a scheduler reports, among much else, each client that goes. */
const EVERYTHING = "all";

/** A Dask scheduler's event log, used as a client. Every subscriber sees events in the one order. */
export class DaskEvents {
  readonly client = `commyard-${randomUUID()}`;
  readonly #stream: Comm;
  readonly #calls: Rpc;
  readonly #receiver: EventsReceiver;
  #flush: { key: string; resolve(): void; reject(error: unknown): void } | undefined;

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
    await this.subscribe([EVERYTHING]);
  }

  /** Resolves once no later event can be missed. One call at a time. */
  async subscribe(topics: readonly string[]): Promise<void> {
    // Nothing on a stream has a reply, but a question about an unknown key gets a report.
    const key = `${this.client}-${randomUUID()}`;
    const { promise, ...settlers } = deferred();
    this.#flush = { key, ...settlers };
    await this.#stream.write([
      ...topics.map((topic) => ({ op: "subscribe-topic", topic })),
      { op: "report-key", key },
    ]);
    await promise;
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

  async isConnected(client: string): Promise<boolean> {
    const actions = (await this.history(client)).filter(isRecord).map(({ action }) => action);
    return actions.includes("add-client") && !actions.includes("remove-client");
  }

  getMetadata(key: string): Promise<unknown> {
    return this.#calls.call("get_metadata", { keys: [key], default: null });
  }

  async setMetadata(key: string, value: unknown): Promise<void> {
    await this.#calls.call("set_metadata", { keys: [key], value });
  }

  async close(): Promise<void> {
    const signal = AbortSignal.timeout(FAREWELL_MS);
    this.#stream.write([{ op: "close-stream" }]).catch(ignore);
    await Promise.allSettled([this.#stream.close({ signal }), this.#calls.close({ signal })]);
  }

  async #listen(): Promise<void> {
    try {
      for (;;) {
        const batch = await this.#stream.read();
        for (const report of [batch].flat().filter(isRecord)) this.#dispatch(report);
      }
    } catch (error) {
      this.#flush?.reject(error);
      this.#receiver.ended(error);
    }
  }

  #dispatch({ op, topic, event, key, keys }: Readonly<Record<string, unknown>>): void {
    if (this.#flush !== undefined && [key, keys].flat().includes(this.#flush.key))
      this.#flush.resolve();
    if (op === "close" || op === "stream-closed") this.#receiver.ended();
    if (op !== "event" || typeof topic !== "string" || !Array.isArray(event)) return;
    const message: unknown = event[1];
    if (topic !== EVERYTHING) this.#receiver.event(topic, message);
    else if (isRecord(message) && message.action === "remove-client") {
      this.#receiver.clientRemoved(String(message.client));
    }
  }
}
