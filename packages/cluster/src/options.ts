import { CommError } from "@commyard/core";
import { isRecord, quote } from "@commyard/core/internal";

export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

export const MAX_SIZE = 65_536;
export const DEFAULT_TIMEOUT_MS = 120_000;
export const DEFAULT_NAME = "default";

export function wholeNumber(lowest: number, highest: number): Rule {
  return [
    `a whole number from ${lowest} to ${highest}`,
    (value) => Number.isInteger(value) && Number(value) >= lowest && Number(value) <= highest,
  ];
}

export const TEXT: Rule = [
  "a string that is not empty",
  (value) => typeof value === "string" && value !== "",
];
export const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
export const OBJECT: Rule = ["an object", isRecord];
export const FUNCTION: Rule = ["a function", (value) => typeof value === "function"];
export const COUNT = wholeNumber(1, MAX_SIZE);
export const RANK = wholeNumber(0, MAX_SIZE - 1);
export const PORT = wholeNumber(0, 65_535);
export const SIGNAL: Rule = ["an AbortSignal", (value) => value instanceof AbortSignal];
export const DURATION: Rule = [
  "a number of milliseconds from 1 up to 24 days",
  (value) => typeof value === "number" && value >= 1 && value < 2 ** 31,
];
/** For values that become settings, which core checks. */
export const SETTING: Rule = ["", () => true];

export const CONNECTION_RULES = { registry: OBJECT, config: OBJECT, signal: SIGNAL };

export const MEETING_RULES = {
  ...CONNECTION_RULES,
  address: TEXT,
  schedulerFile: TEXT,
  runId: TEXT,
  name: TEXT,
  timeoutMs: DURATION,
  onProgress: FUNCTION,
  onDeparture: FUNCTION,
};

/** Refuses, by name, an option that is unknown or of the wrong kind. */
export function checkOptions(
  operation: string,
  options: unknown,
  rules: Readonly<Record<string, Rule>>,
): void {
  const refuse = (why: string) => new CommError("ERR_BAD_ARGUMENT", `${operation} ${why}.`);
  if (!isRecord(options)) throw refuse("takes its options as an object");
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (rule === undefined) {
      throw refuse(`has no option ${quote(name)}. It takes ${Object.keys(rules).join(", ")}`);
    }
    if (value !== undefined && !rule[1](value)) throw refuse(`needs ${name} to be ${rule[0]}`);
  }
}

/** A copy that can be spread over defaults without blanking them. */
export function withoutUndefined<Options extends object>(options: Options): Options {
  return Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined),
  ) as Options;
}
