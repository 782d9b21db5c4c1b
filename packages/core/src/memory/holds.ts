import type { Frame, Keep } from "../contract.ts";
import { isHostFrame } from "./frames.ts";
import { DETACHING, leaseOf, moveLease, pinLease, PROGRAM, returnLease } from "./lease.ts";

/** The memory that one write reads, from when it is encoded until the link is done with it. */
export class Holds {
  /** The caller gives its buffers away. It is unset if the link must copy them after all. */
  transfer: boolean;
  /** Set while the link is to take what it can at once. See `Link.sendNow`. */
  keep: Keep | undefined = undefined;
  #buffers: Set<ArrayBufferLike> | undefined = undefined;
  #disposables: Partial<Disposable>[] | undefined = undefined;
  #releases: (() => void)[] | undefined = undefined;

  constructor(transfer: boolean) {
    this.transfer = transfer;
  }

  /** A frame reads this large buffer of the caller's. */
  noteRead(buffer: ArrayBufferLike): void {
    if (leaseOf(buffer)?.isKept === true) this.onRelease(pinLease(buffer));
    else (this.#buffers ??= new Set()).add(buffer);
  }

  /** A small buffer of the caller's was copied. If it came from `allocate`, a transfer takes it too. */
  noteCopied(source: ArrayBufferView | ArrayBufferLike): void {
    if (!this.transfer) return;
    const buffer = ArrayBuffer.isView(source) ? source.buffer : source;
    if (leaseOf(buffer)?.fromAllocate === true) this.noteRead(buffer);
  }

  /** A frame reads this GPU array, which a transfer disposes of. */
  noteDeviceArray(array: object): void {
    if (this.transfer) (this.#disposables ??= []).push(array);
  }

  /** Whether the program can still change these bytes. */
  isProgramsOwn(bytes: Uint8Array): boolean {
    return bytes.length > 0 && this.#buffers?.has(bytes.buffer) === true;
  }

  onRelease(release: () => void): void {
    (this.#releases ??= []).push(release);
  }

  /** Pins the buffers, once the write is sure to go ahead. A transfer also takes them over. */
  take(frames: Frame[], sender: object | undefined): void {
    if (this.#disposables) for (const array of this.#disposables) array[Symbol.dispose]?.();
    if (this.#buffers === undefined) return;
    const givesAway = this.transfer;
    for (const buffer of this.#buffers) {
      const taken = givesAway ? takeOver(buffer as ArrayBuffer, frames, sender) : undefined;
      if (taken === undefined) this.transfer = false;
      else if (sender !== undefined && leaseOf(taken)?.pool === sender)
        this.#buffers.delete(buffer);
      const held = taken ?? buffer;
      this.onRelease(pinLease(held));
      if (givesAway) returnLease(held);
    }
  }

  release(): void {
    const releases = this.#releases;
    this.#releases = undefined;
    if (releases !== undefined) for (const release of releases) release();
  }
}

/**
 * Detaches a buffer that a write gives away, points `frames` at its new handle, and gives that. It
 * leaves this to `sender` for the memory that `sender` lent. Gives nothing if the link must copy.
 */
function takeOver(
  buffer: ArrayBuffer,
  frames: Frame[],
  sender: object | undefined,
): ArrayBuffer | undefined {
  const lease = leaseOf(buffer);
  if (lease !== undefined && lease.pins > 0) {
    // An earlier write still reads it, so it is detached only when both are done.
    if (lease.pool === PROGRAM) lease.pool = DETACHING;
    return undefined;
  }
  if (lease !== undefined && lease.pool === sender) return buffer;
  const views = frames.flatMap((frame, index) =>
    isHostFrame(frame) && frame.buffer === buffer
      ? [{ index, offset: frame.byteOffset, length: frame.length }]
      : [],
  );
  const moved = moveLease(buffer);
  for (const { index, offset, length } of views) {
    frames[index] = new Uint8Array(moved, offset, length);
  }
  return moved;
}
