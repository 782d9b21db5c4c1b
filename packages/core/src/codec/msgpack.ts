import type * as Msgpackr from "msgpackr";
import { loadMsgpackr } from "../../libraries.cjs";
import { chargeHeap, type HeapUse } from "./heap-use.ts";
import { scanMsgpack } from "./msgpack-scan.ts";
import { malformed } from "./session.ts";

export interface UnpackOptions {
  readonly maxDepth: number;
  /** Keep every 64-bit integer a bigint. Otherwise those that fit become numbers. */
  readonly exactIntegers?: boolean;
  /** The message that this value is part of. */
  readonly partOf?: HeapUse;
  /** Turns a map that may be a marker into its value, or returns it. Members come first. */
  revive?(map: Record<string, unknown>): unknown;
}

// At once, since a later load could fail, for want of a descriptor say, and cost a message.
const { addExtension, Packr, Unpackr } = loadMsgpackr();

const packer = new Packr({ useRecords: false, variableMapSize: true, useToJSON: false });
const objectUnpacker = new Unpackr({ useRecords: false, mapsAsObjects: true, copyBuffers: true });
const mapUnpacker = new Unpackr({ useRecords: false, mapsAsObjects: false });

/** msgpackr writes -0 as the integer 0. */
class NegativeZero {}
export const NEGATIVE_ZERO: object = new NegativeZero();
type Reserve = (size: number) => { target: Buffer; position: number };
addExtension({
  Class: NegativeZero,
  // Required, but never written, and outside the range that a peer could send.
  type: 0x100,
  pack: ((_value: unknown, reserve: Reserve) => {
    const { target, position } = reserve(9);
    target[position] = 0xcb;
    target.writeDoubleBE(-0, position + 1);
  }) as unknown as () => Buffer,
});

/** msgpackr takes a new buffer whenever one is full. At its own 8 KiB, that shows in the tail latency. */
const PACK_BUFFER_BYTES = 64 * 1024;
packer.useBuffer(Buffer.allocUnsafeSlow(PACK_BUFFER_BYTES));

/** `value` holds only what msgpack has: the caller has replaced or refused the rest. */
export function packMsgpack(value: unknown): Buffer {
  const packed = packer.pack(value);
  // msgpackr would keep, and go on allocating, buffers as large as its largest message.
  if (packed.length > PACK_BUFFER_BYTES)
    packer.useBuffer(Buffer.allocUnsafeSlow(PACK_BUFFER_BYTES));
  return packed;
}

/** A value that is rebuilt exists twice for a while, and first with Maps, which are larger. */
const REBUILT_COPIES = 3;

/** msgpackr makes a DataView for each buffer it has not met, which costs more than a short copy. */
const scratch = Buffer.allocUnsafeSlow(2048);

/**
 * Decodes one untrusted value; nothing in it views `bytes`. A map whose keys are all strings
 * becomes an object, any other a Map.
 */
export function unpackMsgpack(bytes: Uint8Array, options: UnpackOptions): unknown {
  const length = bytes.length;
  let source: Buffer = scratch;
  if (length <= scratch.length) scratch.set(bytes);
  else source = Buffer.from(bytes.buffer, bytes.byteOffset, length);
  const scan = scanMsgpack(source, length, options.maxDepth);
  const marked = scan.markedStrings;
  const plain = scan.plainKeys && marked === undefined;
  chargeHeap(options.partOf, scan.heapBytes, plain ? 1 : REBUILT_COPIES);
  if (plain) {
    const isFinal = !scan.hasMarkers && (options.exactIntegers === true || !scan.hasInt64);
    const value = unpackWith(objectUnpacker, source, length);
    return isFinal ? value : reviveInPlace(value, options);
  }
  // A reviver decodes headers, which reuses the scratch buffer.
  if (source === scratch || marked !== undefined) source = Buffer.from(bytes);
  // msgpackr drops a leading byte order mark, so such strings are read as bytes and decoded here.
  for (const { typeAt } of marked ?? []) source[typeAt]! += 0xc4 - 0xd9;
  const textOffsets = marked && new Set(marked.map(({ textAt }) => source.byteOffset + textAt));
  return rebuild(unpackWith(mapUnpacker, source, length), options, textOffsets);
}

function unpackWith(unpacker: Msgpackr.Unpackr, source: Buffer, length: number): unknown {
  try {
    return unpacker.unpack(source, length);
  } catch (cause) {
    throw malformed("its msgpack value cannot be decoded", cause);
  }
}

function narrow(value: bigint, { exactIntegers }: UnpackOptions): bigint | number {
  return exactIntegers !== true && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function reviveInPlace(value: unknown, options: UnpackOptions): unknown {
  if (typeof value === "bigint") return narrow(value, options);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map((item) => reviveInPlace(item, options));
  const object = value as Record<string, unknown>;
  for (const key of Object.keys(object)) object[key] = reviveInPlace(object[key], options);
  return options.revive === undefined ? object : options.revive(object);
}

/** As `reviveInPlace`, from maps decoded as Maps and bytes that still view the source. */
function rebuild(value: unknown, options: UnpackOptions, textOffsets?: Set<number>): unknown {
  if (typeof value === "bigint") return narrow(value, options);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => rebuild(item, options, textOffsets));
  if (Buffer.isBuffer(value)) {
    if (textOffsets?.has(value.byteOffset) === true) return value.toString();
    return Uint8Array.prototype.slice.call(value);
  }
  const entries: [unknown, unknown][] = [];
  for (const [key, member] of value as Map<unknown, unknown>) {
    entries.push([rebuild(key, options, textOffsets), rebuild(member, options, textOffsets)]);
  }
  if (entries.some(([key]) => typeof key !== "string")) return new Map(entries);
  // Unlike assignment, this keeps `__proto__` an ordinary key.
  const object = Object.fromEntries(entries as [string, unknown][]);
  return options.revive === undefined ? object : options.revive(object);
}
