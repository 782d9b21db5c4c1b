import { CommError, quote } from "./errors.ts";

/** What an option must be, in words and as a test. */
export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const RULES = {
  text: ["a string", (value) => typeof value === "string"],
  flag: ["true or false", (value) => typeof value === "boolean"],
  object: ["an object", isRecord],
  function: ["a function", (value) => typeof value === "function"],
  duration: ["a number of milliseconds above 0", (value) => typeof value === "number" && value > 0],
  // A test runner's realm may have an AbortSignal class of its own.
  signal: ["an AbortSignal", (value) => isRecord(value) && typeof value.aborted === "boolean"],
  checkedLater: ["", () => true],
} as const satisfies Record<string, Rule>;

/**
 * Refuses, by name, an option that is unknown or of the wrong kind: a misspelt one would otherwise
 * do nothing. `operation` starts the message, as in `connect()`.
 */
export function checkOptions(
  operation: string,
  options: unknown,
  rules: Readonly<Record<string, Rule>>,
): void {
  const refuse = (why: string) => new CommError("ERR_BAD_ARGUMENT", `${operation} ${why}.`);
  if (!isRecord(options)) throw refuse("takes its options as an object");
  for (const name of Object.keys(options)) {
    if (!Object.hasOwn(rules, name)) {
      const hint = "config" in rules ? "; settings go inside config" : "";
      const known = Object.keys(rules).join(", ");
      throw refuse(`has no option ${quote(name)}. It takes ${known}${hint}`);
    }
    const [expected, accepts] = rules[name]!;
    const value = options[name];
    if (value !== undefined && !accepts(value)) throw refuse(`needs ${name} to be ${expected}`);
  }
}
