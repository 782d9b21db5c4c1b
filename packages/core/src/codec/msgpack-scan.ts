import { CommError } from "../errors.ts";
import { HEAP_COST } from "./heap-use.ts";
import { malformed } from "./session.ts";

/** What a scan found. One instance is reused: read it before the next scan. */
export interface Scan {
  /** Every map key is a string that can be assigned to an object, as `__proto__` cannot. */
  plainKeys: boolean;
  /** Some key begins as markers do. */
  hasMarkers: boolean;
  hasInt64: boolean;
  /** About what the value takes on V8's heap beyond its own bytes: one byte may be a whole object. */
  heapBytes: number;
  /** Where each string that begins with a byte order mark has its type byte and its text. */
  markedStrings: { readonly typeAt: number; readonly textAt: number }[] | undefined;
}

const scan: Scan = {
  plainKeys: true,
  hasMarkers: false,
  hasInt64: false,
  heapBytes: 0,
  markedStrings: undefined,
};
const UNDERSCORE = 0x5f;
const LETTER_P = 0x70;
/** The bytes that follow each type byte from 0xca (float 32) to 0xd3 (int 64). */
const NUMBER_WIDTHS = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8];
/** Past these V8 aborts the process, or takes minutes over one object. */
const MAX_ITEMS = 2 ** 26;
const MAX_ENTRIES = 8_000_000;
const NOTHING = Buffer.alloc(0);

let source: Buffer = NOTHING;
let end = 0;
let heapBytes = 0;

/**
 * Checks untrusted msgpack before the library sees it: claimed lengths must be there, nesting is
 * bounded, and extension types, which Dask never sends and msgpackr would act on, are refused.
 */
export function scanMsgpack(bytes: Buffer, length: number, maxDepth: number): Scan {
  source = bytes;
  end = length;
  heapBytes = 0;
  scan.plainKeys = true;
  scan.hasMarkers = false;
  scan.hasInt64 = false;
  scan.markedStrings = undefined;
  try {
    const next = skipValue(0, maxDepth);
    if (next > end) throw truncated();
    if (next < end) throw malformed("bytes follow the end of its msgpack value");
    scan.heapBytes = heapBytes;
    return scan;
  } finally {
    source = NOTHING;
  }
}

function skipValue(at: number, depthLeft: number): number {
  if (at >= end) throw truncated();
  const type = source[at]!;
  if (type < 0x80 || type >= 0xe0) return at + 1;
  if (type < 0x90) return skipMap(at + 1, type - 0x80, depthLeft);
  if (type < 0xa0) return skipArray(at + 1, type - 0x90, depthLeft);
  if (type < 0xc0) {
    heapBytes += HEAP_COST.string;
    return at + 1 + (type - 0xa0);
  }
  if (type === 0xc0 || type === 0xc2 || type === 0xc3) return at + 1;
  if (type >= 0xca && type <= 0xd3) {
    if (type === 0xcf || type === 0xd3) scan.hasInt64 = true;
    heapBytes += HEAP_COST.number;
    return at + 1 + NUMBER_WIDTHS[type - 0xca]!;
  }
  if (type >= 0xc4 && type <= 0xc6) {
    const width = 1 << (type - 0xc4);
    heapBytes += HEAP_COST.buffer;
    return at + 1 + width + readLength(at + 1, width);
  }
  if (type >= 0xd9 && type <= 0xdb) return skipLongString(at, 1 << (type - 0xd9));
  if (type >= 0xdc) {
    const width = type % 2 === 0 ? 2 : 4;
    const skip = type < 0xde ? skipArray : skipMap;
    return skip(at + 1 + width, readLength(at + 1, width), depthLeft);
  }
  throw malformed(`it has msgpack type 0x${type.toString(16)}, which Dask does not use`);
}

function skipLongString(typeAt: number, width: number): number {
  const length = readLength(typeAt + 1, width);
  const textAt = typeAt + 1 + width;
  heapBytes += HEAP_COST.string;
  if (length >= 3 && textAt + 3 <= end && source.readUIntBE(textAt, 3) === 0xefbbbf) {
    heapBytes += HEAP_COST.buffer;
    if ((scan.markedStrings ??= []).push({ typeAt, textAt }) > MAX_ENTRIES) {
      throw tooMany("strings that begin with a byte order mark", MAX_ENTRIES);
    }
  }
  return textAt + length;
}

function skipArray(at: number, count: number, depthLeft: number): number {
  if (depthLeft === 0) throw tooDeep();
  for (let index = 0; index < count; index++) at = skipValue(at, depthLeft - 1);
  if (count > MAX_ITEMS) throw tooMany("items in one array", MAX_ITEMS);
  heapBytes += HEAP_COST.array + count * HEAP_COST.item;
  return at;
}

function skipMap(at: number, count: number, depthLeft: number): number {
  if (depthLeft === 0) throw tooDeep();
  for (let index = 0; index < count; index++) {
    noteKey(at);
    at = skipValue(skipValue(at, depthLeft - 1), depthLeft - 1);
  }
  if (count > MAX_ENTRIES) throw tooMany("keys in one map", MAX_ENTRIES);
  heapBytes += HEAP_COST.map + count * HEAP_COST.entry;
  return at;
}

function noteKey(at: number): void {
  const type = source[at] ?? 0;
  const textAt = type >= 0xa0 && type < 0xc0 ? at + 1 : type === 0xd9 ? at + 2 : undefined;
  if (textAt === undefined) scan.plainKeys = false;
  else if (source[textAt] === UNDERSCORE && source[textAt + 1] === UNDERSCORE) {
    scan.hasMarkers = true;
    if (source[textAt + 2] === LETTER_P) scan.plainKeys = false;
  }
}

function readLength(at: number, width: number): number {
  if (at + width > end) throw truncated();
  return width === 1 ? source[at]! : source.readUIntBE(at, width);
}

function truncated(): Error {
  return malformed("its msgpack value is cut short");
}

function tooMany(what: string, limit: number): Error {
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `The peer sent more than ${limit} ${what}. Have it use typed arrays, or send it in parts.`,
  );
}

function tooDeep(): Error {
  return malformed("it is nested deeper than limits.depth allows");
}
