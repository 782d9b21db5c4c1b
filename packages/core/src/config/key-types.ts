// The kinds of value that only certain built-in keys have.
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import {
  choice,
  flag,
  list,
  numberOf,
  path,
  type SettingType,
  size,
  text,
  textOf,
} from "./setting-types.ts";
import { formatBytes } from "./units.ts";

/** Both ends are included. */
export interface PortRange {
  readonly first: number;
  readonly last: number;
}

export const portRange: SettingType<PortRange, string | number | PortRange> = {
  expects: "ports from 1 to 65535, lowest first, such as 9000-9100",
  jsonSchema: {
    anyOf: [
      { type: "string", pattern: "^\\d+(\\s*[-:]\\s*\\d+)?$" },
      { type: "integer", minimum: 1, maximum: 65_535 },
    ],
  },
  parse(raw) {
    const ends = raw as Partial<PortRange>;
    const written =
      typeof raw === "object" ? `${textOf(ends.first)}-${textOf(ends.last)}` : textOf(raw);
    const match = /^(\d+)(?:\s*[-:–]\s*(\d+))?$/.exec(written);
    const first = Number(match?.[1]);
    const last = Number(match?.[2] ?? first);
    return first >= 1 && first <= last && last <= 65_535 ? { first, last } : undefined;
  },
  format: ({ first, last }) => `${first}-${last}`,
};

export const protocolName: SettingType<string, string> = {
  ...text("a protocol's name, such as tcp"),
  // `tcp://` also means `tcp`.
  parse: (raw) => /^([a-z](?:[a-z\d+.-]*[a-z\d])?)(?::\/\/)?$/.exec(textOf(raw).toLowerCase())?.[1],
};

export const address = text("an address or a host, without spaces", /^\S+$/);

const paths = list(path);

/** One text may also separate its folders as PATH does. */
export const searchPath: typeof paths = {
  ...paths,
  parse: (raw, origin) =>
    paths.parse(
      typeof raw === "string" ? raw.replaceAll(delimiter, ",").replace(/^,+|,+$/g, "") : raw,
      origin,
    ),
};

const CODECS = ["auto", "zlib", "lz4", "snappy", "zstd"] as const;
type Compression = false | (typeof CODECS)[number];

export const compression: SettingType<Compression, Compression> = {
  expects: `false or one of ${CODECS.join(", ")}`,
  jsonSchema: { enum: [false, ...CODECS] },
  parse: (raw, origin) =>
    flag.parse(raw, origin) === false ? false : choice(CODECS).parse(raw, origin),
  format: (value) => value,
};

const FILE_PREFIX = /^\s*file:/i;

/** The path in a `secret` that names a file. */
export function secretFileOf(value: string): string | undefined {
  return FILE_PREFIX.test(value) ? value.replace(FILE_PREFIX, "") : undefined;
}

export const secret: SettingType<string, string> = {
  expects:
    "text (in quotes, if it looks like a number), or file: followed by a path, as in file:/run/secrets/commyard. A path needs that prefix",
  jsonSchema: { type: "string", minLength: 1 },
  parse(raw, origin) {
    if (typeof raw !== "string") return undefined;
    const written = secretFileOf(raw);
    if (written !== undefined) {
      const file = path.parse(written, origin);
      return file && `file:${resolve(file)}`;
    }
    // A path that was taken for the secret itself would be easy to guess, and nothing would fail.
    const text = raw.trim();
    const isPath = /^(~|\.\.?)\//.test(text) || existsSync(resolve(origin.folder ?? "", text));
    return isPath ? undefined : text;
  },
  format: (value) => value,
  isSecret: (raw) => typeof raw !== "string" || secretFileOf(raw) === undefined,
};

function isPemText(raw: unknown): raw is string {
  return typeof raw === "string" && (raw.trim().includes("\n") || raw.includes("-----BEGIN"));
}

export const pem: SettingType<string, string> = {
  ...path,
  expects: "a path, or PEM text with its line breaks",
  parse(raw, origin) {
    if (!isPemText(raw)) return path.parse(raw, origin);
    return raw.trim().includes("\n") ? raw : undefined;
  },
  // A certificate's text may hold its key too.
  isSecret: (raw) => typeof raw !== "string" || isPemText(raw),
};

type TlsVersion = "1.2" | "1.3";

export const tlsVersion: SettingType<TlsVersion, TlsVersion | `TLSv${TlsVersion}` | 1.2 | 1.3> = {
  expects: "1.2 or 1.3",
  jsonSchema: { enum: [1.2, 1.3, "1.2", "1.3", "TLSv1.2", "TLSv1.3"] },
  parse: (raw) => /^(?:TLSv)?(1\.[23])$/i.exec(textOf(raw))?.[1] as TlsVersion | undefined,
  format: (version) => version,
};

/** A number of bytes, or a share of the device's memory in (0, 1]. */
export type DeviceSize = { readonly bytes: number } | { readonly fraction: number };

const bytes = size(0);

export const deviceSize: SettingType<DeviceSize, number | string> = {
  expects:
    "a size such as 4GB, or a share of the device such as 50% or 0.5 (a bare 1 could be either: write 100%)",
  jsonSchema: {
    anyOf: [
      bytes.jsonSchema,
      { type: "string", pattern: "^[0-9.]+\\s*%$" },
      { type: "number", minimum: 0, exclusiveMaximum: 1 },
    ],
    not: { const: 1 },
  },
  parse(raw, origin) {
    const written = textOf(raw);
    if (written.endsWith("%")) {
      const percent = numberOf(written.slice(0, -1)) ?? Number.NaN;
      return percent > 0 && percent <= 100 ? { fraction: percent / 100 } : undefined;
    }
    const bare = numberOf(written);
    if (bare !== undefined && bare > 0 && bare < 1) return { fraction: bare };
    if (bare !== undefined && (bare === 1 || !Number.isInteger(bare))) return undefined;
    const count = bytes.parse(raw, origin);
    return typeof count === "number" ? { bytes: count } : undefined;
  },
  format: (value) =>
    "bytes" in value
      ? formatBytes(value.bytes)
      : `${Number((value.fraction * 100).toPrecision(15))}%`,
};

/** 0 lifts the limit. */
export const deviceLimit: typeof deviceSize = {
  ...deviceSize,
  parse(raw, origin) {
    const value = deviceSize.parse(raw, origin);
    return value && "bytes" in value && value.bytes === 0 ? null : value;
  },
};

/** Reads a `DeviceSize` as an option in code would give it. Undefined if it is bad. */
export function parseDeviceSize(value: number | string): DeviceSize | undefined {
  return deviceSize.parse(value, { dialect: "code" }) ?? undefined;
}
