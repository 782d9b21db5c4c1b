import {
  codeOf,
  CommError,
  type CommErrorCode,
  loadAddon,
  messageOf,
} from "@commyard/core/backend";
import { threadState } from "@commyard/core/internal";
import type { CudaDevice, Gpu, PoolStatistics } from "./types.ts";

/** A native reference to device memory. Collecting it frees the memory. */
export type Block = { readonly __block: unique symbol };

/** What was true when this process made its context. */
export interface ContextRecord {
  readonly device: CudaDevice;
  readonly foreign: readonly CudaDevice[];
  readonly driverWasInitialized: boolean;
  readonly visibleList?: string;
}

/** The functions of native/cuda. The context and the pool behind them are shared by all threads. */
interface Addon {
  createContext(): Promise<ContextRecord>;
  createContextSync(): ContextRecord;
  existingContext(): ContextRecord | undefined;
  claimContextCheck(): boolean;
  makeCurrent(replace: boolean): void;
  devicesWithContext(): CudaDevice[];
  cudaVersion(): number;
  driverRelease(): string;
  listGpus(): Gpu[];
  allowedCpus(): number[];
  setAllowedCpus(cpus: readonly number[]): void;

  takeSync(byteLength: number, mayGrow: boolean): Block | undefined;
  takeOrGrow(byteLength: number): Promise<Block | undefined>;
  borrow(pointer: bigint, byteLength: number): Block;
  release(block: Block): void;
  pointerOf(block: Block): bigint;
  isShareable(block: Block): boolean;
  zero(block: Block): void;
  copy(target: Block, source: Block): void;
  upload(block: Block, host: Uint8Array): Promise<void>;
  download(block: Block, host: Uint8Array): Promise<void>;
  recordWork(block: Block, stream: bigint): void;
  orderAfterWork(block: Block, stream: bigint): void;
  workFinished(block: Block): boolean;

  ticketOf(block: Block): Uint8Array;
  /** Queues the copy as the block's work. False, and nothing done, until `mapTicket` has run. */
  copyFromTicket(block: Block, ticket: Uint8Array): boolean;
  mapTicket(ticket: Uint8Array): Promise<void>;
  /** Unmaps what no copy has used since the last call. Gives whether any mapping is left. */
  unmapIdleTickets(): Promise<boolean>;

  configurePool(initialBytes: number, maximumBytes: number | undefined): Promise<boolean>;
  trimPool(): Promise<void>;
  poolStatistics(): PoolStatistics;
  freeDeviceBytes(): number;
  adjustMemoryPressure(bytes: number): void;
}

const INTERFACE_VERSION = 4;

let loaded: Addon | undefined;

/** Loads the addon at first use; that alone opens neither the driver nor NVML. */
export function addon(): Addon {
  // A second installed copy of this package takes the first one's addon, and so its records.
  return (loaded ??= threadState(`cuda.addon.v${INTERFACE_VERSION}`, () =>
    withCommErrors(
      loadAddon<Addon>({
        packageDirectory: new URL("..", import.meta.url),
        name: "commyard_cuda",
        interfaceVersion: INTERFACE_VERSION,
        exports: ["createContext", "takeSync", "listGpus"],
      }),
    ),
  ));
}

function withCommErrors(native: Addon): Addon {
  const translated: Record<string, unknown> = {};
  for (const [name, member] of Object.entries(native)) {
    if (typeof member !== "function") continue;
    translated[name] = (first: unknown, second: unknown) => {
      try {
        const result = (member as (...values: unknown[]) => unknown)(first, second);
        return result instanceof Promise ? result.catch(rethrow) : result;
      } catch (error) {
        return rethrow(error);
      }
    };
  }
  return translated as unknown as Addon;
}

function rethrow(error: unknown): never {
  throw new CommError((codeOf(error) ?? "ERR_CUDA") as CommErrorCode, messageOf(error));
}
