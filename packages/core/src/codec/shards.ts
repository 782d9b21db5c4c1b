// A large buffer in several frames, each compressed if that is worth it.
import { constants } from "node:buffer";
import type { Frame } from "../contract.ts";
import { codeOf, CommError, messageOf } from "../errors.ts";
import { isHostFrame, totalBytes } from "../memory/frames.ts";
import { returnLease } from "../memory/lease.ts";
import { type Compressor, compressorNamed } from "./compression.ts";
import { malformed } from "./errors.ts";
import { claimBytes, type Decoding, tooLargeExpanded } from "./message.ts";

/** A frame is compressed if it has this many bytes and shrinks to this share. */
const MIN_COMPRESSED_BYTES = 10_000;
const WORTHWHILE_RATIO = 0.7;
const SAMPLE_BYTES = 64 * 1024;
/** LZ4 blocks end near 2 GiB. */
const MAX_COMPRESSED_BYTES = 2 ** 30;

export interface Shard {
  readonly frame: Uint8Array;
  readonly compression: string | null;
}

export function cutIntoShards(
  bytes: Uint8Array,
  shardBytes: number,
  compression: string | undefined,
): Shard[] {
  const limit = compression === undefined ? shardBytes : Math.min(shardBytes, MAX_COMPRESSED_BYTES);
  return Array.from({ length: Math.ceil(bytes.length / limit) || 1 }, (_, index) => {
    const frame = bytes.subarray(index * limit, (index + 1) * limit);
    const smaller = compression && shrink(frame, compressorNamed(compression)!);
    return smaller ? { frame: smaller, compression } : { frame, compression: null };
  });
}

function shrink(shard: Uint8Array, { compress }: Compressor): Uint8Array | undefined {
  if (shard.length < MIN_COMPRESSED_BYTES) return undefined;
  if (shard.length > 2 * SAMPLE_BYTES) {
    const middle = Math.floor(shard.length / 2);
    const sample = shard.subarray(middle, middle + SAMPLE_BYTES);
    if (compress!(sample).length > SAMPLE_BYTES * WORTHWHILE_RATIO) return undefined;
  }
  const compressed = compress!(shard);
  return compressed.length <= shard.length * WORTHWHILE_RATIO ? compressed : undefined;
}

/** The reverse of `cutIntoShards`. */
export function joinShards(
  shards: readonly Frame[],
  names: readonly (string | null | undefined)[],
  decoding: Decoding,
): Uint8Array {
  if (!shards.every(isHostFrame)) throw malformed("a frame in GPU memory is sharded or compressed");
  const parts = shards.map((shard, index) => {
    const name = names[index];
    return name ? expand(shard, name, decoding) : shard;
  });
  const whole = decoding.context.pool.allocate(totalBytes(parts));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  for (const shard of shards) returnLease(shard.buffer);
  return whole;
}

function expand(shard: Uint8Array, name: string, decoding: Decoding): Uint8Array {
  const compressor = compressorNamed(name)!;
  const room = decoding.context.config.limits.messageSize - decoding.byteLength + shard.length;
  try {
    const stated = compressor.statedSize(shard);
    if (stated !== undefined && stated > room) throw tooLargeExpanded(decoding);
    const maxBytes = Math.max(1, Math.min(stated ?? room, constants.MAX_LENGTH));
    const bytes = compressor.expand(shard, maxBytes);
    if (stated !== undefined && bytes.length !== stated)
      throw new Error("its size is not as stated");
    claimBytes(bytes.length - shard.length, decoding);
    return bytes;
  } catch (error) {
    if (error instanceof CommError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLargeExpanded(decoding);
    throw malformed(`a ${name} frame cannot be expanded (${messageOf(error)})`, error);
  }
}
