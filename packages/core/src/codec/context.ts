import type { Config } from "../config/types.ts";
import type { Frame, Link } from "../contract.ts";
import type { DeviceMemoryLoader } from "../device/types.ts";
import { CommError } from "../errors.ts";
import { isHostFrame, totalBytes } from "../memory/frames.ts";
import type { Holds } from "../memory/holds.ts";
import type { BufferPool } from "../memory/pool.ts";
import { malformed } from "./errors.ts";
import { HEAP_COST, HeapBudget } from "./heap-budget.ts";
import type { TypePackage } from "./value-types.ts";

/** What the codec knows of one comm. */
export interface CodecContext {
  readonly config: Config;
  readonly scheme: string;
  readonly pool: BufferPool;
  readonly loadDeviceMemory: DeviceMemoryLoader;
  readonly typePackages: readonly TypePackage[];
  /** For what the link can do and what it runs on. The codec never drives it. */
  readonly link: Pick<Link, "describe" | "sendDevice" | "shardSize">;
  readonly peer: {
    /** The compression that it named in its handshake. */
    readonly compression: unknown;
    /** Dask expects a large buffer in shards. */
    readonly wantsShards: boolean;
    /** The names of the registered types that it can decode. */
    readonly types: ReadonlySet<string>;
  };
  stagedBytes: number;
}

/** One message on its way out. */
export interface Encoding {
  readonly context: CodecContext;
  readonly frames: Frame[];
  /** The memory that the frames read. */
  readonly holds: Holds;
  /** The size of the frames when they were made. A buffer that is detached later changes it. */
  byteLength: number;
  /** Work that must end before the frames are sent, such as filling one. */
  preparations: (() => Promise<void> | undefined)[] | undefined;
}

/** Gives the frame's index. */
export function addFrame(encoding: Encoding, frame: Frame): number {
  encoding.byteLength += frame.byteLength;
  return encoding.frames.push(frame) - 1;
}

/** What a `__Serialized__` or `__Pickled__` placeholder points at: a header and its data frames. */
export interface Payload {
  readonly marker: "__Serialized__" | "__Pickled__";
  readonly header: Readonly<Record<string, unknown>>;
  readonly frames: readonly Frame[];
}

/** One message on its way in. */
export class Decoding {
  readonly context: CodecContext;
  readonly heap = new HeapBudget();
  /** Its size in memory. Whatever expands a frame adds to this with `grow`. */
  byteLength: number;
  /** The value of each payload and GPU array, in order. Some may be promises. */
  payloads: unknown[] | undefined = undefined;
  /** Whether a payload is a promise, so that the message must be read again once it settles. */
  incomplete = false;
  /** On that second reading, the settled payloads. */
  settled: Iterator<unknown> | undefined = undefined;
  /** How many frames the values read so far hold. */
  claimedCount = 0;
  readonly #frames: readonly Frame[];
  #claimed: boolean[] | undefined = undefined;

  constructor(context: CodecContext, frames: readonly Frame[]) {
    this.context = context;
    this.#frames = frames;
    this.byteLength = totalBytes(frames);
    if (frames.length > 1) this.heap.charge((frames.length - 1) * HEAP_COST.buffer);
  }

  /** No frame may serve twice: values would share memory, and a small message could expand hugely. */
  claim(first: unknown, count: number): Frame[] {
    const frames = this.#frames;
    const isIndex = typeof first === "number" && Number.isInteger(first) && first >= 1;
    if (!isIndex || first + count > frames.length) {
      throw malformed("a placeholder points at a frame that is not there");
    }
    const claimed = (this.#claimed ??= frames.map(() => false));
    for (let index = first; index < first + count; index++) {
      if (claimed[index] === true) throw malformed("two placeholders share a frame");
      claimed[index] = true;
    }
    this.claimedCount += count;
    return frames.slice(first, first + count);
  }

  claimHost(index: unknown): Uint8Array {
    const frame = this.claim(index, 1)[0]!;
    if (isHostFrame(frame)) return frame;
    throw malformed("a frame that should be in host memory is on a GPU");
  }

  /** Decodes a value that may need a promise, as GPU data does. It is decoded only once. */
  payload(decode: () => unknown): unknown {
    if (this.settled !== undefined) {
      this.claimedCount++;
      return this.settled.next().value;
    }
    const value = decode();
    if (value instanceof Promise) {
      this.incomplete = true;
      // The caller handles it, unless a later part of the message turns out to be malformed.
      value.catch(() => {});
    }
    (this.payloads ??= []).push(value);
    return value;
  }

  /** Accounts for memory that the message takes beyond its frames. Call it before allocating. */
  grow(bytes: number): void {
    this.byteLength += bytes;
    if (this.byteLength > this.context.config.limits.messageSize) throw this.tooLargeExpanded();
  }

  tooLargeExpanded(): CommError {
    return new CommError(
      "ERR_MESSAGE_TOO_LARGE",
      "The peer sent a compressed or broadcast message that expands beyond the limit of " +
        `${this.context.config.limits.messageSize} bytes. Raise limits.message-size, or have it send less.`,
    );
  }
}
