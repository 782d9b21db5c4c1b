import { type Rule, RULES } from "@commyard/core/internal";

export const MAX_SIZE = 65_536;
export const DEFAULT_TIMEOUT_MS = 120_000;
export const DEFAULT_NAME = "default";

function wholeNumber(lowest: number, highest: number): Rule {
  return [
    `a whole number from ${lowest} to ${highest}`,
    (value) => Number.isInteger(value) && Number(value) >= lowest && Number(value) <= highest,
  ];
}

export const TEXT: Rule = [
  "a string that is not empty",
  (value) => typeof value === "string" && value !== "",
];
export const COUNT = wholeNumber(1, MAX_SIZE);
export const RANK = wholeNumber(0, MAX_SIZE - 1);
export const PORT = wholeNumber(0, 65_535);
export const DURATION: Rule = [
  "a number of milliseconds from 1 up to 24 days",
  (value) => typeof value === "number" && value >= 1 && value < 2 ** 31,
];

export const CONNECTION_RULES = {
  registry: RULES.object,
  config: RULES.object,
  signal: RULES.signal,
};

export const MEETING_RULES = {
  ...CONNECTION_RULES,
  address: TEXT,
  schedulerFile: TEXT,
  runId: TEXT,
  name: TEXT,
  timeoutMs: DURATION,
  onProgress: RULES.function,
  onDeparture: RULES.function,
};

/** A copy that can be spread over defaults without blanking them. */
export function withoutUndefined<Options extends object>(options: Options): Options {
  return Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined),
  ) as Options;
}
