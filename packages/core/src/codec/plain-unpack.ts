// The reverse of plain-pack.ts: checks and decodes a short, plain message in one pass.
import { HEAP_COST, type HeapUse } from "./heap-use.ts";
import { mayBeMarker, PLAIN_DEPTH } from "./plain-pack.ts";

/** The longest message that is tried. Its objects fit any heap. */
const PLAIN_BYTES = 16 * 1024;
/** Keys and names recur, and V8 is quicker with a string that it has met. */
const WORD_BYTES = 16;
const WORD_SLOTS = 512;
const words = Array.from({ length: WORD_SLOTS }, () => "");
/** For each slot, a length and that many bytes. */
const wordBytes = new Uint8Array(WORD_SLOTS * (WORD_BYTES + 1));

/** With room to read a number that begins at the last byte. */
const source = Buffer.alloc(PLAIN_BYTES + 8);
let at = 0;
let end = 0;
let heapBytes = 0;

/** Reads what `packPlain` writes, and Buffers. Gives nothing for all else, and never throws. */
export function unpackPlain(bytes: Uint8Array, maxDepth: number, use: HeapUse): unknown {
  if (bytes.length > PLAIN_BYTES) return undefined;
  source.set(bytes);
  at = heapBytes = 0;
  end = bytes.length;
  const value = read(Math.min(maxDepth, PLAIN_DEPTH));
  if (value === undefined || at !== end) return undefined;
  use.heapBytes = (use.heapBytes ?? 0) + heapBytes;
  return value;
}

function read(depth: number): unknown {
  if (at >= end) return undefined;
  const type = source[at++]!;
  if (type < 0x80) return type;
  if (type < 0x90) return readRecord(type - 0x80, depth);
  if (type < 0xa0) return readItems(type - 0x90, depth);
  if (type < 0xc0) return readText(type - 0xa0);
  if (type >= 0xe0) return type - 0x100;
  if (type === 0xd9) return readText(source[at++]!);
  if (type === 0xdc) return readItems(readInteger(2), depth);
  if (type === 0xc4 || type === 0xc5) return readBytes(readInteger(type - 0xc3));
  if (type === 0xc0) return null;
  if (type === 0xc2 || type === 0xc3) return type === 0xc3;
  heapBytes += HEAP_COST.number;
  if (type === 0xcb) return source.readDoubleBE((at += 8) - 8);
  if (type >= 0xcc && type <= 0xce) return readInteger(1 << (type - 0xcc)) >>> 0;
  if (type < 0xd0 || type > 0xd2) return undefined;
  const spareBits = 32 - (8 << (type - 0xd0));
  return (readInteger(1 << (type - 0xd0)) << spareBits) >> spareBits;
}

function readInteger(width: number): number {
  let value = 0;
  for (let index = 0; index < width; index++) value = (value << 8) | source[at++]!;
  return value;
}

function readText(length: number): string | undefined {
  const start = at;
  if ((at += length) > end) return undefined;
  heapBytes += HEAP_COST.string;
  if (length > WORD_BYTES || length === 0) return source.toString(undefined, start, at);
  const slot = (length + 17 * source[start]! + 131 * source[at - 1]!) & (WORD_SLOTS - 1);
  const wordAt = slot * (WORD_BYTES + 1);
  let same = wordBytes[wordAt] === length;
  for (let index = 0; same && index < length; index++) {
    same = wordBytes[wordAt + 1 + index] === source[start + index];
  }
  if (same) return words[slot];
  wordBytes[wordAt] = length;
  for (let index = 0; index < length; index++)
    wordBytes[wordAt + 1 + index] = source[start + index]!;
  return (words[slot] = source.toString(undefined, start, at));
}

function readBytes(length: number): Uint8Array | undefined {
  if ((at += length) > end) return undefined;
  heapBytes += HEAP_COST.buffer;
  // A Buffer's own `slice` would not copy.
  return Uint8Array.prototype.slice.call(source, at - length, at);
}

function readItems(count: number, depth: number): unknown[] | undefined {
  if (depth === 0) return undefined;
  heapBytes += HEAP_COST.array + count * HEAP_COST.item;
  const items: unknown[] = [];
  while (items.length < count) {
    const item = read(depth - 1);
    if (item === undefined) return undefined;
    items.push(item);
  }
  return items;
}

function readRecord(count: number, depth: number): object | undefined {
  if (depth === 0) return undefined;
  heapBytes += HEAP_COST.map + count * HEAP_COST.entry;
  const record: Record<string, unknown> = {};
  for (let index = 0; index < count; index++) {
    const length = source[at++]! - 0xa0;
    if (!(length >= 0 && length < 32) || mayBeMarker(source, at)) return undefined;
    const key = readText(length);
    const member = read(depth - 1);
    if (key === undefined || member === undefined) return undefined;
    record[key] = member;
  }
  return record;
}
