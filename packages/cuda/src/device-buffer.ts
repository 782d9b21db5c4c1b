import { inspect } from "node:util";

import type { AllocateOptions, WaitOptions } from "@commyard/core";
import {
  CommError,
  type DeviceLayout,
  type DeviceLease,
  LEASE_DEVICE_ARRAY,
  SNAPSHOT_DEVICE_ARRAY,
} from "@commyard/core/backend";
import { abortedError, bytesOf, pinLease } from "@commyard/core/internal";
import { addon } from "./addon.ts";
import { allocate, allocateSync, copySync } from "./allocate.ts";
import { Allocation } from "./allocation.ts";
import { badArgument, checkHandle, refuseUnknownOptions } from "./arguments.ts";
import { openContextSync } from "./context.ts";
import { OutgoingFrame } from "./outgoing-frame.ts";
import { dtypeOf, hostArrayOf, layoutOf, type HostArray } from "./layout.ts";

export interface DeviceBufferLayout {
  /** A NumPy type string, such as `<f4`. The default is `|u1`, plain bytes. */
  readonly dtype?: string | undefined;
  /** In C order. */
  readonly shape: readonly number[];
}

export interface WrapOptions extends DeviceBufferLayout {
  /** A `CUdeviceptr` on this process's device. */
  readonly pointer: bigint;
  /** The `CUstream` whose queued work produces the contents. `0n` is the default stream. */
  readonly stream?: bigint | undefined;
  /** Kept from the garbage collector for as long as the memory is in use. */
  readonly owner?: unknown;
  /** Called once the buffer is disposed and no transfer or recorded work uses the memory. */
  readonly onRelease?: (() => void) | undefined;
}

const CONSTRUCTING = Symbol("constructing");

/** Hands filled memory to a new buffer. */
export let bufferOf: (allocation: Allocation, layout: DeviceLayout) => DeviceBuffer;

/** An array in GPU memory, which a message can carry. */
export class DeviceBuffer implements Disposable {
  /** A NumPy type string, such as `<f4`. */
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly byteLength: number;
  #allocation: Allocation | undefined;

  private constructor(key: symbol, allocation: Allocation, layout: DeviceLayout) {
    if (key !== CONSTRUCTING) {
      throw new CommError("ERR_BAD_ARGUMENT", "Use DeviceBuffer.allocate, .from or .wrap.");
    }
    this.dtype = layout.dtype;
    this.shape = Object.freeze([...layout.shape]);
    this.byteLength = allocation.byteLength;
    this.#use(allocation);
    Object.freeze(this);
  }

  static {
    bufferOf = (allocation, layout) => new DeviceBuffer(CONSTRUCTING, allocation, layout);
  }

  /** Holds for buffers made by any installed copy of this package. */
  static [Symbol.hasInstance](value: unknown): value is DeviceBuffer {
    return typeof value === "object" && value !== null && LEASE_DEVICE_ARRAY in value;
  }

  /**
   * Zeros from the device pool: so many bytes, or an array. It blocks to zero them, to make the
   * context and to grow the pool. Throws `ERR_OUT_OF_MEMORY` if the pool is full.
   */
  static allocate(size: number | DeviceBufferLayout, options: AllocateOptions = {}): DeviceBuffer {
    const request = typeof size === "number" ? { shape: [size] } : size;
    refuseUnknownOptions("DeviceBuffer.allocate", request, ["dtype", "shape"]);
    refuseUnknownOptions("DeviceBuffer.allocate", options, ["zero"]);
    const { zero = true } = options;
    if (typeof zero !== "boolean") throw badArgument("zero", zero, "true or false");
    const layout = layoutOf(request);
    return bufferOf(allocateSync(layout.byteLength, zero), layout);
  }

  /** A copy of `data`, made off the event loop. Leave `data` alone until the promise settles. */
  static async from(
    data: HostArray,
    options: Partial<DeviceBufferLayout> & WaitOptions = {},
  ): Promise<DeviceBuffer> {
    refuseUnknownOptions("DeviceBuffer.from", options, ["dtype", "shape", "signal"]);
    const { shape, signal } = options;
    const ownDtype = dtypeOf(data);
    const dtype = options.dtype ?? ownDtype;
    const itemSize = layoutOf({ dtype, shape: [] }).byteLength;
    const layout = layoutOf({ dtype, shape: shape ?? [Math.ceil(data.byteLength / itemSize)] });
    if (layout.byteLength !== data.byteLength) {
      throw new CommError(
        "ERR_BAD_ARGUMENT",
        `A ${layout.dtype} array of shape [${layout.shape.join(", ")}] takes ` +
          `${layout.byteLength} bytes, but the data has ${data.byteLength}.`,
      );
    }
    if (signal?.aborted) throw abortedError("DeviceBuffer.from", signal);
    const host = attachedBytesOf(data);
    // The data may belong to a message that is released meanwhile.
    const unpin = pinLease(host.buffer);
    try {
      const allocation = await allocate(layout.byteLength, {
        keepWaiting: () => addon().poolStatistics().pendingBytes > 0,
        holdsProcess: true,
        signal,
      });
      await allocation.fill(host);
      return bufferOf(allocation, layout);
    } finally {
      unpin();
    }
  }

