import { warn as warnProcess } from "@commyard/core/internal";
import { addon, type ContextRecord } from "./addon.ts";
import { checkContext, type Warn } from "./context-check.ts";
import type { CudaContext, CudaDevice } from "./types.ts";

let record: ContextRecord | undefined;

function adopt(created: ContextRecord, warn: Warn): ContextRecord {
  record = created;
  if (addon().claimContextCheck()) checkContext(created, warn);
  return created;
}

/** Makes the context, if need be, off the event loop. */
export async function openContext(warn: Warn = warnProcess): Promise<CudaDevice> {
  return (record ?? adopt(await addon().createContext(), warn)).device;
}

/** As `openContext`, blocking. */
export function openContextSync(): CudaDevice {
  return (record ?? adopt(addon().createContextSync(), warnProcess)).device;
}

export function isContextOpen(): boolean {
  return record !== undefined;
}

/** `openContext`, and then the context replaces whichever was current on this thread. */
export async function enterContext(warn?: Warn): Promise<CudaDevice> {
  const device = await openContext(warn);
  addon().makeCurrent(true);
  return device;
}

/**
 * Makes the primary context of the first visible device, once per process, and leaves it current
 * on this thread. Await it before other CUDA code runs. Rejects with `ERR_CUDA` without a GPU.
 */
export function ensureContext(): Promise<CudaDevice> {
  return enterContext();
}

/** The CUDA contexts that this process has, by device. Makes none, and does not start the driver. */
export function listContexts(): readonly CudaContext[] {
  const own = addon().existingContext();
  const isOurs = ({ uuid }: CudaDevice) =>
    own?.device.uuid === uuid && !own.foreign.some((device) => device.uuid === uuid);
  return addon()
    .devicesWithContext()
    .map((device) => ({ device, creator: isOurs(device) ? "commyard" : "foreign" }));
}
