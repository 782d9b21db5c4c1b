import { existsSync } from "node:fs";
import { type BackendContext, CommError, requireDescriptors } from "@commyard/core/backend";
import { requireAddressSpace } from "@commyard/core/internal";
import { reportSocketGuard } from "./host-process.ts";
import { type LoadedLibrary, openAddon } from "./native/addon.ts";
import { openLibrary } from "./native/library.ts";
import { Runtime } from "./native/runtime.ts";
import { asVariables, translateSettings, type UcxSettings } from "./settings.ts";

/** UCX that starts with too few descriptors leaves out what it could not open, and says nothing. */
const DESCRIPTORS_TO_START = 24;
/** UCX's thread takes a stack and a 64 MiB glibc arena, and V8 aborts if that leaves it nothing. */
const ADDRESS_SPACE_TO_START = 128 * 2 ** 20;

/** The process's libucp, and one backend's settings in UCX's terms. */
export interface LoadedUcx {
  readonly backend: BackendContext;
  readonly runtime: Runtime;
  readonly library: LoadedLibrary;
  readonly flags: UcxSettings;
  readonly environment: UcxSettings;
}

/** Loads the addon and libucp, and makes the CUDA context if the settings ask for one. */
export async function loadUcx(backend: BackendContext): Promise<LoadedUcx> {
  const { ucx } = backend.config;
  const { flags, environment, cudaReason, warnings } = translateSettings(ucx, {
    env: process.env,
    hasRdmaCm: existsSync("/dev/infiniband/rdma_cm"),
  });
  requireDescriptors("UCX cannot start", DESCRIPTORS_TO_START);
  requireRoomToStart();
  const addon = openAddon();
  const library = addon.withVariables(asVariables(environment), () => openLibrary(addon, backend));
  for (const warning of warnings) backend.warn(warning);
  reportSocketGuard(library, backend);
  reportUnpooledNvlink(backend);
  if (cudaReason !== undefined) await backend.cuda.ensureContext(cudaReason);
  return { backend, runtime: Runtime.of(addon), library, flags, environment };
}

function requireRoomToStart(): void {
  try {
    requireAddressSpace(ADDRESS_SPACE_TO_START);
  } catch (cause) {
    const message = 'UCX cannot start: too little address space is left. Raise "ulimit -v".';
    throw new CommError("ERR_RESOURCE_EXHAUSTED", message, { cause });
  }
}

function reportUnpooledNvlink({ config, sourceOf, warn }: BackendContext): void {
  const pool = config.cuda.poolSize;
  if (config.ucx.nvlink !== true || (pool !== null && !("bytes" in pool && pool.bytes === 0)))
    return;
  warn({
    code: "COMMYARD_NVLINK_WITHOUT_POOL",
    message:
      `ucx.nvlink (${sourceOf("ucx.nvlink")}) is on, but cuda.pool-size is not set. Each time the ` +
      "device pool grows, peers must map the new memory, which is slow. Set cuda.pool-size.",
  });
}
