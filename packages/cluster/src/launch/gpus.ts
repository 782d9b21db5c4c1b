import { existsSync } from "node:fs";
import { CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/backend";
import { defaultRegistry, warn } from "@commyard/core/internal";
import type * as Cuda from "@commyard/cuda";

export interface Device {
  /** As it goes into `CUDA_VISIBLE_DEVICES`. */
  readonly token: string;
  /** The UUID, if NVML knows it. */
  readonly name: string;
  readonly cpus: readonly number[];
  /** Its BAR1 aperture maps all its memory, so a network card can reach any of it. */
  readonly hasLargeBar: boolean;
}

/** The variables and CPUs that tie one worker to one device. */
export interface GpuAssignment {
  readonly env: Readonly<Record<string, string>>;
  readonly gpu?: string;
  readonly cpus: readonly number[];
}

const CUDA_PACKAGE = "@commyard/cuda";
/** What launchers put in the variable to hide every GPU. */
const NO_DEVICES = /^(|-1|NoDevFiles)$/;

async function importCuda(): Promise<typeof Cuda> {
  const cuda = await defaultRegistry().catalog.importPackage(CUDA_PACKAGE);
  if (cuda === undefined) throw new Error(`${CUDA_PACKAGE} is not installed`);
  return cuda as typeof Cuda;
}

/** The devices that a `CUDA_VISIBLE_DEVICES` value names, or all if it is unset. Makes no context. */
export async function findDevices(list: string | undefined): Promise<readonly Device[]> {
  if (list !== undefined && NO_DEVICES.test(list.trim())) return [];
  const tokens = list?.split(",").map((token) => token.trim());
  const refuse = (why: string) =>
    new CommError(
      "ERR_BAD_CONFIG",
      `CUDA_VISIBLE_DEVICES is ${quote(list ?? "")}, but ${why}. Correct the list.`,
    );
  for (const [index, token] of tokens?.entries() ?? []) {
    if (!/^(\d+|(GPU|MIG)-\S+)$/.test(token))
      throw refuse(`${quote(token)} is not an index or a UUID`);
    if (tokens?.indexOf(token) !== index) throw refuse(`it names ${quote(token)} twice`);
  }

  let visible: readonly Cuda.VisibleDevice[];
  try {
    visible = (await importCuda()).visibleDevices({ CUDA_VISIBLE_DEVICES: tokens?.join(",") });
  } catch (error) {
    warnWithoutNvml(tokens !== undefined, messageOf(error));
    return tokens?.map((token) => ({ token, name: token, cpus: [], hasLargeBar: false })) ?? [];
  }
  const unknown = tokens?.[visible.length];
  if (unknown !== undefined)
    throw refuse(
      `CUDA would stop at ${quote(unknown)}, which names no device here or mixes indices with UUIDs`,
    );
  return visible.map(({ token, gpu, mig }) => ({
    token,
    name: (mig ?? gpu).uuid,
    cpus: gpu.cpus,
    hasLargeBar: mig === undefined && gpu.totalBytes > 0 && gpu.bar1Bytes >= gpu.totalBytes,
  }));
}

function warnWithoutNvml(listed: boolean, reason: string): void {
  if (!listed && !existsSync("/dev/nvidiactl")) return;
  const consequence = listed
    ? "CUDA_VISIBLE_DEVICES is used unchecked, and workers are not pinned to CPUs"
    : "Workers are not given a GPU each";
  warn({
    code: "COMMYARD_GPUS_UNKNOWN",
    message: `${consequence}, because GPUs cannot be listed: ${reason}`,
  });
}

/** The whole list, rotated so that the worker's own device is its device 0 and its peers' stay visible. */
export function assignGpu(devices: readonly Device[], localRank: number): GpuAssignment {
  const first = localRank % devices.length;
  const own = devices[first];
  if (own === undefined) return { env: {}, cpus: [] };
  const rotated = [...devices.slice(first), ...devices.slice(0, first)];
  return {
    env: { CUDA_VISIBLE_DEVICES: rotated.map(({ token }) => token).join(",") },
    gpu: own.name,
    cpus: own.cpus,
  };
}

export function warnOfSharing(devices: number): void {
  warn({
    code: "COMMYARD_GPU_SHARED",
    message: `This host has more workers than its ${devices} visible GPU${devices === 1 ? "" : "s"}, so some share one.`,
  });
}

export async function pinTo(cpus: readonly number[]): Promise<void> {
  if (cpus.length > 0) (await importCuda()).pinToCpus(cpus);
}
