import { performance } from "node:perf_hooks";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { DeviceFrame } from "@commyard/core/backend";
import { abortedError } from "@commyard/core/internal";
import { addon, type Block } from "./addon.ts";
import { mapTicket } from "./ipc.ts";

/** A wait polls on every turn of the event loop for this long, and then once per millisecond. */
const EAGER_POLLING_MS = 1;

/** What keeps memory from another addon valid, and how to say that we are done with it. */
export interface Lender {
  readonly owner?: unknown;
  readonly onRelease?: (() => void) | undefined;
}

/** Device memory, freed when its buffer and every transfer have let go of it. */
export class Allocation implements DeviceFrame {
  readonly block: Block;
  readonly pointer: bigint;
  readonly byteLength: number;
  readonly shareable: boolean;
  /** Whether the program has the pointer, without which it cannot change the memory. */
  isExposed: boolean;
  /** The buffers that stand for it. There are several while a snapshot needs no copy. */
  buffers = 0;
  readonly #lender: Lender | undefined;
  #holders = 1;
  #mayHaveWork = false;

  constructor(block: Block, byteLength: number, lender?: Lender) {
    this.block = block;
    this.pointer = addon().pointerOf(block);
    this.byteLength = byteLength;
    this.shareable = lender === undefined || addon().isShareable(block);
    this.#lender = lender;
    this.isExposed = lender !== undefined;
  }

  hold(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders > 0) return;
    // The pool tracks work on its own memory. For borrowed memory, a poll holds it until the work ends.
    if (this.#lender !== undefined && this.#stillWorking()) {
      return void this.#poll(undefined).catch(() => {});
    }
    addon().release(this.block);
    // In a microtask of its own, so that an error from it cannot break the transfer that ended.
    if (this.#lender?.onRelease) void Promise.resolve().then(this.#lender.onRelease);
  }

  recordWork(stream: bigint): void {
    if (this.byteLength === 0) return;
    addon().recordWork(this.block, stream);
    this.#mayHaveWork = true;
  }

  /**
   * Waits for the recorded work; returns nothing if there is none. It polls, because a blocked
   * thread could not be cancelled and would starve Node's small thread pool.
   */
  ready(signal?: AbortSignal): Promise<void> | undefined {
    return this.isBusy() ? this.#poll(signal) : undefined;
  }

  /** For memory that nobody else has yet: it is released if the copy fails. */
  async fill(host: Uint8Array): Promise<void> {
    try {
      await addon().upload(this.block, host);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  ticket(): Uint8Array | undefined {
    try {
      return addon().ticketOf(this.block);
    } catch {
      // Some platforms, such as Jetson, have no CUDA IPC. The caller stages the data instead.
      return undefined;
    }
  }

  /** As `fill`, from another process's GPU memory. */
  async copyFrom(ticket: Uint8Array): Promise<void> {
    try {
      while (!addon().copyFromTicket(this.block, ticket)) await mapTicket(ticket);
      this.#mayHaveWork = true;
      await this.ready();
    } catch (error) {
      this.release();
      throw error;
    }
  }

  async download(host: Uint8Array, signal?: AbortSignal): Promise<void> {
    this.hold();
    try {
      await this.ready(signal);
      await addon().download(this.block, host);
    } finally {
      this.release();
    }
  }

  isBusy(): boolean {
    this.#mayHaveWork &&= !addon().workFinished(this.block);
    return this.#mayHaveWork;
  }

  #stillWorking(): boolean {
    try {
      return this.isBusy();
    } catch {
      // A CUDA error also means that the work has ended.
      return false;
    }
  }

  async #poll(signal: AbortSignal | undefined): Promise<void> {
    const start = performance.now();
    this.hold();
    try {
      do {
        if (signal?.aborted) throw abortedError("The wait for GPU work", signal);
        await (performance.now() - start < EAGER_POLLING_MS ? setImmediate() : setTimeout(1));
      } while (this.isBusy());
    } finally {
      this.release();
    }
  }
}
