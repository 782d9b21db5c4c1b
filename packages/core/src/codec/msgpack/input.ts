// A cursor over untrusted bytes. It is module state for the reason that output.ts gives.
import { Buffer } from "node:buffer";
import { malformed } from "../errors.ts";

/** To copy a short input here costs less than to make a Buffer and a DataView of it. */
const SHORT_BYTES = 16 * 1024;
const short = Buffer.alloc(SHORT_BYTES);
const shortView = new DataView(short.buffer);

export let bytes: Buffer = short;
export let view: DataView = shortView;
export let at = 0;
export let end = 0;

/** `read` must take all of `source` from `start`. A type's `decode` may call this in there. */
export function readAll<State>(
  source: Uint8Array,
  start: number,
  read: (state: State) => unknown,
  state: State,
): unknown {
  const outerBytes = bytes;
  const outerView = view;
  const outerAt = at;
  const outerEnd = end;
  at = start;
  end = source.length;
  if (outerEnd === 0 && end <= SHORT_BYTES) short.set(source);
  else {
    const { buffer, byteOffset } = source;
    bytes = Buffer.from(buffer, byteOffset, end);
    view = new DataView(buffer, byteOffset, end);
  }
  try {
    const value = read(state);
    if (at === end) return value;
    throw malformed("bytes follow the end of its msgpack value");
  } finally {
    bytes = outerBytes;
    view = outerView;
    at = outerAt;
    end = outerEnd;
  }
}

/** Throws unless `count` more bytes are there. */
export function expect(count: number): void {
  if (at + count > end) throw cutShort();
}

/** Passes over `count` bytes, and gives where they start. */
export function take(count: number): number {
  if (at + count > end) throw cutShort();
  return (at += count) - count;
}

/** Cuts `count` bytes off the end, and gives where they start. */
export function takeLast(count: number): number {
  expect(count);
  return (end -= count);
}

export function byte(): number {
  if (at >= end) throw cutShort();
  return bytes[at++]!;
}

/** A big-endian integer of 1, 2 or 4 bytes. */
export function unsigned(width: number): number {
  if (width === 1) return byte();
  return width === 2 ? view.getUint16(take(2)) : view.getUint32(take(4));
}

/** Gives a number where that is exact. */
export function int64(isSigned: boolean): number | bigint {
  const start = take(8);
  const high = isSigned ? view.getInt32(start) : view.getUint32(start);
  const value = high * 2 ** 32 + view.getUint32(start + 4);
  if (Number.isSafeInteger(value)) return value;
  return isSigned ? view.getBigInt64(start) : view.getBigUint64(start);
}

function cutShort(): Error {
  return malformed("its msgpack value is cut short");
}
