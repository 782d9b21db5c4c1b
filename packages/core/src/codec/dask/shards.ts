import { constants } from "node:buffer";
import type { Frame } from "../../contract.ts";
import { warn } from "../../diagnostics.ts";
import { codeOf, CommError, messageOf, quote } from "../../errors.ts";
import { isHostFrame, totalBytes } from "../../memory/frames.ts";
import { returnLease } from "../../memory/lease.ts";
import { claimBytes, tooLargeExpanded } from "../claims.ts";
import type { CodecContext, Decoding, Payload } from "../context.ts";
import { malformed, Unsendable } from "../errors.ts";
import { type Compressor, compressorNamed, offeredCompression } from "./compression.ts";

/** Dask's own rules: a frame is compressed if it has this many bytes and shrinks to this share. */
const MIN_COMPRESSED_BYTES = 10_000;
const WORTHWHILE_RATIO = 0.7;
const SAMPLE_BYTES = 64 * 1024;
/** LZ4 blocks end near 2 GiB. */
const MAX_COMPRESSED_BYTES = 2 ** 30;

/** Cuts a payload's frames to the shard size. `filled` says that they can be compressed now. */
export function toShards(payload: Payload, context: CodecContext, filled: boolean): Payload {
  if (isPacked(payload)) return checkForwardable(payload, context);
  // Python neither cuts nor, in every version, expands the frames of the other marker.
  if (payload.marker !== "__Serialized__" || payload.header.serializer === "cuda") return payload;
  const name = filled ? agreedCompression(context) : undefined;
  if (name === undefined && !context.peer.wantsShards) return payload;
  const shardSize = context.link.shardSize ?? context.config.shard;
  if (name === undefined && totalBytes(payload.frames) <= shardSize) return payload;
  if (!payload.frames.every(isHostFrame)) return payload;

  const limit = name === undefined ? shardSize : Math.min(shardSize, MAX_COMPRESSED_BYTES);
  const frames: Uint8Array[] = [];
  const compression: (string | null)[] = [];
  const offsets: number[] = [];
  const counts = payload.frames.map((frame) => {
    offsets.push(frames.length);
    let at = 0;
    do {
      const shard = frame.subarray(at, (at += limit));
      const smaller = name === undefined ? undefined : shrink(shard, compressorNamed(name)!);
      frames.push(smaller ?? shard);
      compression.push(smaller === undefined ? null : name!);
    } while (at < frame.length);
    return frames.length - offsets.at(-1)!;
  });
  const layout = { compression, "split-num-sub-frames": counts, "split-offsets": offsets };
  return { ...payload, header: { ...payload.header, ...layout }, frames };
}

export function agreedCompression(context: CodecContext): string | undefined {
  const offered = offeredCompression(context.config);
  if (offered === null) return undefined;
  if (offered === context.peer.compression) return offered;
  warn({
    code: "COMMYARD_COMPRESSION_UNUSED",
    subject: `peer ${offered}`,
    message:
      `compression is ${offered}, but a peer did not name that too, so what goes to it is not ` +
      "compressed. Set the same on both ends. Python never compresses within one host.",
  });
  return undefined;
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

/** Whether the frames are still as they were on the wire, in a compression unknown here. */
export function isPacked({ header }: Payload): boolean {
  return Array.isArray(header.compression) && header.compression.some(Boolean);
}

function checkForwardable(payload: Payload, { peer }: CodecContext): Payload {
  const names = payload.header.compression as unknown[];
  const foreign = names.find((name) => Boolean(name) && name !== peer.compression);
  if (foreign === undefined) return payload;
  throw new Unsendable(
    `it came compressed with ${quote(foreign as string)}, which neither this side nor this peer has; have its sender use lz4, snappy, zlib or zstd`,
  );
}

/** The reverse of `toShards`. A payload in an unknown compression stays as it is. */
export function fromShards(payload: Payload, decoding: Decoding): Payload {
  if (payload.header.compression === undefined && payload.header["split-offsets"] === undefined) {
    return payload;
  }
  const {
    compression,
    "split-num-sub-frames": counts,
    "split-offsets": offsets,
    ...header
  } = payload.header;
  const names = compressionNames(compression, payload.frames.length);
  if (names.some((name) => name !== undefined && !compressorNamed(name))) return payload;

  let next = 0;
  const frames = shardCounts(counts, offsets, payload.frames.length).map((count) => {
    const start = next;
    next += count;
    if (count === 1 && names[start] === undefined) return payload.frames[start]!;
    return join(payload.frames.slice(start, next), names.slice(start, next), decoding);
  });
  return { marker: payload.marker, header, frames };
}

function compressionNames(compression: unknown, frameCount: number): (string | undefined)[] {
  const entries: unknown = compression ?? [];
  if (Array.isArray(entries)) {
    const names = entries.map((name: unknown) =>
      name === null || name === false ? undefined : name,
    );
    if (names.every((name) => name === undefined)) return [];
    const valid = names.every(
      (name) => name === undefined || (typeof name === "string" && name !== ""),
    );
    if (valid && names.length === frameCount) return names as (string | undefined)[];
  }
  throw malformed("a payload's header does not name one compression for each frame");
}

/** Each shard must serve exactly once, or a small message could stand for a huge one. */
function shardCounts(counts: unknown, offsets: unknown, frameCount: number): number[] {
  if (counts === undefined && offsets === undefined)
    return Array.from({ length: frameCount }, () => 1);
  if (Array.isArray(counts) && Array.isArray(offsets)) {
    let next = 0;
    const inOrder = counts.every((count: number, index) => {
      if (offsets[index] !== next || !Number.isInteger(count) || count < 1) return false;
      next += count;
      return true;
    });
    if (inOrder && next === frameCount) return counts as number[];
  }
  throw malformed("a payload's shards do not add up to its frames");
}

function join(
  shards: readonly Frame[],
  names: readonly (string | undefined)[],
  decoding: Decoding,
): Uint8Array {
  if (!shards.every(isHostFrame)) throw malformed("a frame in GPU memory is sharded or compressed");
  const parts = shards.map((shard, index) => {
    const name = names[index];
    return name === undefined ? shard : expand(shard, name, decoding);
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
