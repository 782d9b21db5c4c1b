export { platformTag } from "./addon/platform.ts";
export { defaultConfig, loadSettings, optionsToEnvironment } from "./config/index.ts";
export type { SettingEntry, Settings } from "./config/index.ts";
export { parseDeviceSize, type DeviceSize } from "./config/sections/cuda.ts";
export { formatBytes, formatDuration, parseBytes, parseDuration } from "./config/units.ts";
export type { CudaProvider, PoolSetting } from "./device/provider.ts";
export { LEASE_DEVICE_ARRAY } from "./device/types.ts";
export type { DeviceFrame, DeviceLayout, DeviceLease, DeviceMemory } from "./device/types.ts";
export { warn } from "./diagnostics.ts";
export { abortedError, codeOf, messageOf, quote } from "./errors.ts";
export { processState } from "./process-state.ts";
export { parseAddress } from "./address/address.ts";
export { listInterfaces, resolveInterface } from "./address/interfaces.ts";
export { defaultRegistry, settingsOf } from "./registry/default-registry.ts";
export { FIRST_PARTY_BACKENDS } from "./registry/first-party.ts";
export { BackendRegistry } from "./registry/registry.ts";
export { type Choice, defectOf } from "./registry/resolver.ts";
export { certificateKey, parseProtocols } from "./registry/scheme.ts";
export { decodeOpaque, parsePickle } from "./codec/dask/opaque.ts";
export type { PickleNode } from "./codec/dask/reader/node.ts";
export { isLoopback, lookUpHost } from "./address/hosts.ts";
export { ownAddress } from "./address/own-address.ts";
export {
  bounded,
  deferred,
  type Deferred,
  holdEventLoop,
  linkSignals,
  onAbort,
  releaseEventLoop,
  sleep,
  throwIfAborted,
  untilAborted,
  waitFor,
} from "./waits.ts";
export { checkOptions, isRecord, type Rule, RULES } from "./options.ts";
export { importPackage, readPackage } from "./registry/packages.ts";
export { packMsgpack } from "./codec/msgpack/plain.ts";
export { bytesOf } from "./codec/buffers.ts";
export { CLASS_BY_DTYPE, type TypedArrayClass } from "./codec/dask/ndarray.ts";
export { typeOf } from "./codec/value-types.ts";
export { pinLease } from "./memory/lease.ts";
