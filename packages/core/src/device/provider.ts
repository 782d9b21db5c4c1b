import type { DeviceSize } from "../config/sections/cuda.ts";
import type { Warning } from "../contract.ts";
import type { DeviceMemory } from "./types.ts";

export interface PoolSetting {
  readonly size: DeviceSize;
  /** The setting and where it was set, in words fit for a message. */
  readonly name: string;
}

/** What `@commyard/cuda` gives core, which has no native code of its own. */
export interface CudaProvider {
  /** Makes the assigned device's context, once per process, and leaves it current on this thread. */
  ensureContext(warn: (warning: Warning) => void): Promise<void>;
  /** Needs the context. Rejects with `ERR_BAD_CONFIG` if the sizes cannot be had. */
  configurePool(
    initial: PoolSetting | undefined,
    maximum: PoolSetting | undefined,
    warn: (warning: Warning) => void,
  ): Promise<void>;
  readonly memory: DeviceMemory;
}
