import { CommError, type Config } from "@commyard/core/backend";
import { MAX_ARENA_BYTES } from "./wire.ts";

/** The keys of `plugins.shm`, which package.json declares and describes. */
export interface Settings {
  readonly arenaSize: number;
  readonly keepIdle: number;
  readonly spin: number;
  readonly v8Buffers: boolean;
}

declare module "@commyard/core/backend" {
  interface PluginConfig {
    shm: Settings;
  }
}

export function settingsOf(config: Config): Settings {
  const settings = config.plugins.shm;
  if (settings.arenaSize <= MAX_ARENA_BYTES) return settings;
  throw new CommError(
    "ERR_BAD_CONFIG",
    `plugins.shm.arena-size is ${settings.arenaSize} bytes, and the limit is 64GiB. Lower it.`,
  );
}
