export type { NDArray, TypedArray } from "./codec/ndarray.ts";
export { Opaque } from "./dask/opaque.ts";
export { registerType, type ValueType } from "./codec/value-types.ts";
export { toDuplex } from "./comm/duplex.ts";
export type {
  AllocateOptions,
  Comm,
  CommHandler,
  CommInfo,
  CommStats,
  Listener,
  ListenerErrorHandler,
  ReadOptions,
  WaitOptions,
  WriteOptions,
} from "./comm/types.ts";
export type { Config, ConfigOptions } from "./config/types.ts";
export { CommError, type CommErrorCode } from "./errors.ts";
export { type PlainJson, toPlainJson } from "./json/plain-json.ts";
export { release } from "./memory/lease.ts";
export {
  connect,
  createRegistry,
  initialize,
  listen,
  register,
  resolveProtocol,
} from "./registry/default-registry.ts";
export type { BackendManifest, PackageManifest, ProtocolManifest } from "./registry/manifest.ts";
export type {
  CallOptions,
  Candidate,
  ConnectOptions,
  InitializeOptions,
  ListenOptions,
  Registry,
  RegistryOptions,
  Resolution,
} from "./registry/types.ts";
