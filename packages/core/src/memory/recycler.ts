import type { LinkMemory } from "../contract.ts";
import { lend } from "./lease.ts";
import { hasOwnMemoryLimit } from "./process-limits.ts";

/** A program that has taken this much is worth loading an addon for. */
const BYTES_BEFORE_LOADING = 16 * 2 ** 20;

export type RecyclerLoader = (capacity: number) => Promise<LinkMemory | undefined>;

/** Memory that takes a buffer back when it is garbage-collected, and so needs no `release`. */
export class Recycler {
  load: RecyclerLoader | undefined;
  readonly #capacity: number;
  #memory: LinkMemory | undefined;
  #bytesUntilLoading = BYTES_BEFORE_LOADING;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Bytes on lease. Nothing before the memory has loaded, or when it is used up. */
  allocate(byteLength: number, zeroed: boolean): Buffer | undefined {
    const memory = this.#memory;
    if (memory === undefined) this.#loadIfDue(byteLength);
    const buffer = memory && allocateFrom(memory, byteLength, zeroed);
    if (buffer === undefined) return undefined;
    lend(buffer, memory!);
    return Buffer.from(buffer);
  }

  #loadIfDue(byteLength: number): void {
    if ((this.#bytesUntilLoading -= byteLength) > 0 || this.load === undefined) return;
    this.#bytesUntilLoading = Infinity;
    // Its reserve would count against such a limit, used or not.
    if (hasOwnMemoryLimit()) return;
    this.load(this.#capacity).then(
      (memory) => (this.#memory = memory),
      // It only saves time, so a platform that lacks the addon goes on without.
      () => {},
    );
  }
}

export function allocateFrom(
  memory: LinkMemory,
  byteLength: number,
  zeroed: boolean,
): ArrayBuffer | undefined {
  if (zeroed && memory.allocateZeroed !== undefined) return memory.allocateZeroed(byteLength);
  const buffer = memory.allocate(byteLength);
  if (zeroed && buffer !== undefined) new Uint8Array(buffer).fill(0);
  return buffer;
}
