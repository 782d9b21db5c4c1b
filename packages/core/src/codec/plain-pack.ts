// Most messages are a few scalars. For those, a check followed by msgpackr would cost as much as all
// the rest of a ucx round trip, so they are checked and written in one pass. The bytes are the same.

/** The longest message that is tried. */
const PLAIN_BYTES = 1024;
export const PLAIN_DEPTH = 8;
/** Longer text is faster through Node's own encoder. */
const TEXT_LENGTH = 128;
const ARENA_BYTES = 64 * 1024;
/** The longest that a value is, apart from its text or members. */
const HEAD_BYTES = 9;
const NOT_PLAIN = -1;

const float = new DataView(new ArrayBuffer(8));
/** Messages lie end to end, and a write may keep its own, so a full arena is replaced. */
let memory = new ArrayBuffer(ARENA_BYTES);
let arena = new Uint8Array(memory);
let used = 0;
/** The message has an integer beyond 32 bits, written as a float. */
let widened = false;

/**
 * The msgpack of a short message of plain objects, arrays, ASCII text, booleans, null and numbers
 * that need no care. Gives nothing for any other, and refuses nothing itself. An integer beyond 32
 * bits needs care unless `floatsSuffice`, as they do for JavaScript.
 */
export function packPlain(
  message: unknown,
  maxDepth: number,
  floatsSuffice: boolean,
): Uint8Array | undefined {
  if (used + PLAIN_BYTES > ARENA_BYTES) {
    memory = new ArrayBuffer(ARENA_BYTES);
    arena = new Uint8Array(memory);
    used = 0;
  }
  const own = memory;
  const start = used;
  // Taken first, since a getter may write a message of its own.
  const limit = (used += PLAIN_BYTES);
  const widenedBefore = widened;
  widened = false;
  let end = write(message, arena, start, limit, Math.min(maxDepth, PLAIN_DEPTH));
  if (widened && !floatsSuffice) end = NOT_PLAIN;
  widened = widenedBefore;
  if (own === memory && used === limit) used = Math.max(start, end);
  return end === NOT_PLAIN ? undefined : new Uint8Array(own, start, end - start);
}

/** Whether a key begins with two underscores, as markers and `__proto__` do. */
export function mayBeMarker(bytes: Uint8Array, at: number): boolean {
  return bytes[at] === 0x5f && bytes[at + 1] === 0x5f;
}

/** Each of these returns where the next value goes. */
function write(value: unknown, out: Uint8Array, at: number, limit: number, depth: number): number {
  if (at + HEAD_BYTES > limit) return NOT_PLAIN;
  if (typeof value === "string") return writeText(value, out, at, limit);
  if (typeof value === "number") return writeNumber(value, out, at);
  if (typeof value === "boolean" || value === null) {
    out[at] = value === null ? 0xc0 : value ? 0xc3 : 0xc2;
    return at + 1;
  }
  if (typeof value !== "object" || depth === 0) return NOT_PLAIN;
  if (Array.isArray(value)) return writeItems(value, out, at, limit, depth - 1);
  if (Object.getPrototypeOf(value) !== Object.prototype) return NOT_PLAIN;
  return writeRecord(value as Record<string, unknown>, out, at, limit, depth - 1);
}

function writeText(text: string, out: Uint8Array, at: number, limit: number): number {
  const { length } = text;
  if (length > TEXT_LENGTH || at + 2 + length > limit) return NOT_PLAIN;
  if (length >= 32) out[at++] = 0xd9;
  out[at++] = length >= 32 ? length : 0xa0 + length;
  let allBits = 0;
  for (let index = 0; index < length; index++) {
    const code = text.charCodeAt(index);
    allBits |= code;
    out[at + index] = code;
  }
  return allBits < 0x80 ? at + length : NOT_PLAIN;
}

function writeNumber(value: number, out: Uint8Array, at: number): number {
  const isInteger = Number.isInteger(value);
  if (!isInteger || value >= 2 ** 32 || value < -(2 ** 31) || Object.is(value, -0)) {
    widened ||= isInteger && value !== 0;
    float.setFloat64(0, value);
    out[at++] = 0xcb;
    for (let index = 0; index < 8; index++) out[at++] = float.getUint8(index);
    return at;
  }
  if (value >= -32 && value < 128) {
    out[at] = value;
    return at + 1;
  }
  const span = value < 0 ? -2 * value - 1 : value;
  const widthLog = span < 2 ** 8 ? 0 : span < 2 ** 16 ? 1 : 2;
  out[at++] = (value < 0 ? 0xd0 : 0xcc) + widthLog;
  for (let shift = (8 << widthLog) - 8; shift >= 0; shift -= 8) out[at++] = value >> shift;
  return at;
}

function writeItems(
  items: readonly unknown[],
  out: Uint8Array,
  at: number,
  limit: number,
  depth: number,
): number {
  const { length } = items;
  if (at + length > limit) return NOT_PLAIN;
  if (length >= 16) {
    out[at++] = 0xdc;
    out[at++] = length >> 8;
  }
  out[at++] = length >= 16 ? length : 0x90 + length;
  for (let index = 0; index < length && at !== NOT_PLAIN; index++) {
    at = write(items[index], out, at, limit, depth);
  }
  return at;
}

function writeRecord(
  record: Record<string, unknown>,
  out: Uint8Array,
  start: number,
  limit: number,
  depth: number,
): number {
  let at = start + 1;
  let count = 0;
  for (const key in record) {
    // In this form V8 knows the answer from the loop.
    if (!Object.prototype.hasOwnProperty.call(record, key)) continue;
    if (++count === 16 || key.length >= 32) return NOT_PLAIN;
    const valueAt = writeText(key, out, at, limit);
    if (valueAt === NOT_PLAIN || (key.length > 1 && mayBeMarker(out, at + 1))) return NOT_PLAIN;
    at = write(record[key], out, valueAt, limit, depth);
    if (at === NOT_PLAIN) return at;
  }
  out[start] = 0x80 + count;
  return at;
}
