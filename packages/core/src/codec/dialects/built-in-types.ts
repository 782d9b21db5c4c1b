// Restores JavaScript's own types from the data that a peer sent for them.
import { types } from "node:util";
import { isRecord } from "../../options.ts";
import { malformed } from "../errors.ts";
import { charge, chargeCollection, HEAP_COST, type HeapBudget } from "../heap-budget.ts";

export function bigIntOf(hex: unknown): bigint {
  if (typeof hex !== "string" || !/^-?[\da-f]+$/.test(hex)) throw malformed("a bigint is not hex");
  return hex.startsWith("-") ? -BigInt(`0x${hex.slice(1)}`) : BigInt(`0x${hex}`);
}

/** The entries of a Map, from keys and values in turn. */
export function* pairsOf(flat: unknown, heap: HeapBudget): Generator<[unknown, unknown]> {
  if (!Array.isArray(flat) || flat.length % 2 !== 0)
    throw malformed("a Map's entries are not pairs");
  chargeCollection(heap, flat.length / 2);
  for (let at = 0; at < flat.length; at += 2) yield [flat[at], flat[at + 1]];
}

export function setOf(members: unknown, heap: HeapBudget): Set<unknown> {
  if (!Array.isArray(members)) throw malformed("a Set's members are not a list");
  chargeCollection(heap, members.length);
  return new Set(members);
}

export function dateOf(milliseconds: unknown, heap: HeapBudget): Date {
  if (typeof milliseconds !== "number") throw malformed("a Date is not a number");
  charge(heap, HEAP_COST.date);
  return new Date(milliseconds);
}

export const ERROR_CLASSES = [
  Error,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
];

export const isError = (value: unknown): value is Error =>
  value instanceof Error || types.isNativeError(value);

/** The stack stays behind, since it tells a peer about this program's files. */
export function fieldsOf({ name, message, cause, code }: Error & { code?: unknown }): object {
  return { name, message, code, cause };
}

/** An error of one of JavaScript's own classes keeps its class, and any other its name. */
export function errorOf(fields: unknown, heap: HeapBudget): Error {
  if (!isRecord(fields)) throw malformed("an Error's fields are not a map");
  const { name, message, code, cause } = fields;
  charge(heap, HEAP_COST.error);
  const Class = ERROR_CLASSES.find((known) => known.name === name) ?? Error;
  const text = typeof message === "string" ? message : "";
  const error = new Class(text, cause === undefined ? undefined : { cause });
  if (typeof name === "string" && name !== error.name) error.name = name;
  // The frames of this decoder would only mislead.
  error.stack = `${error.name}: ${text}`;
  return code === undefined ? error : Object.assign(error, { code });
}
