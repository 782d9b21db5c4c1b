import { defaultsOf, type OptionsOf, type ValuesOf } from "./schema.ts";
import { addressingKeys } from "./sections/addressing.ts";
import { connectionKeys } from "./sections/connection.ts";
import { cudaKeys } from "./sections/cuda.ts";
import { securityKeys } from "./sections/security.ts";
import { ucxKeys } from "./sections/ucx.ts";

/** Every built-in key. The types, the defaults, the JSON Schema and the manual's table follow it. */
export const schema = {
  ...addressingKeys,
  ...connectionKeys,
  ...securityKeys,
  ...ucxKeys,
  ...cudaKeys,
};

type PluginValues = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

/** The effective settings. Durations are in milliseconds and sizes in bytes. */
export interface Config extends ValuesOf<typeof schema> {
  /** The keys that backends declare for themselves, by the backend's name. */
  readonly plugins: PluginValues;
}

/**
 * Settings as code gives them. A duration is milliseconds or text such as `"30s"`; a size is bytes
 * or text such as `"64MiB"`. Null puts a key back to its default.
 */
export interface ConfigOptions extends OptionsOf<typeof schema> {
  readonly plugins?: PluginValues | undefined;
}

export const defaultConfig: Config = defaultsOf({ ...schema, plugins: {} });
