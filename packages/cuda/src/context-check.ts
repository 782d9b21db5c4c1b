import { readFileSync } from "node:fs";
import { quote, type Warning } from "@commyard/core/backend";
import type { ContextRecord } from "./addon.ts";
import { listGpus } from "./devices.ts";
import type { CudaDevice, Gpu } from "./types.ts";
import { parseVisibleDevices, resolveVisibleDevices } from "./visible-devices.ts";

export type Warn = (warning: Warning) => void;

const VARIABLE = "CUDA_VISIBLE_DEVICES";

/** Gives at most one warning about the context that was just made. */
export function checkContext(record: ContextRecord, warn: Warn): void {
  const list = process.env[VARIABLE];
  // We started the driver with this very list, so all is as it should be.
  if (!record.driverWasInitialized && list === record.visibleList) return;

  const foreign = record.foreign.map(describe).join(" and ");
  const assigned = otherAssignedDevice(record, list);
  if (assigned !== undefined) {
    warn({
      code: "COMMYARD_CUDA_WRONG_DEVICE",
      message:
        `Process ${process.pid} is assigned ${assigned} by ${VARIABLE}=${quote(list ?? "")}, but ` +
        `its CUDA context is on ${describe(record.device)}. ` +
        (foreign === "" ? "" : `Other code had already made a context on ${foreign}. `) +
        "The driver reads the variable once, so set it before the process starts.",
    });
  } else if (foreign !== "") {
    warn({
      code: "COMMYARD_CUDA_FOREIGN_CONTEXT",
      message:
        `Process ${process.pid} already had a CUDA context on ${foreign}, made by other code, ` +
        `when commyard opened its assigned device, ${describe(record.device)}. A context made ` +
        "that early can put several workers on one GPU. Await ensureContext() of @commyard/cuda " +
        "before other CUDA code runs.",
    });
  }
}

function describe({ uuid, name }: Pick<CudaDevice, "uuid" | "name">): string {
  return `${uuid} (${name})`;
}

/** The device that `list` assigns, in words, if the context is not on it. */
function otherAssignedDevice(record: ContextRecord, list: string | undefined): string | undefined {
  const ids = parseVisibleDevices(list);
  if (ids === "all") return undefined;
  const [id] = ids;
  if (id === undefined) return "no device";

  const changed = list !== listAtLaunch();
  const gpus = gpusIfKnown();
  if (gpus === undefined) {
    const isOther = id.kind === "gpu" ? !record.device.uuid.startsWith(id.token) : changed;
    return isOther ? `device ${quote(id.token)}` : undefined;
  }
  // CUDA puts the fastest model first, an order that NVML cannot tell us.
  const ordersAgree =
    process.env.CUDA_DEVICE_ORDER === "PCI_BUS_ID" ||
    gpus.every((gpu) => gpu.name === gpus[0]?.name);
  if (id.kind === "index" && !ordersAgree && !changed) return undefined;

  const [assigned] = resolveVisibleDevices(list, gpus);
  if (assigned === undefined) return `device ${quote(id.token)}`;
  const { gpu, mig } = assigned;
  const acceptable = mig === undefined ? [gpu, ...gpu.migInstances] : [mig];
  // Past "GPU-" or "MIG-", which the driver does not report.
  const isAssigned = acceptable.some(({ uuid }) => uuid.slice(4) === record.device.uuid.slice(4));
  return isAssigned ? undefined : describe({ uuid: (mig ?? gpu).uuid, name: gpu.name });
}

function gpusIfKnown(): readonly Gpu[] | undefined {
  try {
    return listGpus();
  } catch {
    return undefined;
  }
}

function listAtLaunch(): string | undefined {
  try {
    return readFileSync("/proc/self/environ", "utf8")
      .split("\0")
      .find((entry) => entry.startsWith(`${VARIABLE}=`))
      ?.slice(VARIABLE.length + 1);
  } catch {
    return process.env[VARIABLE];
  }
}
