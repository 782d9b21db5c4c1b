import type { DeviceSize } from "../config/key-types.ts";
import type { Warning } from "../contract.ts";
import type { DeviceMemory } from "./types.ts";

export interface PoolSetting {
  readonly size: DeviceSize;
  /** The setting and where it was set, in words fit for a message. */
  readonly name: string;
}

/** What a package with `"memory": "cuda"` in its manifest exports as `provider`. */
export interface CudaProvider {
  /** Makes the assigned device's context, once per process, and leaves it current on this thread. */
  ensureContext(warn: (warning: Warning) => void): Promise<void>;
  /** Needs the context. Rejects with `ERR_BAD_CONFIG` if the sizes cannot be had. */
  configurePool(
    initial: PoolSetting | undefined,
    maximum: PoolSetting | undefined,
    warn: (warning: Warning) => void,
  ): Promise<void>;
  /** The devices on which this process has a context. It makes none, and does not start the driver. */
  devicesWithContext(): readonly { readonly uuid: string; readonly name: string }[];
  readonly memory: DeviceMemory;
}

/** The registry's way to its provider. `load` rejects, with the fix, if there is none. */
export interface ProviderSource {
  readonly isInstalled: boolean;
  load(): Promise<CudaProvider>;
}
