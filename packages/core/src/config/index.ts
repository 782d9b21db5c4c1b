import { optionsLayer, readTree } from "./assignments.ts";
import { readDaskSettings } from "./dask.ts";
import { readVariables, writeVariables, type Environment } from "./environment.ts";
import { readSettingsFile } from "./file.ts";
import { pluginsSection } from "./plugins.ts";
import { defaultsOf, indexSchema } from "./schema.ts";
import { LayeredSettings, type Settings } from "./settings.ts";
import { schema, type Config, type ConfigOptions } from "./types.ts";

export type { PluginKey, PluginSettings } from "./plugins.ts";
export type { SettingEntry, Settings } from "./settings.ts";
export { defaultConfig, type Config, type ConfigOptions } from "./types.ts";

/** Each backend's `settings` declaration, unchecked, by the backend's name. */
type PluginManifests = Readonly<Record<string, unknown>>;

export interface SettingsRequest {
  /** The application's folder. */
  readonly root: string;
  readonly options?: ConfigOptions | undefined;
  readonly env?: Environment | undefined;
  readonly plugins?: PluginManifests | undefined;
}

/** Reads and checks every layer. Throws `ERR_BAD_CONFIG`, naming the key, value and source. */
export function loadSettings(request: SettingsRequest): Settings {
  const { root, options, env = process.env, plugins = {} } = request;
  const tree = { ...schema, plugins: pluginsSection(plugins) };
  const keys = indexSchema(tree);
  return new LayeredSettings(keys, defaultsOf(tree) as Config).under([
    readDaskSettings(keys, env),
    readSettingsFile(keys, root, env),
    readVariables(keys, env),
    readTree(keys, options, optionsLayer),
  ]);
}

/** The `COMMYARD_*` variables that give a child process these options. */
export function optionsToEnvironment(
  options: ConfigOptions,
  plugins: PluginManifests = {},
): Record<string, string> {
  return writeVariables(indexSchema({ ...schema, plugins: pluginsSection(plugins) }), options);
}
