import type { Config } from "../config/types.ts";
import type { Frame, Link } from "../contract.ts";
import type { DeviceMemoryLoader } from "../device/types.ts";
import { CommError } from "../errors.ts";
import type { BufferPool } from "../memory/pool.ts";
import type { HeapUse } from "./heap-use.ts";

/** What the codec knows of one comm. */
export interface CodecSession {
  readonly config: Config;
  readonly scheme: string;
  readonly pool: BufferPool;
  readonly loadDeviceMemory: DeviceMemoryLoader;
  /** For what the link can do and what it runs on. The codec never drives it. */
  readonly link: Omit<Link, "start" | "send" | "pause" | "resume" | "close" | "abort">;
  /** The peer's handshake map; empty until it arrives. */
  peerHandshake: Readonly<Record<string, unknown>>;
  /** The peer is commyard, so JavaScript types survive exactly. */
  exactTypes: boolean;
  stagedBytes: number;
}

export interface EncodedMessage {
  readonly frames: Frame[];
  /** Work that must end before the frames are sent, such as filling one. */
  preparations?: (() => Promise<void> | undefined)[];
  /** To run when the frames are no longer read, whether or not they were sent. */
  cleanups?: (() => void)[];
}

/** What a `__Serialized__` or `__Pickled__` placeholder points at: a header and its data frames. */
export interface Payload {
  readonly marker: "__Serialized__" | "__Pickled__";
  readonly header: Readonly<Record<string, unknown>>;
  readonly frames: readonly Frame[];
}

/** One message being decoded. */
export interface Decoding extends HeapUse {
  readonly session: CodecSession;
  /** Its size in memory. Whatever expands a frame adds to this, and checks it against the limit. */
  byteLength: number;
}

export function malformed(reason: string, cause?: unknown): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `The peer sent a malformed message: ${reason}. Check that it speaks Dask's wire protocol.`,
    cause === undefined ? undefined : { cause },
  );
}

/** Accounts for memory that a message takes beyond its frames. Call it before allocating. */
export function grow(decoding: Decoding, bytes: number): void {
  decoding.byteLength += bytes;
  if (decoding.byteLength > decoding.session.config.limits.messageSize) {
    throw tooLargeExpanded(decoding);
  }
}

export function tooLargeExpanded({ session }: Decoding): CommError {
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    "The peer sent a compressed or broadcast message that expands beyond the limit of " +
      `${session.config.limits.messageSize} bytes. Raise limits.message-size, or have it send less.`,
  );
}

export function totalBytes(frames: readonly Frame[]): number {
  let total = 0;
  for (let index = 0; index < frames.length; index++) total += frames[index]!.byteLength;
  return total;
}

export function isHostFrame(frame: Frame): frame is Uint8Array {
  return ArrayBuffer.isView(frame);
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Thrown where a value cannot be encoded. Each enclosing container adds itself to the path. */
export class Unsendable extends Error {
  readonly path: string[] = [];
}
