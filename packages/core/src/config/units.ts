const QUANTITY = /^([+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[+-]?\d+)?)([a-zµμ]*)$/i;

const BYTES_PER_UNIT = new Map<string, number>([
  ["", 1],
  ["b", 1],
]);
for (const [index, prefix] of ["k", "m", "g", "t", "p"].entries()) {
  BYTES_PER_UNIT.set(prefix, 1000 ** (index + 1)).set(`${prefix}b`, 1000 ** (index + 1));
  BYTES_PER_UNIT.set(`${prefix}i`, 1024 ** (index + 1)).set(`${prefix}ib`, 1024 ** (index + 1));
}

const NANOSECONDS_PER_UNIT = new Map<string, number>();
for (const [nanoseconds, word, ...abbreviations] of [
  [1, "nanosecond", "ns"],
  [1e3, "microsecond", "us", "µs", "μs"],
  [1e6, "millisecond", "ms"],
  [1e9, "second", "s", "sec", "secs"],
  [60e9, "minute", "m", "min", "mins"],
  [3600e9, "hour", "h", "hr", "hrs"],
  [86_400e9, "day", "d"],
  [604_800e9, "week", "w"],
] as const) {
  for (const name of [word, `${word}s`, ...abbreviations]) {
    NANOSECONDS_PER_UNIT.set(name, nanoseconds);
  }
}

/** Splits text such as `1.5 GiB` into its number and its unit, in lower case and perhaps empty. */
export function splitQuantity(text: string): { amount: number; unit: string } | undefined {
  const [, digits, unit] = QUANTITY.exec(text.replace(/\s/g, "")) ?? [];
  if (digits === undefined || unit === undefined) return undefined;
  return { amount: Number(digits.replaceAll("_", "")), unit: unit.toLowerCase() };
}

/** Whole bytes in text such as `64MiB` (powers of 1024) or `1GB` (powers of 1000). */
export function parseBytes(text: string): number | undefined {
  const quantity = splitQuantity(text);
  const factor = quantity && BYTES_PER_UNIT.get(quantity.unit);
  if (quantity === undefined || factor === undefined) return undefined;
  const bytes = quantity.amount * factor;
  // 1.001 * 1000 falls just short of 1001 in floating point.
  return Math.trunc(Number.isInteger(bytes) ? bytes : Number(bytes.toPrecision(15)));
}

/** Milliseconds in text such as `30s`. Without `bareUnit`, only 0 may come with no unit. */
export function parseDuration(text: string, bareUnit?: "s" | "ms"): number | undefined {
  const quantity = splitQuantity(text);
  if (quantity === undefined) return undefined;
  if (quantity.amount === 0 && quantity.unit === "") return 0;
  const factor = NANOSECONDS_PER_UNIT.get(quantity.unit || (bareUnit ?? ""));
  return factor === undefined ? undefined : Math.round(quantity.amount * factor) / 1e6;
}

/** Exact: `parseBytes` gives the same number back. */
export function formatBytes(bytes: number): string {
  const units = ["TiB", "TB", "GiB", "GB", "MiB", "MB", "KiB", "kB"];
  for (const unit of units) {
    const factor = BYTES_PER_UNIT.get(unit.toLowerCase()) ?? 1;
    if (bytes >= factor && bytes % factor === 0) return `${bytes / factor}${unit}`;
  }
  return `${bytes}B`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds >= 60_000 && milliseconds % 60_000 === 0) return `${milliseconds / 60_000}m`;
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}
