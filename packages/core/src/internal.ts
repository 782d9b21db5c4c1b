export { platformTag } from "./addon/platform.ts";
export { defaultConfig, loadSettings, optionsToEnvironment } from "./config/index.ts";
export type { SettingEntry, Settings } from "./config/index.ts";
export { parseDeviceSize, type DeviceSize } from "./config/sections/cuda.ts";
export { formatBytes, formatDuration, parseBytes, parseDuration } from "./config/units.ts";
