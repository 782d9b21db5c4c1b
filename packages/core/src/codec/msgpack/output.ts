// Writes msgpack's scalars and headers. The cursor is module state, which V8's unoptimised code
// reaches several times as fast as an object's fields.
import { Buffer } from "node:buffer";
import { CommError } from "../../errors.ts";
import { allocateFresh, type TextBuffer } from "../../memory/frames.ts";
import { Unsendable } from "../errors.ts";

const ARENA_BYTES = 64 * 1024;
/** An arena that has grown beyond this serves only the message that needed it. */
const KEPT_ARENA_BYTES = 1024 * 1024;
/** Longer text is faster through Node's own encoder. */
const SHORT_TEXT = 24;
/** Text up to this length has at most 255 bytes. */
const MEDIUM_TEXT = 85;

/** Messages lie end to end in an arena, since a queued write keeps its bytes. */
let arena = Buffer.alloc(0) as TextBuffer;
let memory = arena.buffer;
let view = new DataView(memory);
let start = 0;
let at = 0;
let end = 0;
let maxLength = 0;
let lastMessage: Uint8Array | undefined;
let lastStart = 0;

/** Gives the bytes that `write` writes. A getter or a type's `encode` may call this in there. */
export function capture<State>(
  limit: number,
  write: (value: unknown, state: State) => void,
  value: unknown,
  state: State,
): Uint8Array {
  const outerLength = at - start;
  const outerMax = maxLength;
  maxLength = outerLength + limit;
  try {
    write(value, state);
    if (outerLength > 0) return Buffer.from(arena.subarray(start + outerLength, at));
    lastMessage = new Uint8Array(memory, start, at - start);
    lastStart = start;
    start = at;
    return lastMessage;
  } finally {
    maxLength = outerMax;
    at = start + outerLength;
    if (end > KEPT_ARENA_BYTES && outerLength === 0) renewArena(0);
  }
}

/** Lets the next message overwrite one that nothing reads any more, which keeps the cache warm. */
export function recycle(message: Uint8Array): void {
  if (message !== lastMessage || at !== start) return;
  at = start = lastStart;
  lastMessage = undefined;
}

/** The bytes written so far. */
export function length(): number {
  return at - start;
}

/** Leaves `count` bytes for the caller to fill, and gives their place in the arena. */
export function reserve(count: number): number {
  if (at + count > end) grow(count);
  return (at += count) - count;
}

export function byte(value: number): void {
  if (at === end) grow(1);
  view.setUint8(at++, value);
}

export function raw(bytes: Uint8Array): void {
  const place = reserve(bytes.length);
  arena.set(bytes, place);
}

/** A type byte, and then a number of 8, 16 or 32 bits, big-endian. */
export function head8(type: number, value: number): void {
  if (at + 2 > end) grow(2);
  view.setUint16(at, (type << 8) | (value & 0xff));
  at += 2;
}

export function head16(type: number, value: number): void {
  if (at + 4 > end) grow(4);
  view.setInt32(at, (type << 24) | ((value & 0xffff) << 8));
  at += 3;
}

export function head32(type: number, value: number): void {
  if (at + 5 > end) grow(5);
  view.setUint8(at, type);
  view.setInt32(at + 1, value);
  at += 5;
}

/** Lowers the count in the header that was written when `length` was `offset`. */
export function shrinkMap(offset: number, count: number): void {
  const place = start + offset;
  if (arena[place] === 0xde) view.setUint16(place + 1, count);
  else if (arena[place] === 0xdf) view.setUint32(place + 1, count);
  else arena[place] = 0x80 + count;
}

/** An extension whose payload is whatever `write` writes. */
export function extension(type: number, write: () => void): void {
  head32(0xc9, 0);
  const offset = length();
  byte(type);
  write();
  view.setUint32(start + offset - 4, length() - offset - 1);
}

/** The shortest of three forms with 8, 16 and 32 bits, whose type bytes follow `firstType`. */
export function sized(firstType: number, value: number): void {
  if (value < 0x100) head8(firstType, value);
  else if (value < 0x10000) head16(firstType + 1, value);
  else head32(firstType + 2, value);
}

