// A machine with GPUs, for child processes: a fake libcuda and NVML that the real addon loads.
import { compile, compileOtherAddon } from "../gpu/compile.mjs";

export interface FakeGpu {
  gib: number;
  /** The CPUs that NVML reports as nearest. */
  cpus?: number[];
  migInstances?: number;
}

const source = (name: string) => new URL(`fake-cuda/${name}`, import.meta.url);

/** The variables that give a child process these GPUs, in NVML's order. */
export function fakeCudaEnv({ gpus = [{ gib: 16 }] }: { gpus?: FakeGpu[] } = {}) {
  const libraries = { "libcuda.so.1": source("driver.cc"), "libnvidia-ml.so.1": source("nvml.cc") };
  const folder = compile(libraries, [source("machine.h")]);
  return {
    LD_LIBRARY_PATH: [folder, process.env.LD_LIBRARY_PATH].filter(Boolean).join(":"),
    FAKE_GPUS: gpus
      .map(({ gib, cpus = [], migInstances = 0 }) => `${gib}:${cpus.join(",")}:${migInstances}`)
      .join(";"),
    OTHER_CUDA_ADDON: compileOtherAddon(),
  };
}

/** The UUID of a fake GPU, or of one of its MIG instances. */
export function fakeUuid(nvmlIndex: number, migIndex?: number): string {
  const hex = (value: number) => value.toString(16).padStart(2, "0");
  const kind = migIndex === undefined ? "GPU" : "MIG";
  return `${kind}-fa4e${hex(nvmlIndex)}${hex((migIndex ?? -1) + 1)}-0000-0000-0000-000000000000`;
}
