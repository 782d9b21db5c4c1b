import type { Comm, WaitOptions } from "@commyard/core";
import { isMultiplexed } from "../protocol.ts";
import { CallLimit } from "./call-limit.ts";
import { DaskCaller } from "./dask-caller.ts";
import { Lane } from "./lane.ts";
import { MultiplexedCaller } from "./multiplexed-caller.ts";
import type { Carrier, OutgoingCall } from "./outgoing-call.ts";

/** How a peer reaches its server. */
export interface Connector {
  readonly maxConnections: number;
  /** The most plain calls in flight in the multiplexed protocol. */
  readonly maxCalls?: number | undefined;
  /** How long a dial goes on with no call waiting, so that calls with short timeouts can connect. */
  readonly lingerMs: number;
  /** A comm that is open already. */
  readonly first?: Comm;
  /** `offer` says whether to offer the multiplexed protocol. */
  dial(signal: AbortSignal, offer: boolean): Promise<Comm>;
}

/** On these a large message takes no time in transit, and `allocate` is tied to one comm. */
const IN_MEMORY_BACKENDS = ["shm", "inproc"];

/**
 * Picks a connection for each call. A comm sends whole messages in order, so streams and bulky
 * operations get a second one, and small calls never wait behind their data.
 */
export class Router {
  readonly #connector: Connector;
  readonly #main: Lane;
  readonly #bulk: Lane;
  readonly #dask: DaskCaller;
  readonly #limit: CallLimit | undefined;
  readonly #carriers = new Set<Carrier>();
  /** Operations whose arguments or results have been large. */
  readonly #bulkyOperations = new Set<string>();
  #usesBulkLane = false;

  constructor(connector: Connector) {
    const { first, maxConnections, maxCalls, lingerMs } = connector;
    this.#connector = connector;
    this.#dask = new DaskCaller((signal) => connector.dial(signal, false), maxConnections);
    this.#carriers.add(this.#dask);
    if (maxCalls !== undefined) this.#limit = new CallLimit(maxCalls, (call) => this.submit(call));
    const open = (signal: AbortSignal) => this.#open(signal);
    this.#bulk = new Lane({ open, lingerMs, deliver: (call, carrier) => carrier.start(call) });
    this.#main = new Lane({
      open,
      lingerMs,
      deliver: (call, carrier) => this.#route(call, carrier),
      first: first && this.#carrierFor(first),
    });
  }

  /** The comm of ordinary calls, while there is one. */
  get comm(): Comm | undefined {
    return this.#main.carrier?.comm;
  }

  submit(call: OutgoingCall): void {
    this.#main.submit(call);
  }

  async close(error: Error, options: WaitOptions): Promise<void> {
    for (const holder of [this.#limit, this.#main, this.#bulk]) holder?.rejectWaiting(error);
    await Promise.all([...this.#carriers].map((carrier) => carrier.close(error, options)));
  }

  #route(call: OutgoingCall, main: Carrier): void {
    const limited = main !== this.#dask && call.request.kind === "call";
    if (limited && this.#limit?.admit(call) === false) return;
    if (this.#isBulky(call)) this.#bulk.submit(call);
    else main.start(call);
  }

  #isBulky({ request: { op, kind, inputs } }: OutgoingCall): boolean {
    // Notifications stay in order with each other and ahead of later calls.
    if (!this.#usesBulkLane || kind === "notify") return false;
    return kind === "stream" || inputs !== undefined || this.#bulkyOperations.has(op);
  }

  async #open(signal: AbortSignal): Promise<Carrier> {
    const comm = await this.#connector.dial(signal, true);
    if (signal.aborted) comm.abort();
    signal.throwIfAborted();
    return this.#carrierFor(comm);
  }

  #carrierFor(comm: Comm): Carrier {
    const multiplexed = isMultiplexed(comm);
    this.#usesBulkLane =
      multiplexed &&
      this.#connector.maxConnections > 1 &&
      !IN_MEMORY_BACKENDS.includes(comm.info.backend);
    if (!multiplexed) return this.#dask.adopt(comm);
    const caller = new MultiplexedCaller(comm, this.#bulkyOperations);
    this.#carriers.add(caller);
    void caller.ended.then(() => this.#carriers.delete(caller));
    return caller;
  }
}
