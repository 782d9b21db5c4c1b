import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { type Comm, CommError, type CommErrorCode, type ConfigOptions } from "@commyard/core";
import { codeOf, messageOf } from "@commyard/core/backend";

export const KiB = 1024;
export const MiB = 1024 * KiB;
export const SMALL_QUEUE: ConfigOptions = { limits: { receiveQueue: 256 * KiB } };
export const JAM_SIZES = [300 * KiB, KiB] as const;
/** Far more than the buffers of a kernel or a library hold for one connection. */
const UNBOUNDED_BYTES = 64 * MiB;
/** A prime, so that a piece in the wrong place shows whatever size the transport cuts at. */
const PERIOD = 8191;
const NOISE = Uint8Array.from(
  { length: 2 * PERIOD },
  (_, at) => ((at % PERIOD) ** 2 % 65_521) >> 3,
);

export interface Parcel {
  readonly index: number;
  readonly data: Uint8Array;
}

/** Bytes that differ by seed and by position. */
export function pattern(length: number, seed: number): Uint8Array {
  const start = (seed * 131) % PERIOD;
  const bytes = Buffer.allocUnsafeSlow(length).fill(NOISE.subarray(start, start + PERIOD));
  return new Uint8Array(bytes.buffer);
}

export function parcel(index: number, length: number): Parcel {
  return { index, data: pattern(length, index) };
}

export function assertPattern(actual: Uint8Array, length: number, seed: number): void {
  assert.ok(actual.length === length, `Sent ${length} bytes, but ${actual.length} arrived.`);
  const expected = pattern(length, seed);
  if (Buffer.compare(actual, expected) === 0) return;
  const at = actual.findIndex((byte, index) => byte !== expected[index]);
  assert.fail(`A buffer of ${length} bytes differs from what was sent, first at byte ${at}.`);
}

export function assertParcel(message: unknown, index: number, length: number): void {
  const actual = message as Parcel;
  assert.ok(actual.index === index, `Message ${actual.index} came in the place of ${index}.`);
  assertPattern(actual.data, length, index);
}

export async function echo(comm: Comm): Promise<void> {
  for await (const message of comm) await comm.write(message);
}

export interface Stall {
  /** The size of each parcel written, the one that waits included. */
  readonly sizes: readonly number[];
  readonly pending: Promise<void>;
}

/** Writes to a peer that is not reading until one write stays pending. */
export async function stall(comm: Comm, size: number): Promise<Stall> {
  const sizes: number[] = [];
  let pending = Promise.resolve();
  let stalled = false;
  const writing = (async () => {
    while (!stalled) {
      const total = sizes.length * size;
      assert.ok(
        total < UNBOUNDED_BYTES,
        `${total / MiB} MiB were written, and nobody had read any.`,
      );
      await (pending = comm.write(parcel(sizes.push(size) - 1, size)));
    }
  })();
  // Count turns of the event loop, since on a loaded machine time passes without any progress.
  for (let quietTurns = 0; quietTurns < 12;) {
    const written = sizes.length;
    await Promise.race([writing, sleep(15)]);
    quietTurns = sizes.length === written ? quietTurns + 1 : 0;
  }
  stalled = true;
  return { sizes, pending };
}

/**
 * Fills a `SMALL_QUEUE` that nobody reads, with parcels of `JAM_SIZES`, and begins a write that no
 * buffer on the way can take. That write is `stuck`.
 */
export async function jam(comm: Comm, signal?: AbortSignal): Promise<{ stuck: Promise<void> }> {
  await comm.write(parcel(0, JAM_SIZES[0]));
  // Never written to, so it takes no real memory.
  const rest = [parcel(1, JAM_SIZES[1]), new Uint8Array(UNBOUNDED_BYTES)];
  const [, stuck] = rest.map((message) => {
    const write = comm.write(message, { signal });
    void settled(write);
    return write;
  });
  const through = (): never => assert.fail(`${UNBOUNDED_BYTES / MiB} MiB went to a paused link.`);
  await Promise.race([stuck!.then(through), sleep(100)]);
  return { stuck: stuck! };
}

/** Gives the error, or undefined. It also keeps the rejection from counting as unhandled. */
export function settled(work: Promise<unknown>): Promise<unknown> {
  return work.then(
    () => undefined,
    (error: unknown) => error,
  );
}

export async function rejection(
  work: Promise<unknown>,
  ...codes: CommErrorCode[]
): Promise<CommError> {
  const wanted = codes.join(" or ");
  const error = await work.then(
    (value) => assert.fail(`Expected ${wanted}, but got ${inspect(value, { depth: 0 })}.`),
    (reason: unknown) => reason,
  );
  if (error instanceof CommError && codes.includes(error.code)) return error;
  assert.fail(`Expected ${wanted}, but got ${codeOf(error) ?? "an error"}: ${messageOf(error)}`);
}

/** Reads to the end, as a handler does. */
export async function readAll(comm: Comm, each?: (message: unknown) => void): Promise<void> {
  for await (const message of comm) each?.(message);
}

export function repeat<Item>(count: number, item: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => item(index));
}
