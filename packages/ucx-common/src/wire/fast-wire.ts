import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import type { Frame } from "@commyard/core/backend";
import { type Endpoint, LANE } from "../native/endpoint.ts";
import {
  BATCH_BYTES,
  BATCH_HEADER_BYTES,
  BATCH_NUMBER_AT,
  Bytes,
  type FastWireOptions,
  outOfSequence,
} from "./fast-format.ts";
import { FastReceiver } from "./fast-receiver.ts";
import { FastSender } from "./fast-sender.ts";
import { badFraming, Bell, type Wire, type WireHost } from "./wire.ts";

/** News of a lost peer can overtake its last batches. They get this long, renewed by each. */
const LAST_BATCHES_MS = 20;

/** The wire between two commyard peers; fast-format.ts has its layout. */
export class FastWire implements Wire {
  readonly #host: WireHost;
  readonly #sender: FastSender;
  readonly #receiver: FastReceiver;
  readonly #peerDone = new Bell();
  #peerEnded = false;
  #failure: unknown;
  #lossTimer: NodeJS.Timeout | undefined;

  constructor(endpoint: Endpoint, host: WireHost, options: FastWireOptions) {
    this.#host = host;
    const sender = new FastSender(endpoint, options, (error) => this.peerLost(error as Error));
    const receiver = new FastReceiver(endpoint, host, {
      took: (cost) => sender.took(cost),
      ended: () => this.#onEnd(),
      failed: (error) => this.#fail(error),
    });
    this.#sender = sender;
    this.#receiver = receiver;
    const batch = new Bytes(new Uint8Array(BATCH_BYTES));
    let due = 0;
    endpoint.onMessage = (length) => {
      if (length < BATCH_HEADER_BYTES) return this.#fail(badFraming("a batch is cut short"));
      const number = batch.view.getUint32(BATCH_NUMBER_AT, true);
      if (number !== due)
        return this.#fail(outOfSequence(`batch ${number} came in place of ${due}`));
      due = (due + 1) >>> 0;
      if (length > BATCH_HEADER_BYTES) sender.burst.received();
      this.#lossTimer?.refresh();
      sender.credit(batch.view.getFloat64(0, true));
      receiver.take(batch, BATCH_HEADER_BYTES, length);
    };
    endpoint.openStandingReceive(LANE.batch, batch.array);
  }

  send(frames: readonly Frame[]): Promise<void> | undefined {
    return this.#sender.send(frames);
  }

  resume(): void {
    this.#receiver.resume();
  }

  /** The peer sends its own end only after it has read this side's goodbye, so that is the proof. */
  async close(): Promise<void> {
    await this.#sender.end().catch(() => {});
    while (!this.#peerEnded) {
      if (this.#failure !== undefined) throw this.#failure;
      await this.#peerDone.wait();
    }
  }

  peerLost(error: Error): void {
    if (this.#failure !== undefined) return;
    // The extra turn polls UCX again, in case this thread was busy for the whole wait.
    const fail = (): void => void setImmediate(() => this.#fail(error));
    this.#lossTimer ??= setTimeout(fail, LAST_BATCHES_MS).unref();
  }

  stop(error: Error): void {
    this.#failure ??= error;
    clearTimeout(this.#lossTimer);
    this.#sender.stop(error);
    this.#receiver.stop();
    this.#peerDone.ring();
  }

  #onEnd(): void {
    this.#peerEnded = true;
    this.#peerDone.ring();
    this.#host.receiver.end();
  }

  #fail(error: unknown): void {
    if (this.#failure !== undefined) return;
    this.stop(error as Error);
    this.#host.receiver.fail(error);
  }
}
