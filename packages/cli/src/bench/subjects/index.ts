// The subjects that need nothing beyond this package.
import { inProcesses, type ProcessSubject } from "../processes.ts";
import type { CommyardOptions } from "./commyard.ts";
import type { CudaOptions } from "./cuda.ts";
import type { NetOptions } from "./net.ts";

const urlOf = (file: string): string => new URL(file, import.meta.url).href;

const ALL_BUT_HAND_OVER = ["mix", "first", "rate", "bulk"];

export function commyard(name: string, options: CommyardOptions): ProcessSubject {
  return inProcesses({ name, module: urlOf("commyard.js"), options });
}

export function commyardOnGpu(name: string, options: CudaOptions): ProcessSubject {
  return inProcesses({ name, module: urlOf("cuda.js"), options });
}

/** What Node itself offers. With `release`, node:net reads bulk bytes into the same buffer again. */
export function nodePeers(release: boolean): ProcessSubject[] {
  const peer = (name: string, file: string, options: NetOptions, workloads = ALL_BUT_HAND_OVER) =>
    inProcesses({ name, module: urlOf(file), options, workloads, nodePeer: true });
  return [
    peer("node:net", "net.js", { release }),
    // Bulk bytes travel bare, so there it would be the subject above again.
    peer("node:net+json", "net.js", { json: true }, ["mix", "first", "rate"]),
    peer("fork", "fork.js", {}),
    peer("node:net+unix", "net.js", { release, unix: true }),
  ];
}
