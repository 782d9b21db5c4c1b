import type { TypePackage } from "../codec/value-types.ts";
import type { Settings } from "../config/settings.ts";
import type { ConfigOptions } from "../config/types.ts";
import { BackendRegistry } from "./registry.ts";
import type { Registry, RegistryOptions } from "./types.ts";

let shared: BackendRegistry | undefined;

/** The registry behind the top-level functions, made at first use. */
export function defaultRegistry(): BackendRegistry {
  return (shared ??= new BackendRegistry());
}

/** Makes a registry with its own settings and its own run of each backend's initializer. */
export function createRegistry(options?: RegistryOptions): Registry {
  return new BackendRegistry(options);
}

/** Connects to the first address that answers, retrying until the deadline. */
export const connect: Registry["connect"] = async (address, options) =>
  defaultRegistry().connect(address, options);

/** Binds exactly the host given, and hands each comm to `handler` after its handshake. */
export const listen: Registry["listen"] = async (address, handler, options) =>
  defaultRegistry().listen(address, handler, options);

/** Says which backend serves a protocol, and why, without running it. */
export const resolveProtocol: Registry["resolve"] = async (protocol) =>
  defaultRegistry().resolve(protocol);

/** Runs the initializer of a protocol's backend now, in place of at first use. */
export const initialize: Registry["initialize"] = async (options) =>
  defaultRegistry().initialize(options);

/** Adds a backend to the default registry, as a bundled application must. */
export const register: Registry["register"] = (manifest: unknown, module: unknown) =>
  defaultRegistry().register(manifest, module);

/** The settings that a call with these options would run under. */
export function settingsOf(
  options: {
    readonly registry?: Registry | undefined;
    readonly config?: ConfigOptions | undefined;
  } = {},
): Settings {
  // Not instanceof: the registry may come from another copy of core.
  return ((options.registry ?? defaultRegistry()) as BackendRegistry).settingsWith(options.config);
}

/** The installed packages that offer types. */
export function typePackagesOf(registry: Registry = defaultRegistry()): readonly TypePackage[] {
  return (registry as Partial<BackendRegistry>).catalog?.contributions.all("valueTypes") ?? [];
}
