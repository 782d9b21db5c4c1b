import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";

/** The name of a value on a cluster. An array stands for a Python tuple, such as `("x", 0)`. */
export type Key = string | number | readonly Key[];

export function isKey(value: unknown): value is Key {
  if (Array.isArray(value)) return value.every(isKey);
  return typeof value === "string" || Number.isFinite(value);
}

export function checkKey(value: unknown): Key {
  if (isKey(value)) return value;
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    "Expected a Future or a Dask key: a string, a number or an array of keys.",
  );
}

/** A string that identifies a key, for use in a Map. */
export function idOf(key: Key): string {
  return JSON.stringify(key);
}

export function describeKey(key: Key): string {
  return quote(typeof key === "string" ? key : idOf(key));
}

/**
 * Indexes a received map by key id. It arrives as an object if all keys are strings, else as a Map.
 */
export function byKeyId<Value>(map: KeyMap<Value>): Map<string, Value> {
  const entries = map instanceof Map ? [...map] : Object.entries(map);
  return new Map(entries.map(([key, value]) => [idOf(key), value]));
}

export type KeyMap<Value> = Record<string, Value> | Map<Key, Value>;

export function describeKeys(keys: readonly Key[]): string {
  const more = keys.length > 3 ? ` and ${keys.length - 3} more` : "";
  return keys.slice(0, 3).map(describeKey).join(", ") + more;
}
