import { clearTimeout, setTimeout } from "node:timers";
import type { Frame } from "@commyard/core/backend";
import { STATUS, statusOf } from "../native/addon.ts";
import { allTransfers, type Endpoint, LANE } from "../native/endpoint.ts";
import type { DaskLayout } from "./dask-layout.ts";
import type { Dialect } from "./peer-info.ts";
import { badFraming, Bell, plannedBytes, planOf, type Wire, type WireHost } from "./wire.ts";

/** UCX queues short messages at the peer without limit, so every so often one waits to be read. */
const UNCONFIRMED_BYTES = 1024 * 1024;
const OVERHEAD_BYTES = 4096;
const CONTROL_BYTES = 16;
const SHUTDOWN = 1n;
/** UCX never finishes a receive that it began from a peer that then died. */
const STUCK_RECEIVE_MS = 500;

/** Dask's own framing over UCX, which every connection starts in and Python peers stay in. */
export class DaskWire implements Wire {
  readonly #endpoint: Endpoint;
  readonly #host: WireHost;
  readonly #layout: DaskLayout;
  readonly #dialect: Dialect;
  readonly #unpaused = new Bell();
  #unconfirmed = 0;
  /** Counts of UCX messages, for UCX-Py's control message. */
  #sent = 0;
  #received = 0;
  #closeAfter = Infinity;
  #stopped = false;
  #stuckTimer: NodeJS.Timeout | undefined;

  constructor(endpoint: Endpoint, host: WireHost, layout: DaskLayout, dialect: Dialect) {
    this.#endpoint = endpoint;
    this.#host = host;
    this.#layout = layout;
    this.#dialect = dialect;
    this.#readMessages().catch((error: unknown) => this.#onReadError(error));
    if (dialect === "ucx-py") this.#readControl().catch(() => {});
  }

  send(frames: readonly Frame[]): Promise<void> {
    const bodies = frames.filter((frame) => frame.byteLength > 0 || this.#layout.sendsEmptyFrames);
    this.#unconfirmed += plannedBytes(frames) + OVERHEAD_BYTES;
    const confirm = this.#unconfirmed > UNCONFIRMED_BYTES;
    if (confirm) this.#unconfirmed = 0;
    return this.#sendAll([...this.#layout.announce(frames.map(planOf)), ...bodies], confirm);
  }

  resume(): void {
    this.#unpaused.ring();
    this.#stuckTimer?.refresh();
  }

  async close(): Promise<void> {
    this.#stopped = true;
    await this.#endpoint.flush();
    // The peer has every message by now, and may hang up as soon as it reads this.
    await this.#announceClose().catch(() => {});
  }

  peerLost(error: Error): void {
    this.#endpoint.cancelReceives();
    this.#stuckTimer = setTimeout(() => {
      if (!this.#host.paused) this.#onReadError(error);
    }, STUCK_RECEIVE_MS).unref();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#stuckTimer);
    this.#stuckTimer = undefined;
    this.#unpaused.ring();
  }

  #sendAll(messages: readonly Frame[], confirmFirst: boolean): Promise<void> {
    this.#sent += messages.length;
    return allTransfers(
      messages.map((message, index) =>
        index === 0 && confirmFirst
          ? this.#endpoint.sendConfirmed(LANE.message, message)
          : this.#endpoint.send(LANE.message, message),
      ),
    );
  }

  async #announceClose(): Promise<void> {
    await this.#sendAll(this.#layout.announceClose(), false);
    if (this.#dialect === "ucx-py") {
      const control = Buffer.alloc(CONTROL_BYTES);
      control.writeBigUInt64LE(SHUTDOWN, 0);
      control.writeBigUInt64LE(BigInt(this.#sent), 8);
      await this.#endpoint.send(LANE.control, control);
    }
    await this.#endpoint.flush();
  }

  async #readMessages(): Promise<void> {
    const { receiver } = this.#host;
    const receiveBytes = (byteLength: number): Promise<Buffer> =>
      this.#receive(Buffer.allocUnsafe(byteLength));
    while ((await this.#mayRead()) && this.#received < this.#closeAfter) {
      const plans = await this.#layout.read(receiveBytes, receiver);
      if (plans === undefined) break;
      receiver.admit(plans.length, plannedBytes(plans));
      if (!(await this.#mayRead())) return;
      const frames: Frame[] = [];
      for (const { byteLength, onDevice } of plans) {
        const frame = onDevice
          ? await receiver.allocateDevice(byteLength)
          : receiver.allocate(byteLength);
        if (byteLength > 0 || this.#layout.sendsEmptyFrames) await this.#receive(frame);
        frames.push(frame);
      }
      receiver.message(frames);
    }
    if (!this.#stopped) receiver.end();
  }

  async #mayRead(): Promise<boolean> {
    while (this.#host.paused && !this.#stopped) await this.#unpaused.wait();
    return !this.#stopped;
  }

  async #receive<Target extends Frame>(target: Target): Promise<Target> {
    await this.#endpoint.receive(LANE.message, target);
    this.#received += 1;
    this.#host.receiver.progress();
    this.#stuckTimer?.refresh();
    return target;
  }

  /** UCX-Py's own close: "stop once you have had this many messages". */
  async #readControl(): Promise<void> {
    const control = await this.#endpoint.receiveBytes(LANE.control, CONTROL_BYTES);
    if (control.readBigUInt64LE(0) !== SHUTDOWN) return;
    this.#closeAfter = Number(control.readBigUInt64LE(8));
    if (this.#received >= this.#closeAfter) this.#endpoint.cancelReceives();
  }

  #onReadError(error: unknown): void {
    if (this.#stopped) return;
    const { receiver } = this.#host;
    const status = statusOf(error);
    if (this.#received >= this.#closeAfter) receiver.end();
    else if (status === STATUS.truncated)
      receiver.fail(badFraming("a message has an unexpected length"));
    else receiver.fail(status === undefined ? error : (this.#endpoint.failure ?? error));
  }
}
