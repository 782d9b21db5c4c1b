import { writeVariables } from "./environment.ts";
import { type PluginManifests, schemaWith } from "./plugins.ts";
import { indexSchema } from "./schema.ts";
import type { ConfigOptions } from "./types.ts";

export { loadSettings, type PluginsWanted, pluginsWantedBy } from "./load.ts";
export type { SettingEntry, Settings } from "./settings.ts";
export { defaultConfig, type Config, type ConfigOptions } from "./types.ts";

/** The `COMMYARD_*` variables that give a child process these options. */
export function optionsToEnvironment(
  options: ConfigOptions,
  plugins: PluginManifests = {},
): Record<string, string> {
  return writeVariables(indexSchema(schemaWith(plugins)), options);
}
