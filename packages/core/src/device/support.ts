import type { DeviceSize } from "../config/sections/cuda.ts";
import type { Config } from "../config/types.ts";
import type { Warning } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import type { CudaProvider, PoolSetting } from "./provider.ts";
import type { CudaTracker, DeviceMemoryLoader } from "./types.ts";

const CUDA_PACKAGE = "@commyard/cuda";

export interface DeviceSupportOptions {
  readonly config: Config;
  readonly sourceOf: (key: string) => string;
  readonly warn: (warning: Warning) => void;
  /** Imports from the application. Gives nothing only when the package is absent. */
  readonly importPackage: (name: string) => Promise<unknown>;
}

export interface DeviceSupport {
  readonly tracker: CudaTracker;
  readonly loadDeviceMemory: DeviceMemoryLoader;
  /** Applies the CUDA settings. Awaited before every backend's initializer. */
  readonly prepare: () => Promise<void>;
}

/** One registry's way to the GPU. Loads nothing until a setting or a message needs it. */
export function createDeviceSupport(options: DeviceSupportOptions): DeviceSupport {
  const { config, sourceOf, warn, importPackage } = options;
  const settings = config.cuda;
  const nameOf = (key: string) => `${key} (${sourceOf(key)})`;
  const poolSetting = (key: string, size: DeviceSize | null): PoolSetting | undefined =>
    size === null || ("bytes" in size && size.bytes === 0)
      ? undefined
      : { size, name: nameOf(key) };

  async function open(): Promise<CudaProvider> {
    const cuda = (await importPackage(CUDA_PACKAGE)) as { provider?: CudaProvider } | undefined;
    if (cuda === undefined) {
      throw new Error(`${CUDA_PACKAGE} is not installed. Run "npm install ${CUDA_PACKAGE}".`);
    }
    if (cuda.provider === undefined) {
      throw new Error(`${CUDA_PACKAGE} does not match @commyard/core. Install the same version.`);
    }
    await cuda.provider.ensureContext(warn);
    return cuda.provider;
  }

  /** For needs that host messages can do without. */
  async function openOrWarn(code: string, consequence: string): Promise<CudaProvider | undefined> {
    try {
      return await open();
    } catch (error) {
      warn({ code, message: `${consequence}: ${messageOf(error)}` });
      return undefined;
    }
  }

  async function createRequiredContext(): Promise<void> {
    try {
      await open();
    } catch (cause) {
      throw new CommError(
        "ERR_CUDA",
        `${nameOf("cuda.create-context")} asks for a CUDA context, which cannot be made: ` +
          `${messageOf(cause)} To run without a GPU, remove the setting.`,
        { cause },
      );
    }
  }

  async function createPool(): Promise<void> {
    const initial = poolSetting("cuda.pool-size", settings.poolSize);
    const maximum = poolSetting("cuda.maximum-pool-size", settings.maximumPoolSize);
    if (initial === undefined && config.ucx.nvlink === true) {
      warn({
        code: "COMMYARD_NVLINK_WITHOUT_POOL",
        message:
          `${nameOf("ucx.nvlink")} is on, but cuda.pool-size is not set. Each time the device ` +
          "pool grows, peers must map the new memory, which is slow. Set cuda.pool-size.",
      });
    }
    const names = [initial, maximum].flatMap((setting) => setting?.name ?? []).join(" and ");
    if (names === "") return;
    const provider = await openOrWarn(
      "COMMYARD_CUDA_POOL_UNAVAILABLE",
      `No device pool was made for ${names}, and only host messages will work`,
    );
    await provider?.configurePool(initial, maximum, warn);
  }

  const prepare = onceSuccessful(async () => {
    if (settings.createContext === true) await createRequiredContext();
    await createPool();
  });

  return {
    prepare,
    tracker: {
      async ensureContext(reason) {
        if (settings.createContext === true) return createRequiredContext();
        if (settings.createContext === false) return;
        await openOrWarn(
          "COMMYARD_CUDA_UNAVAILABLE",
          `${reason} asks for CUDA, but only host messages will work`,
        );
      },
    },
    loadDeviceMemory: onceSuccessful(async () => {
      const provider = await openOrWarn(
        "COMMYARD_DEVICE_DATA_ON_HOST",
        "A peer sent GPU data, which is delivered in host memory instead",
      );
      return provider?.memory;
    }),
  };
}

/** A failure is not remembered, since memory that was short may be free at the next call. */
function onceSuccessful<Result>(run: () => Promise<Result>): () => Promise<Result> {
  let result: Promise<Result> | undefined;
  return () =>
    (result ??= run().catch((error: unknown) => {
      result = undefined;
      throw error;
    }));
}
