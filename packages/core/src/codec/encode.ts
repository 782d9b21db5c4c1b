import { types } from "node:util";
import type { Frame } from "../contract.ts";
import { CommError, messageOf, quote } from "../errors.ts";
import { pinLoan } from "../memory/pool.ts";
import { bufferTypeOf, bytesOf, isBufferLike } from "./buffers.ts";
import { deviceFrameOf, isDeviceArray } from "./device.ts";
import { EXACT_MARKER, isMarkerKey, receivedEnums } from "./markers.ts";
import { NEGATIVE_ZERO, packMsgpack } from "./msgpack.ts";
import { encodePayload, looksLikeNDArray } from "./payload.ts";
import { packPlain } from "./plain-pack.ts";
import { type CodecSession, type EncodedMessage, isHostFrame, Unsendable } from "./session.ts";

/** A larger Buffer travels as its own frame, uncopied. */
const INLINE_BYTES = 16 * 1024;
const NO_FRAME = new Uint8Array(0);

/** Turns a message into Dask frames. Large buffers are viewed, not copied; all else is read now. */
export function encodeMessage(message: unknown, session: CodecSession): EncodedMessage {
  const encoded: EncodedMessage = { frames: [NO_FRAME] };
  try {
    encoded.frames[0] =
      packPlain(message, session.config.limits.depth, session.exactTypes) ??
      packMsgpack(lower(message, 0, session, encoded));
    return encoded;
  } catch (error) {
    finishEncoded(encoded);
    throw explain(error);
  }
}

/** Lets go of what `encodeMessage` borrowed. */
export function finishEncoded(encoded: EncodedMessage): void {
  if (encoded.cleanups !== undefined) for (const cleanup of encoded.cleanups.splice(0)) cleanup();
}

function explain(error: unknown): CommError {
  if (error instanceof CommError) return error;
  if (!(error instanceof Unsendable)) {
    return new CommError("ERR_UNSENDABLE", `Cannot send the message: ${messageOf(error)}`, {
      cause: error,
    });
  }
  const steps = error.path.toReversed();
  const path = steps.slice(0, 12).join("") + (steps.length > 12 ? "…" : "");
  return new CommError("ERR_UNSENDABLE", `Cannot send message${path}: ${error.message}.`);
}

/** Gives the value that msgpack should write for `value`: itself, wherever that is right. */
function lower(value: unknown, depth: number, session: CodecSession, out: EncodedMessage): unknown {
  if (typeof value === "string") return checkText(value);
  if (typeof value === "number") return lowerNumber(value, session);
  if (typeof value === "boolean" || value === null) return value;
  if (typeof value === "object") return lowerObject(value, depth, session, out);
  if (typeof value === "bigint") return lowerBigInt(value, session);
  if (value === undefined) throw new Unsendable("it is undefined; use null");
  throw new Unsendable(`it is a ${typeof value}; send only data`);
}

function checkText(text: string): string {
  if (text.isWellFormed()) return text;
  throw new Unsendable(
    "its text has a lone surrogate, which UTF-8 cannot hold; use toWellFormed()",
  );
}

function lowerNumber(value: number, session: CodecSession): unknown {
  if (value === 0) return 1 / value < 0 ? NEGATIVE_ZERO : 0;
  if (session.exactTypes || (value >= -(2 ** 31) && value < 2 ** 32)) return value;
  // msgpackr writes integers beyond 32 bits as floats, and Python needs an int for a size or shape.
  return Number.isSafeInteger(value) ? BigInt(value) : value;
}

function lowerBigInt(value: bigint, session: CodecSession): unknown {
  if (value >= -(2n ** 63n) && value < 2n ** 64n) return value;
  if (session.exactTypes) return { [EXACT_MARKER]: "BigInt", hex: value.toString(16) };
  throw new Unsendable("Dask's protocol has no integer beyond 64 bits; send it as text");
}

function lowerObject(
  value: object,
  depth: number,
  session: CodecSession,
  out: EncodedMessage,
): unknown {
  if (ArrayBuffer.isView(value)) {
    const inline = Buffer.isBuffer(value) && value.length <= INLINE_BYTES && isAttached(value);
    return inline ? value : lowerPayload(value, session, out);
  }
  if (Array.isArray(value)) return lowerItems(value, deeper(depth, session), session, out);
  if (isPlainObject(value)) {
    if (!session.exactTypes && looksLikeNDArray(value)) return lowerPayload(value, session, out);
    return lowerRecord(value, deeper(depth, session), session, out);
  }
  if (types.isMap(value)) return lowerMap(value, deeper(depth, session), session, out);
  if (!types.isSet(value)) return lowerPayload(value, session, out);
  const members = [...value];
  const lowered = lowerItems(members, deeper(depth, session), session, out);
  if (!session.exactTypes) members.forEach(checkHashable);
  return { __Set__: true, "as-list": lowered };
}

function isAttached(buffer: Buffer): boolean {
  if (buffer.length > 0) return true;
  try {
    return buffer.subarray().length === 0;
  } catch {
    return false;
  }
}

function deeper(depth: number, session: CodecSession): number {
  if (depth < session.config.limits.depth) return depth + 1;
  throw new Unsendable(
    `it is nested more than ${depth} deep; remove the cycle, or raise limits.depth`,
  );
}

