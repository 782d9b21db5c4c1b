/** A device as the CUDA driver sees it: a whole GPU or one MIG instance. */
export interface CudaDevice {
  readonly uuid: string;
  readonly name: string;
  readonly totalBytes: number;
}

export interface CudaContext {
  readonly device: CudaDevice;
  /** `foreign` if other code in this process made it first. */
  readonly creator: "commyard" | "foreign";
}

/** A GPU as NVML sees it, whatever `CUDA_VISIBLE_DEVICES` says. */
export interface Gpu {
  /** The number that nvidia-smi shows. It is not a CUDA device number: identify GPUs by UUID. */
  readonly nvmlIndex: number;
  readonly uuid: string;
  readonly name: string;
  readonly totalBytes: number;
  /** How much of its memory a network card can map at a time. Zero if NVML cannot say. */
  readonly bar1Bytes: number;
  /** The CPUs nearest to it. Empty if NVML cannot say. */
  readonly cpus: readonly number[];
  /** The processes that have a context on it. In a container these may be the host's ids. */
  readonly processIds: readonly number[];
  readonly migInstances: readonly MigInstance[];
}

export interface MigInstance {
  readonly uuid: string;
  readonly gpuInstance: number;
  readonly computeInstance: number;
}

export interface PoolStatistics {
  readonly initialBytes: number;
  /** Absent if only the device limits the pool. */
  readonly maximumBytes?: number;
  /** Taken from the device, whether in use or not. */
  readonly reservedBytes: number;
  readonly usedBytes: number;
  readonly peakUsedBytes: number;
  /** Disposed, but not reusable until the GPU work recorded on it has finished. */
  readonly pendingBytes: number;
  /** The largest buffer that fits without growing. */
  readonly largestFreeBytes: number;
  readonly liveBuffers: number;
}
