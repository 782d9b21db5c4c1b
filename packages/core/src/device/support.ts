import { readFileSync } from "node:fs";
import type { DeviceSize } from "../config/key-types.ts";
import type { Settings } from "../config/settings.ts";
import { warn } from "../diagnostics.ts";
import { CommError, messageOf } from "../errors.ts";
import type { CudaProvider, PoolSetting, ProviderSource } from "./provider.ts";
import type { CudaTracker, DeviceMemoryLoader } from "./types.ts";

/** A CUDA context that the process had once a backend had started. */
export interface ContextRecord {
  readonly uuid: string;
  readonly name: string;
  /** `found` if it was there before the backend started. */
  readonly origin: "found" | "made";
}

/** One registry's way to the GPU. It loads nothing until a setting or a message needs it. */
export class DeviceSupport {
  readonly #settings: Settings;
  readonly #source: () => ProviderSource;
  #isProviderOpen = false;

  constructor(settings: Settings, source: () => ProviderSource) {
    this.#settings = settings;
    this.#source = source;
  }

  readonly tracker: CudaTracker = {
    ensureContext: async (reason) => {
      const { createContext } = this.#settings.config.cuda;
      if (createContext === true) return this.#createRequiredContext();
      if (createContext === false) return;
      await this.#openOrWarn(
        "COMMYARD_CUDA_UNAVAILABLE",
        `${reason} asks for CUDA, but only host messages will work`,
      );
    },
  };

  readonly loadDeviceMemory: DeviceMemoryLoader = onceSuccessful(async () => {
    const provider = await this.#openOrWarn(
      "COMMYARD_DEVICE_DATA_ON_HOST",
      "A peer sent GPU data, which is delivered in host memory instead",
    );
    return provider?.memory;
  });

  /** Applies the CUDA settings, runs a backend's initializer, and records the contexts round it. */
  async startBackend<Result>(
    usesGpu: boolean,
    initialize: () => Promise<Result>,
  ): Promise<[Result, ContextRecord[] | undefined]> {
    const before = await this.#devicesWithContext();
    try {
      await this.#applySettings();
    } catch (error) {
      // Dask reads its GPU settings only for a backend that carries GPU memory.
      if (usesGpu || !this.#settings.isFromDask("cuda")) throw error;
      warn({ code: "COMMYARD_DASK_SETTING_IGNORED", subject: "cuda", message: messageOf(error) });
    }
    const result = await initialize();
    const records = (await this.#devicesWithContext())?.map(({ uuid, name }): ContextRecord => {
      const wasThere = before?.some((device) => device.uuid === uuid);
      return { uuid, name, origin: wasThere ? "found" : "made" };
    });
    return [result, records];
  }

  readonly #applySettings = onceSuccessful(async () => {
    const { createContext, poolSize, maximumPoolSize } = this.#settings.config.cuda;
    if (createContext === true) await this.#createRequiredContext();

    const initial = this.#poolSetting("cuda.pool-size", poolSize);
    const maximum = this.#poolSetting("cuda.maximum-pool-size", maximumPoolSize);
    const names = [initial, maximum].flatMap((setting) => setting?.name ?? []).join(" and ");
    if (names === "") return;
    const provider = await this.#openOrWarn(
      "COMMYARD_CUDA_POOL_UNAVAILABLE",
      `No device pool was made for ${names}, and only host messages will work`,
    );
    await provider?.configurePool(initial, maximum, warn);
  });

  /** Undefined where there is no provider to ask, or it cannot answer. */
  async #devicesWithContext(): Promise<ReturnType<CudaProvider["devicesWithContext"]> | undefined> {
    const source = this.#source();
    if (!source.isInstalled) return undefined;
    try {
      // Without the driver there is no context, and no reason to load native code.
      const hasDriver =
        this.#isProviderOpen || readFileSync("/proc/self/maps", "latin1").includes("/libcuda.so");
      return hasDriver ? (await source.load()).devicesWithContext() : [];
    } catch {
      return undefined;
    }
  }

  #nameOf(key: string): string {
    return `${key} (${this.#settings.sourceOf(key)})`;
  }

  #poolSetting(key: string, size: DeviceSize | null): PoolSetting | undefined {
    const isOff = size === null || ("bytes" in size && size.bytes === 0);
    return isOff ? undefined : { size, name: this.#nameOf(key) };
  }

  async #open(): Promise<CudaProvider> {
    const provider = await this.#source().load();
    await provider.ensureContext(warn);
    this.#isProviderOpen = true;
    return provider;
  }

  /** For needs that host messages can do without. */
  async #openOrWarn(code: string, consequence: string): Promise<CudaProvider | undefined> {
    try {
      return await this.#open();
    } catch (error) {
      warn({ code, message: `${consequence}: ${messageOf(error)}` });
      return undefined;
    }
  }

  async #createRequiredContext(): Promise<void> {
    try {
      await this.#open();
    } catch (cause) {
      throw new CommError(
        "ERR_CUDA",
        `${this.#nameOf("cuda.create-context")} asks for a CUDA context, which cannot be made: ` +
          `${messageOf(cause)} To run without a GPU, remove the setting.`,
        { cause },
      );
    }
  }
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
