import { agreedCompression, compressorNamed } from "../codec/compression.ts";
import { malformed, Unsendable } from "../codec/errors.ts";
import type { CodecContext, Decoding } from "../codec/message.ts";
import { cutIntoShards, joinShards } from "../codec/shards.ts";
import { quote } from "../errors.ts";
import { isHostFrame, totalBytes } from "../memory/frames.ts";
import type { Payload } from "./payload.ts";
import { isCompressed } from "./read-opaque.ts";

/** Cuts a payload's frames to the shard size. `filled` says that they can be compressed now. */
export function toShards(payload: Payload, context: CodecContext, filled: boolean): Payload {
  if (isCompressed(payload)) return checkForwardable(payload, context);
  // Python neither cuts nor, in every version, expands the frames of the other marker.
  if (payload.marker !== "__Serialized__" || payload.header.serializer === "cuda") return payload;
  const name = filled ? agreedCompression(context) : undefined;
  const shardSize = context.link.shardSize ?? context.config.shard;
  if (name === undefined && totalBytes(payload.frames) <= shardSize) return payload;
  if (!payload.frames.every(isHostFrame)) return payload;

  const cut = payload.frames.map((frame) => cutIntoShards(frame, shardSize, name));
  const counts = cut.map(({ length }) => length);
  let next = 0;
  const offsets = counts.map((count) => (next += count) - count);
  const frames = cut.flat().map(({ frame }) => frame);
  const compression = cut.flat().map((shard) => shard.compression);
  const layout = { compression, "split-num-sub-frames": counts, "split-offsets": offsets };
  return { ...payload, header: { ...payload.header, ...layout }, frames };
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
    return joinShards(payload.frames.slice(start, next), names.slice(start, next), decoding);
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
