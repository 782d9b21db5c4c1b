// Most programs never call `release`, so a block comes back only when V8 collects its buffer. Left to
// itself V8 does that late, and with full collections. Later messages then land in cold or fresh pages,
// which costs more than the copy. Collecting the young generation takes a fraction of a millisecond.
import { clearInterval, setImmediate, setInterval } from "node:timers";
import { collectGarbage } from "@commyard/core/internal";
import type { Native } from "./addon.ts";

const MIB = 2 ** 20;
const FEWEST_BYTES = 8 * MIB;
/** A collection that delays a message comes only as often as V8's own would. */
const FEWEST_BYTES_TO_WAIT_FOR = 32 * MIB;
/** A buffer that outlives two collections needs a full one, so several buffers pass between two. */
const FEWEST_BUFFERS = 8;
/** From this many bytes, memory matters more than that. */
const MOST_BYTES = 48 * MIB;
/** Two collections free a buffer that dies young, and the news takes a moment. */
const OLD_AGE = 3;
/**
 * A full collection makes the buffer in use old, and the next one too, by way of the read that waits
 * for it. Those two must not start another. Beside longer buffers a collection costs little.
 */
const UNREPORTED_BYTES = { least: 72 * MIB, most: 128 * MIB };
/** Some versions of V8 abort when the count of external memory moves by 32 GiB at once. */
const MAX_REPORTED_BYTES = 16 * 2 ** 30;
const IDLE_CHECK_MS = 2000;

/** Starts the garbage collections that buffers need which V8 does not count itself. */
export class Collections {
  readonly #native: Native;
  /** The bytes of the buffers that exist, by how many collections they have outlived. */
  readonly #bytesByAge = Array<number>(OLD_AGE + 1).fill(0);
  #count = 0;
  #newBuffers = 0;
  #latestBytes = 0;
  #scheduled = false;
  #reportedBytes = 0;
  #idleTimer: NodeJS.Timeout | undefined;
  /** How many checks have passed since the last new buffer. */
  #idleChecks = 0;

  constructor(native: Native) {
    this.#native = native;
  }

  /** Gives the buffer's time of birth, for `remove`. */
  add(byteLength: number): number {
    this.#bytesByAge[0]! += byteLength;
    this.#newBuffers++;
    this.#latestBytes = byteLength;
    this.#idleChecks = 0;
    this.#idleTimer ??= setInterval(this.#checkIdle, IDLE_CHECK_MS).unref();
    return this.#count;
  }

  /** By then the program has usually answered, so the collection overlaps with the peer's work. */
  collectSoonIfDue(): void {
    if (this.#scheduled || !this.#isDue()) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#isDue()) this.#collect();
    });
  }

  remove(byteLength: number, bornAt: number): void {
    const age = Math.min(this.#count - bornAt, OLD_AGE);
    this.#bytesByAge[age]! -= byteLength;
    if (age === 0) this.#newBuffers--;
    if (this.#reportedBytes > 0) this.#report();
  }

  collectNowIfDue(): void {
    if (this.#bytesByAge[0]! >= FEWEST_BYTES_TO_WAIT_FOR && this.#isDue()) this.#collect();
  }

  #collect(): void {
    collectGarbage("minor");
    const bytes = this.#bytesByAge;
    const oldBytes = bytes.pop()!;
    bytes.unshift(0);
    bytes[OLD_AGE]! += oldBytes;
    this.#count++;
    this.#newBuffers = 0;
    this.#report();
  }

  /** A lone buffer is surely in use, so a program that releases each one causes no collection. */
  #isDue(): boolean {
    const bytes = this.#bytesByAge[0]!;
    if (bytes < FEWEST_BYTES || (this.#newBuffers < FEWEST_BUFFERS && bytes < MOST_BYTES))
      return false;
    return this.#newBuffers > 1 || this.#bytesByAge[1]! >= MOST_BYTES;
  }

  /** No later message will free the last ones. So the young go first, and then V8 hears of the rest. */
  readonly #checkIdle = (): void => {
    if (++this.#idleChecks === 2 && this.#totalBytes() >= FEWEST_BYTES) this.#collect();
    if (this.#idleChecks < 3) return;
    clearInterval(this.#idleTimer);
    this.#idleTimer = undefined;
    this.#report();
  };

  #totalBytes(): number {
    return this.#bytesByAge.reduce((sum, bytes) => sum + bytes);
  }

  /** V8 starts a full collection whenever this count has risen by 64 MiB. */
  #report(): void {
    const { least, most } = UNREPORTED_BYTES;
    const unreported = Math.max(least, Math.min(2 * this.#latestBytes, most));
    const oldBytes = Math.max(0, this.#bytesByAge[OLD_AGE]! - unreported);
    const isIdle = this.#idleTimer === undefined;
    const bytes = Math.min(isIdle ? this.#totalBytes() : oldBytes, MAX_REPORTED_BYTES);
    if (bytes !== this.#reportedBytes)
      this.#native.adjustExternalMemory(bytes - this.#reportedBytes);
    this.#reportedBytes = bytes;
  }
}
