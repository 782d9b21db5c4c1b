import { types } from "node:util";
import { arrayItems } from "../codec/array-items.ts";
import { isDeviceArray } from "../codec/device.ts";
import { fieldsOf, isError } from "../codec/dialects/built-in-types.ts";
import { itemCount, looksLikeNDArray, type NDArray, type TypedArray } from "../codec/ndarray.ts";
import { Opaque } from "../dask/opaque.ts";
import { CommError, quote } from "../errors.ts";
import { arrowRows, type ArrowTable, isArrowTable } from "./arrow-rows.ts";

export type PlainJson =
  | null
  | boolean
  | number
  | string
  | PlainJson[]
  | { [key: string]: PlainJson };

/**
 * A copy of a message or a result that `JSON.stringify` writes whole. Arrays of any kind become
 * nested arrays, tables become rows, and a bigint becomes a number, or text if that would round it.
 */
export function toPlainJson(value: unknown): PlainJson {
  return plain(value, new Set());
}

function plain(value: unknown, ancestors: Set<object>): PlainJson {
  switch (typeof value) {
    case "string":
    case "boolean":
      return value;
    case "number":
      return Number.isFinite(value) ? value : null;
    case "bigint":
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    case "undefined":
      return null;
    case "object": {
      if (value === null) return null;
      if (ancestors.has(value)) throw refusal("a value that contains itself");
      const copy = plainObject(value, ancestors.add(value));
      ancestors.delete(value);
      return copy;
    }
    default:
      throw refusal(`a ${typeof value}`);
  }
}

function plainObject(value: object, ancestors: Set<object>): PlainJson {
  const inside = (part: unknown) => plain(part, ancestors);
  if (Array.isArray(value) || types.isSet(value)) return Array.from(value, inside);
  if (Buffer.isBuffer(value)) return value.toString("base64");
  if (types.isTypedArray(value)) return Array.from<unknown, PlainJson>(value as TypedArray, inside);
  if (types.isAnyArrayBuffer(value)) return inside(Buffer.from(value));
  if (types.isDataView(value))
    return inside(Buffer.from(value.buffer, value.byteOffset, value.byteLength));
  if (types.isMap(value)) return fromPairs([...value].map((pair) => pair.map(inside)));
  if (isError(value)) return inside(fieldsOf(value));
  if (looksLikeNDArray(value)) return inside(nested(value));
  if (isArrowTable(value)) return inside(rowsOf(value));
  if (value instanceof Opaque) return inside(value.decode());
  if (isDeviceArray(value)) throw refusal("GPU memory. Await its toHost() first");
  const own = value as { toJSON?: () => unknown };
  if (typeof own.toJSON === "function") return inside(own.toJSON());
  const entries = Object.entries(value).filter(([, part]) => part !== undefined);
  return Object.fromEntries(entries.map(([key, part]) => [key, inside(part)]));
}

function rowsOf(table: ArrowTable): unknown {
  const seen = new Set<string>();
  for (const { name } of table.schema.fields) {
    if (seen.has(name)) throw refusal(`a table with two columns named ${quote(name)}. Rename one`);
    seen.add(name);
  }
  return arrowRows(table);
}

/** An object, unless two keys would be spelled alike there. */
function fromPairs(pairs: PlainJson[][]): PlainJson {
  const spell = (key: unknown) => (typeof key === "string" ? key : JSON.stringify(key));
  const record = Object.fromEntries(pairs.map(([key, value]) => [spell(key), value!]));
  return Object.keys(record).length === pairs.length ? record : pairs;
}

function nested(array: NDArray): unknown {
  const items = arrayItems(array);
  if (items?.length !== itemCount(array.shape)) {
    throw refusal(`this array of the dtype ${array.dtype}. Convert it where it is made`);
  }
  let next = 0;
  const nest = (axis: number): unknown => {
    const length = array.shape[axis];
    return length === undefined ? items[next++] : Array.from({ length }, () => nest(axis + 1));
  };
  return nest(0);
}

function refusal(what: string): CommError {
  return new CommError("ERR_BAD_ARGUMENT", `toPlainJson() cannot write ${what}.`);
}
