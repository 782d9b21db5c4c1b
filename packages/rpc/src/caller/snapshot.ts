import { types } from "node:util";
import { isPlainObject, typeOf } from "@commyard/core/internal";

/** `write` copies a buffer up to this size at once, and reads a larger one until it is sent. */
const COPIED_BYTES = 16 * 1024;

/**
 * Copies what `comm.write` would read at once, for a message that can only be written later. What
 * `write` would refuse is left as it is, so that it is refused then, with its path.
 */
export function snapshot<Value>(value: Value, ancestors = new Set<object>()): Value {
  if (typeof value !== "object" || value === null || ancestors.has(value)) return value;
  ancestors.add(value);
  const copy = copyOf(value, (member) => snapshot(member, ancestors));
  ancestors.delete(value);
  return copy as Value;
}

function copyOf(value: object, copy: (member: unknown) => unknown): unknown {
  if (isPlainObject(value)) {
    // Core knows an enum that came from Python by its identity.
    if (value.__Enum__ === true) return value;
    return Object.fromEntries(Object.keys(value).map((key) => [key, copy(value[key])]));
  }
  const type = typeOf(value, []);
  if (type !== undefined) {
    const instance = type.decode(copy(type.encode(value)));
    return type.test(instance) ? instance : value;
  }
  if (Array.isArray(value)) return Array.from(value, (item) => copy(item));
  if (types.isMap(value)) return new Map([...value].map(([key, item]) => [copy(key), copy(item)]));
  if (types.isSet(value)) return new Set([...value].map((member) => copy(member)));
  if (types.isDate(value)) return new Date(value);
  if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return copyIfSmall(value);
  return value;
}

function copyIfSmall(value: ArrayBufferView | ArrayBufferLike): unknown {
  if (value.byteLength === 0 || value.byteLength > COPIED_BYTES) return value;
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (!types.isDataView(value)) return (value as Uint8Array).slice();
  return new DataView(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength));
}
