// A cursor over untrusted bytes. It is module state for the reason that output.ts gives.
import { Buffer, constants, isAscii } from "node:buffer";
import type { TextBuffer } from "../../memory/frames.ts";
import { malformed } from "../errors.ts";
import { charge, HEAP_COST, type HeapBudget, tooMany } from "../heap-budget.ts";

/** Copying a short input here costs less than making a Buffer and a DataView of it. */
const SHORT_BYTES = 16 * 1024;
const short = Buffer.alloc(SHORT_BYTES);
const shortView = new DataView(short.buffer);

/** Keys and names recur, and V8 is quicker with a string that it has met. */
const WORD_BYTES = 24;
const WORD_SLOTS = 1024;
const words = Array<string>(WORD_SLOTS).fill("");
/** For each slot, its word's length in bytes, and then those bytes. */
const wordBytes = new Uint8Array(WORD_SLOTS * (WORD_BYTES + 1));
/** A longer string is counted before it is made, since it alone might not fit the heap. */
const LONG_TEXT_BYTES = 4096;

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

/** Reads `length` bytes of UTF-8. */
export function text(length: number, heap: HeapBudget): string {
  const start = take(length);
  if (length > WORD_BYTES) return decode(start, length, heap);
  if (length === 0) return "";
  const mix = 17 * bytes[start]! + 131 * bytes[start + length - 1]!;
  const slot = (length + mix + 7 * bytes[start + (length >> 1)]!) & (WORD_SLOTS - 1);
  const wordAt = slot * (WORD_BYTES + 1) + 1;
  if (wordBytes[wordAt - 1] === length) {
    let same = 0;
    while (same < length && wordBytes[wordAt + same] === bytes[start + same]) same++;
    if (same === length) return words[slot]!;
  }
  // Nothing may throw between the changes to a slot's word and to its bytes.
  const word = (words[slot] = decode(start, length, heap));
  wordBytes[wordAt - 1] = length;
  for (let index = 0; index < length; index++) wordBytes[wordAt + index] = bytes[start + index]!;
  return word;
}

function decode(start: number, length: number, heap: HeapBudget): string {
  if (length > LONG_TEXT_BYTES) return decodeLong(start, length, heap);
  const value = (bytes as TextBuffer).utf8Slice(start, start + length);
  charge(heap, HEAP_COST.string + (value.length === length ? length : 2 * value.length));
  return value;
}

function decodeLong(start: number, length: number, heap: HeapBudget): string {
  if (length > constants.MAX_STRING_LENGTH) {
    throw tooMany("bytes in one string", constants.MAX_STRING_LENGTH);
  }
  const part = bytes.subarray(start, start + length);
  const ascii = isAscii(part);
  charge(heap, HEAP_COST.string + (ascii ? length : 2 * length));
  return part.toString(ascii ? "latin1" : "utf8");
}

function cutShort(): Error {
  return malformed("its msgpack value is cut short");
}
