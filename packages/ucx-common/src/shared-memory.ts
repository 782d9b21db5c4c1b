// What a comm's private UCX worker is made of, and when two processes may share memory.
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import type { UcxSettings } from "./settings.ts";

/**
 * UCX allows shared memory on a connection with error handling only when told that it is safe. It
 * is not on a shared worker: a sender killed in mid-write stalls the queue for every other peer. So
 * each such comm gets a worker to itself. With one peer its queue can be short, which makes it
 * cheap to create, and have long segments, which makes it fast.
 */
export const PRIVATE_DEFAULTS: UcxSettings = {
  MM_ERROR_HANDLING: "y",
  MM_FIFO_SIZE: "32",
  MM_FIFO_ELEM_SIZE: "256",
  // UCX keeps a segment's length in 16 bits.
  MM_SEG_SIZE: "32832",
  MM_RX_BUFS_GROW: "40",
};

/** Of the transports that the user's settings allow. Empty if they allow no shared memory. */
export function privateTransports(allowed: readonly string[]): string[] {
  const carrier = ["sysv", "posix"].find((name) => allowed.includes(name));
  if (carrier === undefined) return [];
  return [carrier, ...allowed.filter((name) => /^(cuda_copy|cuda_ipc|gdr_copy)$/.test(name))];
}

/**
 * Equal for two processes that can share memory, or null if that cannot be told. They need one
 * kernel, user and set of namespaces. They also need the same `queue`: UCX assumes that the peer's
 * has the shape of its own, and corrupts it otherwise.
 */
export function sharingIdentity(queue: readonly string[]): string | null {
  try {
    const namespaces = ["ipc", "net", "pid", "user"].map((it) =>
      readlinkSync(`/proc/self/ns/${it}`),
    );
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8");
    const facts = JSON.stringify([boot, namespaces, process.geteuid?.(), queue]);
    return createHash("sha256").update(facts).digest("base64url");
  } catch {
    return null;
  }
}
