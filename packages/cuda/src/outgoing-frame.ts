import type { DeviceLease } from "@commyard/core/backend";
import type { Allocation } from "./allocation.ts";

/** One transfer's hold on a buffer's memory. Releasing it also ends its waits. */
export class OutgoingFrame implements DeviceLease {
  readonly pointer: bigint;
  readonly byteLength: number;
  readonly shareable: boolean;
  readonly #allocation: Allocation;
  #waits: AbortController | undefined;
  #released = false;

  constructor(allocation: Allocation) {
    allocation.hold();
    this.#allocation = allocation;
    this.pointer = allocation.pointer;
    this.byteLength = allocation.byteLength;
    this.shareable = allocation.shareable;
  }

  ready(): Promise<void> | undefined {
    return this.#allocation.ready(this.#signalIfBusy());
  }

  copyTo(host: Uint8Array): Promise<void> {
    return this.#allocation.download(host, this.#signalIfBusy());
  }

  ticket(): Uint8Array | undefined {
    return this.#allocation.ticket();
  }

  release(): void {
    if (this.#released) return;
    this.#released = true;
    this.#waits?.abort();
    this.#allocation.release();
  }

  /** Made at first need: an AbortController costs microseconds, and most sends never wait. */
  #signalIfBusy(): AbortSignal | undefined {
    return this.#allocation.isBusy() ? (this.#waits ??= new AbortController()).signal : undefined;
  }
}
