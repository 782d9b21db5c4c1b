import type { CudaProvider } from "@commyard/core/backend";
import { addon } from "./addon.ts";
import { allocate } from "./allocate.ts";
import type { Allocation } from "./allocation.ts";
import { enterContext } from "./context.ts";
import { bufferOf } from "./device-buffer.ts";
import { applyPoolSettings } from "./pool.ts";

/** How long an incoming frame waits for the application to dispose earlier ones. */
const RECEIVE_PATIENCE_MS = 5000;

const receiving = {
  keepWaiting: (elapsedMs: number) => elapsedMs < RECEIVE_PATIENCE_MS,
  holdsProcess: false,
};

/**
 * What the `memory` field of this package's manifest promises core.
 * @internal
 */
export const provider: CudaProvider = {
  async ensureContext(warn) {
    await enterContext(warn);
  },
  configurePool: applyPoolSettings,
  devicesWithContext: () => addon().devicesWithContext(),
  memory: {
    async allocate(byteLength) {
      const allocation = await allocate(byteLength, receiving);
      addon().makeCurrent(false);
      return allocation;
    },
    adopt: (frame, layout) => bufferOf(frame as Allocation, layout),
    async upload(host, layout) {
      const allocation = await allocate(host.byteLength, receiving);
      await allocation.fill(host);
      return bufferOf(allocation, layout);
    },
    download: (frame, host) => (frame as Allocation).download(host),
  },
};
