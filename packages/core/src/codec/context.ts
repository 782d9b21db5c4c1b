import type { Config } from "../config/types.ts";
import type { Frame, Link } from "../contract.ts";
import type { DeviceMemoryLoader } from "../device/types.ts";
import { Holds } from "../memory/holds.ts";
import type { BufferPool } from "../memory/pool.ts";
import type { ReadDialect, Reading } from "./msgpack/reader.ts";
import type { ShapeSender } from "./msgpack/shapes.ts";
import type { PlainObject, WriteDialect, Writing } from "./msgpack/writer.ts";
import type { TypePackage } from "./value-types.ts";

/** How one kind of peer spells the values that msgpack has no form for. */
export interface Dialect extends WriteDialect, ReadDialect {
  write(value: unknown, out: Encoding): void;
  revive?(map: PlainObject, decoding: Decoding): unknown;
  readExtension?(type: number, length: number, decoding: Decoding): unknown;
}

/** What the codec knows of one comm. */
export interface CodecContext extends ShapeSender {
  readonly dialect: Dialect;
  /** The bytes at the start of the first frame that are the session's. */
  readonly headroom: number;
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
    /** The names of the registered types that it can decode. */
    readonly types: ReadonlySet<string>;
  };
  /** A value that cannot be made gives an `Undecodable`, and the comm goes on. Calls need that. */
  readonly survivesBadValues: boolean;
  /** The shapes that the peer has spelled. */
  receivedShapes: Reading["shapes"];
  stagedBytes: number;
}

/** One message on its way out. */
export interface Encoding extends Writing {
  readonly context: CodecContext;
  readonly frames: Frame[];
  /** The program may change its values as soon as the message is encoded. */
  takesAtOnce: boolean;
  /** The memory that the frames read or that the write gives away. Most messages have none. */
  holds: Holds | undefined;
  /** The size of the frames when they were made. A buffer that is detached later changes it. */
  byteLength: number;
  /** Work that must end before the frames are sent, such as filling one. */
  preparations: (() => Promise<void> | undefined)[] | undefined;
}

export function holdsOf(encoding: Encoding): Holds {
  return (encoding.holds ??= new Holds(false));
}

/** Gives the frame's index. */
export function addFrame(encoding: Encoding, frame: Frame): number {
  encoding.byteLength += frame.byteLength;
  return encoding.frames.push(frame) - 1;
}

/** One message on its way in. */
export interface Decoding extends Reading {
  readonly context: CodecContext;
  readonly frames: readonly Frame[];
  /** Its size in memory. Whatever expands a frame adds to this with `claimBytes`. */
  byteLength: number;
  /** Which frames the values read so far hold, and how many. */
  claimed: boolean[] | undefined;
  claimedCount: number;
  /** The value of each payload and GPU array, in order. Some may be promises. */
  payloads: unknown[] | undefined;
  /** Whether a payload is a promise, so that the message must be read again once it settles. */
  incomplete: boolean;
  /** On that second reading, the settled payloads. */
  settled: Iterator<PromiseSettledResult<unknown>, undefined> | undefined;
}
