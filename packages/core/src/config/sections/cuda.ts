import { optionalKey } from "../schema.ts";
import { formatBytes } from "../units.ts";
import { flag, numberOf, size, textOf, type SettingType } from "../setting-types.ts";

/** A number of bytes, or a share of the device's memory in (0, 1]. */
export type DeviceSize = { readonly bytes: number } | { readonly fraction: number };

const bytes = size(0);

const deviceSize: SettingType<DeviceSize, number | string> = {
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

/** 0 lifts the limit, as it does in dask-cuda. */
const deviceLimit: typeof deviceSize = {
  ...deviceSize,
  parse(raw, origin) {
    const value = deviceSize.parse(raw, origin);
    return value && "bytes" in value && value.bytes === 0 ? null : value;
  },
};

export const cudaKeys = {
  cuda: {
    createContext: optionalKey(flag, {
      description:
        "Creates the CUDA context before a backend starts. Unset, it is created when a transport needs it.",
      dask: ["distributed-ucxx.create-cuda-context", "distributed.comm.ucx.create-cuda-context"],
    }),
    poolSize: optionalKey(deviceSize, {
      description: "GPU memory to reserve at the start: a size, or a share such as `50%`.",
      dask: ["distributed-ucxx.rmm.pool-size", "distributed.rmm.pool-size"],
    }),
    maximumPoolSize: optionalKey(deviceLimit, {
      description: "The most GPU memory that the pool may grow to: a size or a share.",
    }),
  },
};

/** Reads one such value as an option in code would give it. Undefined if it is bad. */
export function parseDeviceSize(value: number | string): DeviceSize | undefined {
  return deviceSize.parse(value, { dialect: "code" }) ?? undefined;
}
