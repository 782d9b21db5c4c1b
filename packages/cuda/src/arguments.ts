import { inspect } from "node:util";
import { CommError, quote } from "@commyard/core/backend";

export function badArgument(name: string, value: unknown, expected: string): CommError {
  const shown = typeof value === "string" ? quote(value) : inspect(value, { depth: 0 });
  return new CommError("ERR_BAD_ARGUMENT", `${name} must be ${expected}, not ${shown}.`);
}

/** A misspelt `stream` would otherwise send data before it has been computed. */
export function refuseUnknownOptions(caller: string, options: unknown, known: string[]): void {
  if (typeof options !== "object" || options === null) {
    throw badArgument(`The options of ${caller}`, options, "an object");
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw badArgument(`An option of ${caller}`, unknown, `one of ${known.join(", ")}`);
  }
}

/** A pointer or a stream handle. */
export function checkHandle(name: string, value: unknown): bigint {
  if (typeof value === "bigint" && value === BigInt.asUintN(64, value)) return value;
  throw badArgument(name, value, "an unsigned 64-bit bigint");
}
