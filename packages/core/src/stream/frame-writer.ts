import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { setImmediate } from "node:timers";
import type { Keep } from "../contract.ts";
import { totalBytes, writeInt32 } from "../memory/frames.ts";
import { BurstFlusher } from "./burst.ts";
import { DirectWriter } from "./direct-writer.ts";
import { TURN_BYTES } from "./turn.ts";

const WORD = 8;
/** A message up to this size is copied, so that its sender need not wait. */
const COPIED_BYTES = 16 * 1024;
const MIN_ARENA_BYTES = 8 * 1024;
const MAX_ARENA_BYTES = 64 * 1024;
/** With this much unsent, even a copied message makes its sender wait. */
const BACKLOG_BYTES = 256 * 1024;
/** The longest write to a stream that is given copies. */
const COPIED_SLICE_BYTES = 2 ** 20;
/** The most buffers in one write: IOV_MAX, past which Wine fails it. */
const WRITE_BUFFERS = 1024;
const NOTHING = Buffer.alloc(0);

/** Writes messages to a byte stream in the framing that `FrameReader` describes. */
export class FrameWriter {
  readonly burst: BurstFlusher = new BurstFlusher(() => this.flush());
  /** A plain socket has one. */
  readonly direct: DirectWriter | undefined;
  readonly #stream: Writable;
  readonly #sliceBytes: number;
  /** A socket is done with a chunk when it calls back. Another stream may still hold it. */
  readonly #keepsChunks: boolean;
  /** Small messages are laid end to end here. A part that the stream was given is never reused. */
  #arena = NOTHING;
  #flushed = 0;
  #used = 0;
  #rejectPending: ((error: unknown) => void) | undefined;

  /** No single write is longer than `sliceBytes`. The event loop gets a turn between two. */
  constructor(stream: Writable, sliceBytes: number) {
    this.#stream = stream;
    this.direct = DirectWriter.of(stream);
    this.#keepsChunks = !(stream instanceof Socket);
    this.#sliceBytes = Math.min(sliceBytes, this.#keepsChunks ? COPIED_SLICE_BYTES : TURN_BYTES);
  }

  /** With `keep`, which needs `direct`, this is `Link.sendNow`. */
  send(frames: readonly Uint8Array[], keep?: Keep): Promise<void> | undefined {
    const size = headerBytes(frames) + totalBytes(frames);
    const copied = size <= Math.min(COPIED_BYTES, this.#sliceBytes);
    if (!copied || this.#stream.writableLength >= BACKLOG_BYTES)
      return this.#sendLong(frames, size, keep);
    if (this.#used + size > this.#arena.length) this.#renewArena(size);
    let at = writeHeader(this.#arena, this.#used, frames);
    for (let index = 0; index < frames.length; index++) {
      this.#arena.set(frames[index]!, at);
      at += frames[index]!.length;
    }
    this.#used = at;
    this.burst.sent();
    return undefined;
  }

  flush(): void {
    while (this.#flushed < this.#used && this.#stream.writable) {
      const start = this.#flushed;
      this.#flushed = Math.min(this.#used, start + this.#sliceBytes);
      const rest = start + (this.direct?.write(this.#arena, start, this.#flushed) ?? 0);
      if (rest < this.#flushed) this.#stream.write(this.#arena.subarray(rest, this.#flushed));
      else if (rest === this.#used) this.#flushed = this.#used = start;
    }
  }

  /** Settles a pending send, since not every stream calls back once it is destroyed. */
  cancel(error: unknown): void {
    this.#rejectPending?.(error);
  }

  #renewArena(needed: number): void {
    const inBurst = this.#used - this.#flushed > 0;
    this.flush();
    const size = inBurst ? MAX_ARENA_BYTES : Math.max(MIN_ARENA_BYTES, needed);
    this.#arena = Buffer.allocUnsafeSlow(size);
    this.#flushed = this.#used = 0;
  }

  #sendLong(frames: readonly Uint8Array[], size: number, keep?: Keep): Promise<void> | undefined {
    this.flush();
    const header = Buffer.allocUnsafe(headerBytes(frames));
    writeHeader(header, 0, frames);
    const parts = [header, ...frames];
    const rest = this.direct?.writeParts(parts, size, this.#sliceBytes) ?? parts;
    if (rest.length === 0) return undefined;
    return this.#sendInPlace(keep === undefined ? rest : rest.map(keep));
  }

  async #sendInPlace(parts: readonly Uint8Array[]): Promise<void> {
    let slice: Uint8Array[] = [];
    let room = this.#sliceBytes;
    for (let rest of parts) {
      while (rest.length > room) {
        await this.#write([...slice, rest.subarray(0, room)]);
        await new Promise((resolve) => setImmediate(resolve));
        rest = rest.subarray(room);
        slice = [];
        room = this.#sliceBytes;
      }
      if (rest.length > 0) slice.push(rest);
      room = slice.length < WRITE_BUFFERS - 1 ? room - rest.length : 0;
    }
    await this.#write(slice);
  }

  #write(pieces: readonly Uint8Array[]): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#rejectPending = reject;
      const done = (error?: Error | null): void => {
        // A socket that was destroyed during the write calls back with no error.
        if (error || this.#stream.destroyed) reject(error ?? this.#stream.errored ?? closedError());
        else resolve();
      };
      this.#stream.cork();
      (this.#keepsChunks ? [Buffer.concat(pieces)] : pieces).forEach((piece, index, all) => {
        this.#stream.write(piece, index === all.length - 1 ? done : undefined);
      });
      this.#stream.uncork();
    });
  }
}

export function closedError(): Error {
  return new Error("the connection closed");
}

export function headerBytes(frames: readonly Uint8Array[]): number {
  return (2 + frames.length) * WORD;
}

/** The first word covers the whole message, which every version of Dask accepts. */
export function writeHeader(target: Buffer, at: number, frames: readonly Uint8Array[]): number {
  at = writeWord(target, at, (1 + frames.length) * WORD + totalBytes(frames));
  at = writeWord(target, at, frames.length);
  for (let index = 0; index < frames.length; index++) {
    at = writeWord(target, at, frames[index]!.length);
  }
  return at;
}

function writeWord(target: Buffer, at: number, value: number): number {
  writeInt32(target, at, value);
  writeInt32(target, at + 4, value / 2 ** 32);
  return at + WORD;
}
