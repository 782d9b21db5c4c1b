import type { AllocateOptions } from "../comm/types.ts";
import type { LinkMemory } from "../contract.ts";
import { CommError } from "../errors.ts";
import { checkOptions, RULES } from "../options.ts";
import { leaseOf, lend } from "./lease.ts";
import type { BufferPool } from "./pool.ts";

const OPTIONS = { zero: RULES.flag };

/** `comm.allocate`: from the link's memory while that lasts, and otherwise from the pool. */
export function allocateForProgram(
  byteLength: number,
  options: AllocateOptions | undefined,
  memory: LinkMemory | undefined,
  pool: BufferPool,
): ArrayBuffer {
  if (!Number.isSafeInteger(byteLength) || byteLength < 0) {
    throw new CommError("ERR_BAD_ARGUMENT", "allocate() takes a whole number of bytes, from 0 up.");
  }
  if (options !== undefined) checkOptions("allocate()", options, OPTIONS);
  const zero = options?.zero ?? true;
  const shared = memory && (zero ? zerosFrom(memory, byteLength) : memory.allocate(byteLength));
  const buffer = shared ?? (pool.allocate(byteLength, zero).buffer as ArrayBuffer);
  (shared === undefined ? leaseOf(buffer)! : lend(shared, memory!)).fromAllocate = true;
  return buffer;
}

function zerosFrom(memory: LinkMemory, byteLength: number): ArrayBuffer | undefined {
  if (memory.allocateZeroed !== undefined) return memory.allocateZeroed(byteLength);
  const buffer = memory.allocate(byteLength);
  if (buffer !== undefined) new Uint8Array(buffer).fill(0);
  return buffer;
}
