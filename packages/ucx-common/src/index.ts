// For @commyard/ucxx and @commyard/ucx-legacy, which pin this package's exact version.
export { type ListenerDialect, UcxBackend } from "./backend.ts";
export type * from "./config-keys.ts";
export { Engine, FEATURE } from "./engine.ts";
export { loadUcx } from "./load.ts";
export { LANE } from "./native/endpoint.ts";
export type { UcxSettings } from "./settings.ts";
export { type DaskLayout, descriptorLayout } from "./wire/dask-layout.ts";
export { multiBufferLayout } from "./wire/multi-buffer.ts";
export { decodeRecord, encodeRecord, openLanes, randomTag } from "./wire/peer-info.ts";
