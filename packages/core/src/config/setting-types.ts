import { resolve } from "node:path";
import { expandPath } from "./expand-path.ts";
import { formatBytes, formatDuration, parseBytes, parseDuration, splitQuantity } from "./units.ts";

/** Where a value was written, as far as that changes its meaning. */
export interface Origin {
  readonly dialect: "code" | "commyard" | "dask";
  /** What a relative path starts from. Without it the path stays as written. */
  readonly folder?: string;
  /** The variables that a path may name. The default is this process's. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** A value as it would be written in a file. */
export type Written = string | number | boolean | null | readonly Written[];

/** How one kind of value is read, shown and described. `Input` is what code may pass. */
export interface SettingType<Value = unknown, Input = unknown> {
  /** Completes "It must be …". */
  readonly expects: string;
  readonly jsonSchema: Readonly<Record<string, unknown>>;
  /**
   * Undefined for a bad value, null for one that means "unset". Any value may arrive as text. It
   * throws where there is more to say than `expects` does.
   */
  parse(raw: unknown, origin: Origin): Value | null | undefined;
  /** `parse` reads the result back. */
  format(value: Value): Written;
  isSecret?(raw: unknown): boolean;
  /** Never present: it only carries the type. */
  readonly input?: Input;
}

/** Node's timers fire at once when given more. */
const LONGEST_TIMER = 2 ** 31 - 1;
const NUMBER_PATTERN = "^\\s*[0-9.][0-9._eE+-]*\\s*";

const BOOLEANS = new Map([
  ...["true", "yes", "y", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "off", "0"].map((word) => [word, false] as const),
]);

function same<Value>(value: Value): Value {
  return value;
}

/** A scalar as trimmed text. Anything else gives the empty text, which no type accepts. */
export function textOf(raw: unknown): string {
  const isScalar = ["string", "number", "boolean", "bigint"].includes(typeof raw);
  return isScalar ? String(raw).trim() : "";
}

export function numberOf(raw: unknown): number | undefined {
  const quantity = splitQuantity(textOf(raw));
  return quantity?.unit === "" && Number.isFinite(quantity.amount) ? quantity.amount : undefined;
}

function within(value: number | undefined, least: number, most: number): number | undefined {
  return value !== undefined && value >= least && value <= most ? value : undefined;
}

export const flag: SettingType<boolean, boolean> = {
  expects: "true or false",
  jsonSchema: { type: "boolean" },
  parse: (raw) => BOOLEANS.get(textOf(raw).toLowerCase()),
  format: same,
};

export const decimal: SettingType<number, number> = {
  expects: "a number",
  jsonSchema: { type: "number" },
  parse: numberOf,
  format: same,
};

export function integer(least: number, most = 2 ** 31 - 1): SettingType<number, number> {
  return {
    expects: `a whole number from ${least} to ${most}`,
    jsonSchema: { type: "integer", minimum: least, maximum: most },
    parse(raw) {
      const value = within(numberOf(raw), least, most);
      return Number.isInteger(value) ? value : undefined;
    },
    format: same,
  };
}

/** Milliseconds. A bare number means milliseconds in code and seconds to Dask, so files need a unit. */
export function duration({ allowZero = false } = {}): SettingType<number, number | string> {
  return {
    expects: `a duration with its unit, such as 30s or 500ms, ${allowZero ? "from 0" : "above 0 and"} up to 24 days`,
    jsonSchema: {
      anyOf: [
        { type: "string", pattern: `${NUMBER_PATTERN}[A-Za-zµμ]+\\s*$` },
        ...(allowZero ? [{ const: 0 }] : []),
      ],
    },
    parse(raw, { dialect }) {
      const milliseconds =
        dialect === "code" && typeof raw === "number"
          ? raw
          : parseDuration(textOf(raw), dialect === "dask" ? "s" : undefined);
      return within(milliseconds, allowZero ? 0 : Number.MIN_VALUE, LONGEST_TIMER);
    },
    format: formatDuration,
  };
}

/** Bytes. */
export function size(least = 1): SettingType<number, number | string> {
  return {
    expects: `a size such as 64MiB or 1GB${least > 0 ? `, at least ${formatBytes(least)}` : ""}`,
    jsonSchema: {
      anyOf: [
        { type: "string", pattern: `${NUMBER_PATTERN}([kKmMgGtTpP][iI]?)?[bB]?\\s*$` },
        { type: "integer", minimum: least },
      ],
    },
    parse: (raw) => within(parseBytes(textOf(raw)), least, Number.MAX_SAFE_INTEGER),
    format: formatBytes,
  };
}

/** One line of text that matches `pattern`. */
export function text(expects = "text", pattern = /^.+$/): SettingType<string, string> {
  return {
    expects,
    jsonSchema: { type: "string", minLength: 1 },
    parse(raw) {
      const value = textOf(raw);
      return typeof raw !== "boolean" && pattern.test(value) ? value : undefined;
    },
    format: same,
  };
}

export const path: SettingType<string, string> = {
  ...text("a path"),
  parse(raw, { dialect, folder, env = process.env }) {
    const value = textOf(raw);
    if (typeof raw !== "string" || !/^.+$/.test(value)) return undefined;
    // Dask takes its paths as they are written, and one that it never opens must not be fatal.
    const expanded = dialect === "dask" ? value : expandPath(value, folder, env);
    return folder === undefined ? expanded : resolve(folder, expanded);
  },
};

export function choice<const Choice extends string>(
  choices: readonly Choice[],
): SettingType<Choice, Choice> {
  return {
    expects: `one of ${choices.join(", ")}`,
    jsonSchema: { enum: choices },
    parse: (raw) => choices.find((name) => name.toLowerCase() === textOf(raw).toLowerCase()),
    format: same,
  };
}

/** Also takes one item alone, or several in one text with commas between them. */
export function list(
  item: SettingType<string, string>,
  { allowEmpty = true } = {},
): SettingType<readonly string[], string | readonly string[]> {
  return {
    expects: `${item.expects}, or a list of them`,
    jsonSchema: {
      anyOf: [
        item.jsonSchema,
        { type: "array", items: item.jsonSchema, minItems: allowEmpty ? 0 : 1 },
      ],
    },
    parse(raw, origin) {
      const items: readonly unknown[] = Array.isArray(raw)
        ? raw
        : textOf(raw)
            .replace(/^\[(.*)\]$/, "$1")
            .split(",");
      const values = Array.from(items, (each) => item.parse(each, origin));
      if (!values.every((value) => typeof value === "string")) return undefined;
      return values.length > 0 || allowEmpty ? Object.freeze(values) : undefined;
    },
    format: same,
  };
}

const line = text("text, a number, true or false");

/** What a library's environment variable is set to. */
export const variableValue: SettingType<string, string | number | boolean> = {
  ...line,
  jsonSchema: { type: ["string", "number", "boolean"] },
  parse(raw, origin) {
    if (typeof raw === "boolean") return raw ? "y" : "n";
    return line.parse(Array.isArray(raw) ? raw.join(",") : raw, origin);
  },
};

/** For a key that no installed package declares. */
export const unchecked: SettingType = {
  expects: "anything",
  jsonSchema: {},
  parse: (raw) =>
    /^(true|false)$/i.test(textOf(raw)) ? BOOLEANS.get(textOf(raw).toLowerCase()) : raw,
  format: (value) => value as Written,
};