export function arrayHeader(count: number): void {
  if (count < 16) byte(0x90 + count);
  else if (count < 0x10000) head16(0xdc, count);
  else head32(0xdd, count);
}

export function mapHeader(count: number): void {
  if (count < 16) byte(0x80 + count);
  else if (count < 0x10000) head16(0xde, count);
  else head32(0xdf, count);
}

export function bin(bytes: Uint8Array): void {
  sized(0xc4, bytes.length);
  raw(bytes);
}

/** An integer beyond 32 bits is an int 64 if `wideIntegers`, and otherwise a float. */
export function number(value: number, wideIntegers: boolean): void {
  if (at + 9 > end) grow(9);
  if (value >>> 0 === value && (value !== 0 || 1 / value > 0)) {
    if (value < 0x80) view.setUint8(at++, value);
    else sized(0xcc, value);
  } else if (value !== 0 && (wideIntegers ? Number.isSafeInteger(value) : (value | 0) === value)) {
    rareInteger(value);
  } else {
    view.setUint8(at, 0xcb);
    view.setFloat64(at + 1, value);
    at += 9;
  }
}

/** One that is negative, or beyond 32 bits. */
function rareInteger(value: number): void {
  if ((value | 0) !== value) {
    head32(value < 0 ? 0xd3 : 0xcf, Math.floor(value / 2 ** 32));
    view.setUint32(reserve(4), value);
  } else if (value >= -0x20) byte(value);
  else if (value >= -0x80) head8(0xd0, value);
  else if (value >= -0x8000) head16(0xd1, value);
  else head32(0xd2, value);
}

/** `value` must fit in 64 bits, signed or not. */
export function int64(value: bigint): void {
  const place = reserve(9);
  arena[place] = value < 2n ** 63n ? 0xd3 : 0xcf;
  view.setBigUint64(place + 1, value);
}

export function text(value: string): void {
  const count = value.length;
  if (count > SHORT_TEXT) return encodeText(value);
  if (at + count >= end) grow(count + 1);
  const bytes = arena;
  let place = at;
  bytes[place++] = 0xa0 + count;
  for (let index = 0; index < count; index++) {
    const code = value.charCodeAt(index);
    if (code >= 0x80) return encodeText(value);
    bytes[place++] = code;
  }
  at = place;
}

function encodeText(value: string): void {
  let size: number;
  if (value.length > MEDIUM_TEXT) {
    sized(0xd9, (size = Buffer.byteLength(value)));
    encoded(value, size, size === value.length ? "latin1" : "utf8");
  } else {
    // It is written after a two-byte header and moved if need be, which saves measuring it first.
    const place = reserve(2 + 3 * MEDIUM_TEXT);
    size = arena.utf8Write(value, place + 2, 3 * MEDIUM_TEXT);
    at = place;
    if (size >= 32) head8(0xd9, size);
    else byte(0xa0 + size);
    if (size < 32) arena.copyWithin(at, at + 1, at + 1 + size);
    at += size;
  }
  if (size !== value.length) checkWellFormed(value);
}

/** The `size` bytes of a text, with no header. */
export function encoded(value: string, size: number, encoding: BufferEncoding): void {
  const place = reserve(size);
  arena.write(value, place, size, encoding);
}

export function checkWellFormed(value: string): void {
  if (value.isWellFormed()) return;
  throw new Unsendable(
    "its text has a lone surrogate, which UTF-8 cannot hold; use toWellFormed()",
  );
}

function grow(count: number): void {
  // The limit ends the walk of a value that repeats its members without end.
  if (length() <= maxLength) return renewArena(2 * length() + count);
  throw new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `Cannot send a message of more than ${maxLength} bytes. Raise limits.message-size at both ` +
      "ends, or send it in parts.",
  );
}

function renewArena(byteLength: number): void {
  const next = allocateFresh(Math.max(ARENA_BYTES, byteLength));
  at = arena.copy(next, 0, start, at);
  start = 0;
  end = next.length;
  arena = next as TextBuffer;
  view = new DataView((memory = next.buffer));
  lastMessage = undefined;
}
