import { readFileSync } from "node:fs";
import { type Comm, connect, listen } from "@commyard/core";
import { onTestFinished } from "vitest";

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;

/** A listener for one test. `next` gives the next comm that it accepts. */
export async function listening(shm = {}) {
  let accept: (comm: Comm) => void;
  const listener = await listen("shm://", (comm) => accept(comm), { config: { plugins: { shm } } });
  onTestFinished(() => listener.close());
  async function next(): Promise<Comm> {
    const comm = await new Promise<Comm>((resolve) => (accept = resolve));
    onTestFinished(() => comm.abort());
    return comm;
  }
  return { address: listener.contactAddress, next };
}

/** Both ends of a comm in this process, with these `plugins.shm` settings. */
export async function pair(shm = {}) {
  const { address, next } = await listening(shm);
  const [far, near] = await Promise.all([
    next(),
    connect(address, { config: { plugins: { shm } } }),
  ]);
  onTestFinished(() => near.abort());
  return { near, far };
}

export const allocated = (comm: Comm, bytes: number, value: number) =>
  new Uint8Array(comm.allocate(bytes)).fill(value);

export const isAll = (data: Uint8Array, bytes: number, value: number) =>
  Buffer.alloc(bytes, value).equals(data);

/** The resident size of each region that this process has mapped. */
export function regionSizes(): number[] {
  const mappings = readFileSync("/proc/self/smaps", "latin1");
  const sizes = mappings.matchAll(/memfd:commyard-shm[^]*?\nRss: +(\d+)/g);
  return Array.from(sizes, ([, kib]) => Number(kib) * KIB);
}

export const residentBytes = () => regionSizes().reduce((sum, bytes) => sum + bytes, 0);
