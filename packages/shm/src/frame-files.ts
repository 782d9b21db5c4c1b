// Frames that lie in a file of their own, and so can go to any peer. See docs/shared-frames.md.
import { clearInterval, setInterval } from "node:timers";
import type { CommonMemory } from "@commyard/core/backend";
import type { Id, Native } from "./addon.ts";
import type { Settings } from "./settings.ts";
import type { Span, SpanOwner, Spans } from "./spans.ts";

/** A shorter frame is quicker to copy for each reader than to map. */
export const FILE_BYTES = 256 * 1024;
/** Each takes a descriptor, and a second one while it is in use. */
const MAX_OWN_FILES = 64;
/** So many of the newest received frames keep their descriptor, and so can be sent on uncopied. */
const MAX_OPEN_FILES = 128;
const MAX_MAPPED_FILES = 4096;
const HUGE_PAGE_BYTES = 2 * 2 ** 20;
const MAX_DELAY_MS = 2 ** 31 - 1;

export class FrameFile implements SpanOwner {
  readonly region: Id;
  /** The size of a file that this thread made. It is 0 for a peer's. */
  readonly capacity: number;
  v8Buffers = false;
  /** The frame's length. Beyond it, a file of this thread's holds zeros. */
  byteLength = 0;
  /** One for its buffer, and one for each send. */
  users = 0;
  /** The program can no longer change it, and the file holds what the buffer shows. */
  isFrozen = false;
  /** Nobody has wanted it since the last trim. */
  isIdle = false;
  /** Tells the peer that sent it that sharing does not pay. */
  onEdited: (() => void) | undefined = undefined;
  readonly #onUnused: (file: FrameFile) => void;

  constructor(region: Id, capacity: number, onUnused: (file: FrameFile) => void) {
    this.region = region;
    this.capacity = capacity;
    this.#onUnused = onUnused;
  }

  /** A user is done with it. */
  end(): void {
    if (--this.users === 0) this.#onUnused(this);
  }
}

/** A thread's frame files: those that it makes and reuses, and those of peers that it has mapped. */
export class FrameFiles {
  /** For each comm's arena, how to ask the peer for files in its place. */
  readonly requesters = new WeakMap<SpanOwner, () => void>();
  readonly #native: Native;
  readonly #spans: Spans;
  /** Own files that this thread has finished with, oldest first. Readers may still have them. */
  readonly #spare: FrameFile[] = [];
  /** Peers' files whose descriptor is open, oldest first. */
  readonly #open = new Set<FrameFile>();
  readonly #own = { count: 0, bytes: 0 };
  readonly #mapped = { count: 0, bytes: 0 };
  #keepIdleMs = 0;
  #trimTimer: NodeJS.Timeout | undefined;

  constructor(native: Native, spans: Spans) {
    this.#native = native;
    this.#spans = spans;
  }

  /** These files as core uses them, under one comm's settings. */
  asMemory(settings: Settings): CommonMemory {
    const allocate = (byteLength: number, zero: boolean): ArrayBuffer | undefined => {
      const file = this.#take(byteLength, settings);
      if (file === undefined) return undefined;
      const usedBytes = file.byteLength;
      file.byteLength = byteLength;
      // A reader gets the whole file, so nothing of a longer frame may be left.
      this.#native.clearFrameFile(file.region, zero ? 0 : byteLength, usedBytes);
      // Now, so that it does not delay the finished frame.
      this.#native.shareFrameFile(file.region);
      return this.#bufferOf(file, settings);
    };
    return {
      allocate: (byteLength) => allocate(byteLength, false),
      allocateZeroed: (byteLength) => allocate(byteLength, true),
      fill: (buffer, bytes) => this.fill(buffer, bytes),
      recycle: (buffer) => this.recycle(buffer),
      move: (buffer) => this.move(buffer),
      freeze: (frame) => frame.length >= FILE_BYTES && this.fileFor(frame, true) !== undefined,
    };
  }

  fill(buffer: ArrayBuffer, bytes: Uint8Array): void {
    this.#spans.fill(buffer, bytes);
  }

  holds(buffer: ArrayBufferLike): boolean {
    return this.#spanOf(buffer) !== undefined;
  }

  recycle(buffer: ArrayBuffer): void {
    this.#spans.recycle(buffer, this.#spanOf(buffer));
  }

  move(buffer: ArrayBuffer): ArrayBuffer {
    return this.#spans.move(buffer, this.#spanOf(buffer));
  }