function isPlainObject(value: object): value is Record<string, unknown> {
  const prototype: unknown = Object.getPrototypeOf(value);
  // The last test admits objects from another realm, such as a test runner's.
  return (
    prototype === Object.prototype ||
    prototype === null ||
    Object.getPrototypeOf(prototype) === null
  );
}

function lowerItems(
  items: readonly unknown[],
  depth: number,
  session: CodecSession,
  out: EncodedMessage,
): readonly unknown[] {
  let copy: unknown[] | undefined;
  let index = 0;
  try {
    for (; index < items.length; index++) {
      const item = items[index];
      const lowered = lower(item, depth, session, out);
      if (!Object.is(lowered, item)) (copy ??= Array.from(items))[index] = lowered;
    }
  } catch (error) {
    throw within(`[${index}]`, error);
  }
  return copy ?? items;
}

function lowerRecord(
  record: Record<string, unknown>,
  depth: number,
  session: CodecSession,
  out: EncodedMessage,
): unknown {
  const keys = Object.keys(record);
  // Made at the first member that changes. A Map, since `__proto__` cannot be assigned.
  let copy: Map<string, unknown> | undefined;
  let markerKey: string | undefined;
  let index = 0;
  try {
    for (; index < keys.length; index++) {
      const key = checkText(keys[index]!);
      const member = record[key];
      // As in JSON, a property that is undefined is left out.
      const lowered = member === undefined ? member : lower(member, depth, session, out);
      // msgpackr tells a value's kind by its `constructor`.
      const changed = member === undefined || !Object.is(lowered, member) || key === "constructor";
      if (changed && copy === undefined) {
        copy = new Map(keys.slice(0, index).map((earlier) => [earlier, record[earlier]]));
      }
      if (member === undefined) continue;
      copy?.set(key, lowered);
      if (isMarkerKey(key, session.exactTypes)) markerKey = key;
    }
  } catch (error) {
    const key = keys[index]!;
    throw within(/^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${quote(key)}]`, error);
  }
  if (markerKey === undefined) return copy ?? record;
  if (session.exactTypes) return exactEntries("Object", copy ?? Object.entries(record));
  if (receivedEnums.has(record)) return copy ?? record;
  throw reservedKey(markerKey);
}

function lowerMap(
  map: ReadonlyMap<unknown, unknown>,
  depth: number,
  session: CodecSession,
  out: EncodedMessage,
): unknown {
  const entries: [unknown, unknown][] = [];
  try {
    for (const [key, member] of map) {
      const loweredKey = lower(key, depth, session, out);
      if (!session.exactTypes) {
        checkHashable(key);
        if (typeof key === "string" && isMarkerKey(key, false)) throw reservedKey(key);
      }
      entries.push([loweredKey, lower(member, depth, session, out)]);
    }
  } catch (error) {
    throw within(`<entry ${entries.length}>`, error);
  }
  return session.exactTypes ? exactEntries("Map", entries) : new Map(entries);
}

function exactEntries(kind: "Map" | "Object", entries: Iterable<[unknown, unknown]>): unknown {
  return { [EXACT_MARKER]: kind, entries: [...entries].flat() };
}

/** Python fails on the whole message when a key or a set member is not hashable. */
function checkHashable(key: unknown): void {
  if (Array.isArray(key)) key.forEach(checkHashable);
  else if (typeof key === "object" && key !== null && !Buffer.isBuffer(key)) {
    throw new Unsendable(
      "Python takes only scalars, Buffers and arrays of those as Map keys and Set members",
    );
  }
}

function reservedKey(key: string): Unsendable {
  return new Unsendable(`a Dask peer would take the key ${key} for its own marker; rename it`);
}

function lowerPayload(value: object, session: CodecSession, out: EncodedMessage): unknown {
  const index = out.frames.length;
  // A commyard peer needs no header for an uncompressed buffer: the type's name says it all.
  if (session.exactTypes && session.config.compression === false && isBufferLike(value)) {
    const type = bufferTypeOf(value);
    addFrame(bytesOf(value), out);
    return { [EXACT_MARKER]: type, frame: index };
  }
  if (session.exactTypes && isDeviceArray(value)) {
    addFrame(deviceFrameOf(value, session, out), out);
    return { [EXACT_MARKER]: "DeviceArray", frame: index, dtype: value.dtype, shape: value.shape };
  }
  const { marker, header, frames } = encodePayload(value, session, out);
  out.frames.push(packMsgpack(lowerHeader({ ...header, "num-sub-frames": frames.length })));
  for (const frame of frames) addFrame(frame, out);
  return { [marker]: index };
}

function addFrame(frame: Frame, out: EncodedMessage): void {
  out.frames.push(frame);
  const unpin = isHostFrame(frame) ? pinLoan(frame.buffer) : undefined;
  if (unpin !== undefined) (out.cleanups ??= []).push(unpin);
}

/** Headers are for Python whoever the peer is, so their large integers must be ints. */
function lowerHeader(value: unknown): unknown {
  if (typeof value === "number") {
    return Number.isSafeInteger(value) && value >> 0 !== value ? BigInt(value) : value;
  }
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(lowerHeader);
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(entries.map(([key, member]) => [key, lowerHeader(member)]));
}

function within(step: string, error: unknown): unknown {
  if (error instanceof Unsendable) error.path.push(step);
  return error;
}
