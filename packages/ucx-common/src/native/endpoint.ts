import type { Frame } from "@commyard/core/backend";
import type { Id } from "./addon.ts";
import type { EndpointEvents, Runtime } from "./runtime.ts";

/** An endpoint's independent, ordered flows. All but the stream are a pair of UCX tags. */
export const LANE = { stream: 0, message: 1, control: 2, batch: 3, bulk: 4 } as const;

/** A UCX endpoint. Transfers give nothing when they are done at once, and never throw. */
export class Endpoint implements EndpointEvents {
  onMessage: (bytes: number) => void = () => {};
  onFailure: (error: Error) => void = () => {};
  /** Set once UCX reports the peer lost, or the endpoint is closed. */
  failure: Error | undefined;
  readonly #runtime: Runtime;
  readonly #id: Id;
  #open = true;

  constructor(runtime: Runtime, id: Id) {
    this.#runtime = runtime;
    this.#id = id;
    runtime.endpoints.set(id, this);
  }

  openLane(lane: number, sendTag: bigint, receiveTag: bigint, numbered = false): void {
    this.#runtime.addon.openLane(this.#id, lane, sendTag, receiveTag, numbered);
  }

  /** Each message on the lane lands in `buffer`, and is valid only during `onMessage`. */
  openStandingReceive(lane: number, buffer: Uint8Array): void {
    this.#runtime.addon.openStandingReceive(this.#id, lane, buffer, buffer.length);
  }

  send(lane: number, frame: Frame, bytes = frame.byteLength): Promise<void> | undefined {
    const runtime = this.#runtime;
    try {
      // V8 has a fast path for a call site with one native target, so this one is not shared.
      return runtime.track(runtime.addon.send(this.#id, lane, memoryOf(frame), bytes), frame);
    } catch (error) {
      return this.#rejection(error);
    }
  }

  /** Completes only once the peer has asked for the message. */
  sendConfirmed(lane: number, frame: Frame): Promise<void> | undefined {
    return this.#transfer(this.#runtime.addon.sendConfirmed, lane, frame);
  }

  /** The message must fill `frame` exactly. What arrived before a failure can still be received. */
  receive(lane: number, frame: Frame): Promise<void> | undefined {
    return this.#transfer(this.#runtime.addon.receive, lane, frame);
  }

  async receiveBytes(lane: number, byteLength: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(byteLength);
    await this.receive(lane, bytes);
    return bytes;
  }

  /** Completes when all that was sent has reached the peer's UCX. */
  flush(): Promise<void> | undefined {
    if (!this.#open) return Promise.reject(this.failure);
    return this.#runtime.track(this.#runtime.addon.flush(this.#id), undefined);
  }

  /** A short message has left, and its reply may follow within microseconds. */
  expectReply(): void {
    this.#runtime.expectEvents();
  }

  /** Ends the receives for which nothing has arrived. */
  cancelReceives(): void {
    if (this.#open) this.#runtime.addon.cancelReceives(this.#id);
  }

  transports(): string[] {
    return this.#open ? this.#runtime.addon.transports(this.#id) : [];
  }

  locations(): [local: string, remote: string] {
    return this.#open ? this.#runtime.addon.locations(this.#id) : ["", ""];
  }

  /** The peer sees a reset. Pending transfers reject when UCX lets go of their memory. */
  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.failure ??= new Error("the UCX endpoint is closed");
    this.#runtime.endpoints.delete(this.#id);
    this.#runtime.addon.close(this.#id);
  }

  onFailed(status: number): void {
    if (this.failure !== undefined) return;
    this.failure = this.#runtime.errorFor(status);
    this.onFailure(this.failure);
  }

  #transfer(
    start: Runtime["addon"]["send"],
    lane: number,
    frame: Frame,
  ): Promise<void> | undefined {
    try {
      return this.#runtime.track(start(this.#id, lane, memoryOf(frame), frame.byteLength), frame);
    } catch (error) {
      return this.#rejection(error);
    }
  }

  /** The addon throws for an endpoint that is closed. */
  #rejection(error: unknown): Promise<never> {
    return Promise.reject(this.#open ? error : this.failure);
  }
}

function memoryOf(frame: Frame): Uint8Array | bigint {
  return ArrayBuffer.isView(frame) ? frame : frame.pointer;
}

/** Waits until UCX has let go of every transfer's memory, and only then reports a failure. */
export async function allTransfers(transfers: (Promise<void> | undefined)[]): Promise<void> {
  const pending = transfers.filter((transfer) => transfer !== undefined);
  if (pending.length <= 1) return pending[0];
  for (const outcome of await Promise.allSettled(pending)) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}