  /** The file that holds exactly this frame, for good. `isGiven` if the program has let go of it. */
  fileFor(frame: Uint8Array, isGiven: boolean): FrameFile | undefined {
    const span = this.#spans.find(frame.buffer);
    const file = span?.owner;
    if (!(file instanceof FrameFile)) {
      // It came in a peer's arena, which no third process may see.
      if (typeof span?.block === "number") this.requesters.get(span.owner)?.();
      return undefined;
    }
    if (frame.length !== file.byteLength) return undefined;
    if (file.isFrozen) return file;
    if (file.capacity > 0 && !isGiven) return undefined;
    if (!this.#native.shareFrameFile(file.region)) return undefined;
    if (file.capacity === 0 && this.#native.isFrameFileEdited(file.region, frame.length)) {
      file.onEdited?.();
      return undefined;
    }
    file.isFrozen = isGiven;
    return file;
  }

  /** Takes over a mapping of a peer's file. Gives nothing if the program holds too many already. */
  adopt(
    region: Id,
    byteLength: number,
    settings: Settings,
    onEdited: () => void,
  ): ArrayBuffer | undefined {
    const mapped = this.#mapped;
    const isFull =
      mapped.count >= MAX_MAPPED_FILES || mapped.bytes + byteLength > settings.arenaSize;
    if (isFull || !this.#native.externalBuffers) return undefined;
    const file = new FrameFile(region, 0, this.#unmap);
    file.byteLength = byteLength;
    file.onEdited = onEdited;
    mapped.count++;
    mapped.bytes += byteLength;
    if (this.#open.size >= MAX_OPEN_FILES) this.#closeOldest();
    this.#open.add(file);
    return this.#bufferOf(file, settings);
  }

  #spanOf(buffer: ArrayBufferLike): Span | undefined {
    if (this.#own.count + this.#mapped.count === 0) return undefined;
    const span = this.#spans.find(buffer);
    return span?.owner instanceof FrameFile ? span : undefined;
  }

  #bufferOf(file: FrameFile, settings: Settings): ArrayBuffer {
    const { region, byteLength } = file;
    file.v8Buffers = settings.v8Buffers && this.#native.v8Buffers;
    file.users++;
    return this.#spans.lend(file, region, 0, 0, byteLength);
  }

  #take(byteLength: number, settings: Settings): FrameFile | undefined {
    const native = this.#native;
    if (byteLength < FILE_BYTES || !native.externalBuffers) return undefined;
    this.#keepIdleMs = Math.min(settings.keepIdle, MAX_DELAY_MS);
    // Newest first, so that the others fall idle.
    const index = this.#spare.findLastIndex(
      ({ capacity, region }) =>
        capacity >= byteLength && capacity < 2 * byteLength && !native.frameFileHasReaders(region),
    );
    const file = index < 0 ? this.#create(byteLength, settings) : this.#spare.splice(index, 1)[0]!;
    if (file === undefined) return undefined;
    const missing = byteLength - file.byteLength;
    if (missing <= 0 || native.populate(file.region, file.byteLength, missing)) return file;
    this.#destroy(file);
    return undefined;
  }

  #create(byteLength: number, { arenaSize }: Settings): FrameFile | undefined {
    const own = this.#own;
    const step = Math.min(2 ** (Math.floor(Math.log2(byteLength)) - 2), HUGE_PAGE_BYTES);
    const capacity = Math.ceil(byteLength / step) * step;
    // A file that its readers keep is left to them, so that they cannot stop this thread.
    while (own.count >= MAX_OWN_FILES || own.bytes + capacity > arenaSize) {
      if (this.#spare.length === 0 || capacity > arenaSize) return undefined;
      this.#destroy(this.#spare.shift()!);
    }
    try {
      const file = new FrameFile(this.#native.createFrameFile(capacity), capacity, this.#shelve);
      own.count++;
      own.bytes += capacity;
      return file;
    } catch {
      // Descriptors or address space are short, or /proc is absent. The frame is copied instead.
      return undefined;
    }
  }

  readonly #shelve = (file: FrameFile): void => {
    this.#native.stopSharingFrameFile(file.region);
    file.isFrozen = file.isIdle = false;
    this.#spare.push(file);
    this.#trimTimer ??= setInterval(() => this.#trim(), this.#keepIdleMs).unref();
  };

  #trim(): void {
    while (this.#spare[0]?.isIdle === true) this.#destroy(this.#spare.shift()!);
    for (const file of this.#spare) file.isIdle = true;
    if (this.#spare.length > 0) return;
    clearInterval(this.#trimTimer);
    this.#trimTimer = undefined;
  }

  #destroy(file: FrameFile): void {
    this.#own.count--;
    this.#own.bytes -= file.capacity;
    this.#native.dropRegion(file.region);
  }

  #closeOldest(): void {
    for (const file of this.#open) {
      // A send that waits for its turn still needs the descriptor.
      if (file.users > 1) continue;
      this.#native.stopSharingFrameFile(file.region);
      file.isFrozen = false;
      return void this.#open.delete(file);
    }
  }

  readonly #unmap = (file: FrameFile): void => {
    this.#open.delete(file);
    this.#mapped.count--;
    this.#mapped.bytes -= file.byteLength;
    this.#native.stopSharingFrameFile(file.region);
    this.#native.dropRegion(file.region);
  };
}
