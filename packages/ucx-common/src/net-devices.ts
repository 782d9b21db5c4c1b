import { existsSync, readdirSync, readFileSync } from "node:fs";
import { resolveInterface } from "@commyard/core/backend";
import type { UcxSettings } from "./settings.ts";

const RDMA_DEVICES = "/sys/class/infiniband";

/**
 * UCX picks the devices for data by itself, whichever address the connection was made on. This
 * keeps its TCP lanes to the `interface` setting and loopback, and leaves it every RDMA port.
 */
export function netDevicesFor(choices: readonly string[], source: string): UcxSettings {
  if (choices.length === 0) return {};
  let name: string;
  try {
    [{ name }] = resolveInterface(choices, source);
  } catch {
    // A process that only dials may lack the interface. One that listens gets this error then.
    return {};
  }
  return { NET_DEVICES: [...new Set([name, "lo", ...activeRdmaPorts()])].join(",") };
}

function activeRdmaPorts(): string[] {
  const entries = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  return entries(RDMA_DEVICES).flatMap((device) => {
    const ports = `${RDMA_DEVICES}/${device}/ports`;
    return entries(ports)
      .filter((port) => readFileSync(`${ports}/${port}/state`, "utf8").includes("ACTIVE"))
      .map((port) => `${device}:${port}`);
  });
}
