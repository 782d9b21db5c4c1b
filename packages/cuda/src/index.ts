export { ensureContext, listContexts } from "./context.ts";
export { DeviceBuffer, type DeviceBufferLayout, type WrapOptions } from "./device-buffer.ts";
export { driverVersion, listGpus, pinToCpus, visibleDevices } from "./devices.ts";
export type { HostArray } from "./layout.ts";
export { devicePool, type DevicePool, type PoolOptions } from "./pool.ts";
export { provider } from "./provider.ts";
export type { CudaContext, CudaDevice, Gpu, MigInstance, PoolStatistics } from "./types.ts";
export { parseVisibleDevices, type DeviceId, type VisibleDevice } from "./visible-devices.ts";
