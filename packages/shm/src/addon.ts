import { setImmediate } from "node:timers";
import { getSystemErrorName } from "node:util";
import { loadAddon } from "@commyard/core/backend";

export const HAS_LIBUV: boolean = !("bun" in process.versions || "deno" in process.versions);

/** Names a channel, a listener or a region in the addon. */
export type Id = number;

/** What `next` reports, besides a count of bytes in the read buffer. */
export const EVENT = { ready: -1, ended: -2, broken: -3 } as const;

/** Memory that JavaScript and the addon both use, to keep calls between them short. */
export interface Exchange {
  readonly event: Int32Array;
  readonly readBuffer: Uint8Array;
  readonly gatherBuffer: Uint8Array;
}

/** One thread's functions of native/shm. A failed system call throws an error with a `code`. */
export interface Native {
  /** The source whose events list, as 32-bit numbers, the spans of collected buffers. */
  readonly collectorId: Id;
  readonly externalBuffers: boolean;
  readonly v8Buffers: boolean;

  /** Spins briefly for an event and gives its source, or 0. Only the pump may call it. */
  next(): Id;
  /** Makes the pump run before the event loop next waits. */
  schedule(): void;

  connect(path: string, spinNs: number): Id;
  /** The listener reports `ready` once, and again only after `accept` has given 0. */
  listen(path: string, backlog: number): Id;
  accept(listener: Id, spinNs: number): Id;
  /** Closes a channel or a listener, if it is still open. */
  close(source: Id): void;

  start(channel: Id): void;
  /** Gives how many bytes were taken. After a short write the channel reports `ready`. */
  write(channel: Id, bytes: Uint8Array): number;
  writeGathered(channel: Id, byteLength: number): number;
  /** Makes this end's region. Its descriptor travels with the channel's next write. */
  shareRegion(channel: Id, byteLength: number): Id;
  mapPeerRegion(channel: Id): Id;
  useRings(channel: Id): void;
  peerDied(channel: Id): boolean;
  /** The bytes that the peer has not taken out of the ring. */
  unread(channel: Id): number;
  /** The effective user id with which the peer listened or dialled. Nobody's, if it is unknown. */
  peerUser(channel: Id): number;

  /** Memory that no peer maps, in huge pages where the system allows. */
  createPrivateRegion(byteLength: number): Id;
  regionSize(region: Id): number;
  /** The region is unmapped once its channel and its buffers are gone too. */
  dropRegion(region: Id): void;
  /** Gets pages for a range. False if the system has none. */
  populate(region: Id, offset: number, byteLength: number): boolean;
  /** Gives back the pages that lie wholly in a range. */
  discard(region: Id, offset: number, byteLength: number): void;
  copyIn(region: Id, offset: number, from: Uint8Array): void;
  copyOut(region: Id, offset: number, to: Uint8Array): void;

  /** A frame file is a region too. native/shm/frame_file.h says what these do. */
  createFrameFile(byteLength: number): Id;
  /** Maps the next file that the peer has sent. An error without a `code` is the peer's fault. */
  mapFrameFile(channel: Id, byteLength: number): Id;
  /** False if it has no descriptor for readers, and can get none. */
  shareFrameFile(file: Id): boolean;
  stopSharingFrameFile(file: Id): void;
  /** False if the socket does not take the descriptor now. */
  sendFrameFile(channel: Id, file: Id): boolean;
  readFrameFile(file: Id, to: Uint8Array): void;
  clearFrameFile(file: Id, start: number, end: number): void;
  frameFileHasReaders(file: Id): boolean;
  isFrameFileEdited(file: Id, byteLength: number): boolean;

  /** V8 counts the buffer towards its collections unless it is made with V8's own API. */
  makeBuffer(
    withV8: boolean,
    span: number,
    region: Id,
    offset: number,
    length: number,
  ): ArrayBuffer;
  /** True if the buffer is gone with that. Otherwise the collector reports its span later. */
  detach(buffer: ArrayBuffer, span: number): boolean;
  adjustExternalMemory(change: number): void;
}

interface Addon {
  /** With `immediate`, the addon calls nothing of libuv. */
  open(
    pump: () => void,
    exchange: Exchange,
    errorName: (errno: number) => string,
    immediate: ((turn: () => void) => void) | undefined,
  ): Native;
}

export function openAddon(pump: () => void, exchange: Exchange): Native {
  const addon = loadAddon<Addon>({
    // This file runs from dist/bundle. In an application's CommonJS bundle it has no URL.
    packageDirectory: import.meta.url ? new URL("../..", import.meta.url) : __filename,
    name: "commyard_shm",
    interfaceVersion: 7,
    exports: ["open"],
  });
  return addon.open(pump, exchange, getSystemErrorName, HAS_LIBUV ? undefined : setImmediate);
}
