import type { Gpu, MigInstance } from "./types.ts";

/** One entry of `CUDA_VISIBLE_DEVICES`. `token` is the entry as written, to pass to a child. */
export type DeviceId =
  | { readonly kind: "index"; readonly token: string; readonly index: number }
  | { readonly kind: "gpu" | "mig"; readonly token: string };

export interface VisibleDevice {
  /** What to put in a child's `CUDA_VISIBLE_DEVICES` to give it this device. */
  readonly token: string;
  /** For a MIG instance, the GPU that it is part of. */
  readonly gpu: Gpu;
  readonly mig?: MigInstance;
}

/**
 * Reads `CUDA_VISIBLE_DEVICES` as the driver does. Unset means all. The list ends before its first
 * invalid entry, such as `-1`, and one that repeats a device leaves no device.
 */
export function parseVisibleDevices(value: string | undefined): readonly DeviceId[] | "all" {
  if (value === undefined) return "all";
  const ids: DeviceId[] = [];
  const seen = new Set<number | string>();
  for (const token of value.split(",")) {
    const id = parseEntry(token);
    // The first entry decides between indices and UUIDs.
    if (id === undefined || (id.kind === "index") !== ((ids[0] ?? id).kind === "index")) break;
    const key = id.kind === "index" ? id.index : token.toLowerCase();
    if (seen.has(key)) return [];
    seen.add(key);
    ids.push(id);
  }
  return ids;
}

function parseEntry(token: string): DeviceId | undefined {
  if (/^GPU-[\da-fA-F]/.test(token)) return { kind: "gpu", token };
  if (/^MIG-./.test(token)) return { kind: "mig", token };
  // The driver takes blanks before an index and ignores whatever follows it.
  const digits = /^\s*\+?(\d+)/.exec(token)?.[1];
  return digits === undefined ? undefined : { kind: "index", token, index: Number(digits) };
}

/** The devices that `list` names, up to the first entry that names none, or more than one. */
export function resolveVisibleDevices(
  list: string | undefined,
  gpus: readonly Gpu[],
): VisibleDevice[] {
  const ids = parseVisibleDevices(list);
  if (ids === "all") {
    return gpus.flatMap((gpu): VisibleDevice[] =>
      gpu.migInstances.length === 0
        ? [{ token: gpu.uuid, gpu }]
        : gpu.migInstances.map((mig) => ({ token: mig.uuid, gpu, mig })),
    );
  }
  const devices: VisibleDevice[] = [];
  for (const id of ids) {
    const [match, another] = matchesOf(id, gpus);
    if (match === undefined || another !== undefined) break;
    devices.push({ token: id.token, ...match });
  }
  return devices;
}

function matchesOf(id: DeviceId, gpus: readonly Gpu[]): Omit<VisibleDevice, "token">[] {
  if (id.kind === "index") return gpus.slice(id.index, id.index + 1).map((gpu) => ({ gpu }));
  const startsWith = (uuid: string, prefix: string) =>
    uuid.toLowerCase().startsWith(prefix.trimEnd().toLowerCase());
  if (id.kind === "gpu") {
    return gpus.filter((gpu) => startsWith(gpu.uuid, id.token)).map((gpu) => ({ gpu }));
  }
  const instances = gpus.flatMap((gpu) => gpu.migInstances.map((mig) => ({ gpu, mig })));
  const [, parent, gpuInstance, computeInstance] =
    /^MIG-(GPU-[^/]+)\/(\d+)\/(\d+)$/.exec(id.token) ?? [];
  return instances.filter(({ gpu, mig }) =>
    parent === undefined
      ? startsWith(mig.uuid, id.token)
      : startsWith(gpu.uuid, parent) &&
        mig.gpuInstance === Number(gpuInstance) &&
        mig.computeInstance === Number(computeInstance),
  );
}