  /** Another addon's GPU memory, without a copy. Disposing the buffer does not free it. */
  static wrap(options: WrapOptions): DeviceBuffer {
    const known = ["pointer", "dtype", "shape", "stream", "owner", "onRelease"];
    refuseUnknownOptions("DeviceBuffer.wrap", options, known);
    const { stream, owner, onRelease } = options;
    const pointer = checkHandle("pointer", options.pointer);
    if (onRelease !== undefined && typeof onRelease !== "function") {
      throw badArgument("onRelease", onRelease, "a function");
    }
    const layout = layoutOf(options);
    openContextSync();
    const block = addon().borrow(pointer, layout.byteLength);
    const buffer = bufferOf(new Allocation(block, layout.byteLength, { owner, onRelease }), layout);
    if (stream !== undefined) buffer.recordStream(stream);
    return buffer;
  }

  /** The `CUdeviceptr`, for another addon. Valid until the buffer is disposed or collected. */
  get pointer(): bigint {
    // A snapshot keeps the memory as it is, so this buffer moves on to a copy.
    if (this.#live().buffers > 1) this.#use(copySync(this.#live()));
    const allocation = this.#live();
    allocation.isExposed = true;
    return allocation.pointer;
  }

  get disposed(): boolean {
    return this.#allocation === undefined;
  }

  /**
   * Call it after queueing work on `stream` that reads or writes this buffer. Sends and copies then
   * wait for that work, and so does reuse of the memory after a dispose.
   */
  recordStream(stream: bigint): void {
    this.#live().recordWork(checkHandle("stream", stream));
  }

  /** Makes what is queued on `stream` from now on run after the recorded work. Does not block. */
  orderStream(stream: bigint): void {
    addon().orderAfterWork(this.#live().block, checkHandle("stream", stream));
  }

  /** Waits for the recorded work. */
  async ready(options: WaitOptions = {}): Promise<void> {
    await this.#live().ready(options.signal);
  }

  /** The elements in C order, copied off the event loop once the recorded work has finished. */
  async toHost(options: WaitOptions = {}): Promise<HostArray> {
    const allocation = this.#live();
    const { signal } = options;
    if (signal?.aborted) throw abortedError("toHost", signal);
    const host = hostArrayOf(this.dtype, this.byteLength);
    await allocation.download(bytesOf(host), signal);
    return host;
  }

  /** Returns the memory to the pool, after any send or copy in progress. May be repeated. */
  dispose(): void {
    this.#use(undefined);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  [inspect.custom](): string {
    return `DeviceBuffer(${this.dtype} [${this.shape.join(", ")}]${this.disposed ? ", disposed" : ""})`;
  }

  /** @internal */
  [LEASE_DEVICE_ARRAY](): DeviceLease {
    const allocation = this.#live();
    // UCX works in the calling thread's context, and may have started before there was one.
    addon().makeCurrent(false);
    return new OutgoingFrame(allocation);
  }

  /** @internal */
  [SNAPSHOT_DEVICE_ARRAY](transfer: boolean): DeviceBuffer {
    const allocation = this.#live();
    if (allocation.isExposed && !transfer) return bufferOf(copySync(allocation), this);
    allocation.hold();
    if (transfer) this.dispose();
    return bufferOf(allocation, this);
  }

  /** Takes over one hold on `next`, and lets go of the memory that it had. */
  #use(next: Allocation | undefined): void {
    const previous = this.#allocation;
    this.#allocation = next;
    if (next !== undefined) next.buffers++;
    if (previous === undefined) return;
    previous.buffers--;
    previous.release();
  }

  #live(): Allocation {
    if (this.#allocation !== undefined) return this.#allocation;
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      "This DeviceBuffer has been disposed, by dispose() or by release() of its message.",
    );
  }
}

function attachedBytesOf(data: HostArray): Uint8Array {
  try {
    return bytesOf(data);
  } catch (cause) {
    if (cause instanceof CommError) throw cause;
    const message = "The data's buffer is detached. Copy it to the GPU before you release it.";
    throw new CommError("ERR_BAD_ARGUMENT", message, { cause });
  }
}
