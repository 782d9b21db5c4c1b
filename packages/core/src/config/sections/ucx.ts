// The keys that were released as part of core's `Config`. A plugin may read them, and a site's file
// may set them, where no UCX package is installed, so their declaration stays here. The UCX packages
// give them their meaning, and declare any further `ucx` key in their own manifests.
import { kebabCase, key, mapKey, optionalKey } from "../schema.ts";
import { duration, flag, integer, path, text, type SettingType } from "../setting-types.ts";

export function daskUcxKeys(name: string): string[] {
  return [`distributed-ucxx.${name}`, `distributed.comm.ucx.${name}`];
}

const line = text("text, a number, true or false");

const ucxValue: SettingType<string, string | number | boolean> = {
  ...line,
  jsonSchema: { type: ["string", "number", "boolean"] },
  parse(raw, origin) {
    if (typeof raw === "boolean") return raw ? "y" : "n";
    return line.parse(Array.isArray(raw) ? raw.join(",") : raw, origin);
  },
};

export const ucxKeys = {
  ucx: {
    tcp: optionalKey(flag, {
      description: "Uses UCX's TCP transport.",
      asksFor: "ucx",
      dask: daskUcxKeys("tcp"),
    }),
    nvlink: optionalKey(flag, {
      description: "Uses CUDA IPC, over NVLink or PCIe.",
      asksFor: "ucx",
      dask: daskUcxKeys("nvlink"),
    }),
    infiniband: optionalKey(flag, {
      description: "Uses InfiniBand.",
      asksFor: "ucx",
      dask: daskUcxKeys("infiniband"),
    }),
    rdmacm: optionalKey(flag, {
      description: "Sets up connections with RDMA CM.",
      asksFor: "ucx",
      dask: daskUcxKeys("rdmacm"),
    }),
    cudaCopy: optionalKey(flag, {
      description: "Lets UCX copy to and from GPU memory.",
      dask: daskUcxKeys("cuda-copy"),
    }),
    multiBuffer: key(flag, {
      default: false,
      description: "Uses ucxx's multi-buffer transfers. A Dask peer must have the same setting.",
      dask: daskUcxKeys("multi-buffer"),
    }),
    environment: mapKey(ucxValue, {
      entryName: (written) => kebabCase(written).replace(/^ucx-/, ""),
      description: "Further UCX settings: `memtype-cache: n` stands for `UCX_MEMTYPE_CACHE=n`.",
      dask: daskUcxKeys("environment"),
    }),
    library: optionalKey(path, {
      description: "The path of libucp, or of the prefix it is installed under.",
    }),
    spin: key(duration({ allowZero: true }), {
      default: "100us",
      description: "How long to poll for the next message before sleeping.",
    }),
    fastWire: key(flag, {
      default: true,
      description: "Lets two commyard peers use fewer UCX messages than Dask's wire takes.",
    }),
    sharedMemory: key(flag, {
      default: true,
      description: "Lets two commyard peers on one host use shared memory.",
    }),
    maxPrivateWorkers: key(integer(0), {
      default: 64,
      description: "How many comms may have a UCX worker of their own.",
    }),
  },
};
