import { writeSync, writevSync } from "node:fs";
import { Socket } from "node:net";
import type { Writable } from "node:stream";

/**
 * Writes what the kernel takes now straight to a socket's descriptor. `socket.write` costs several
 * times the system call, and keeps a view of whatever did not fit, which a call must copy instead.
 */
export class DirectWriter {
  readonly #socket: Socket;

  private constructor(socket: Socket) {
    this.#socket = socket;
  }

  /** Other runtimes and subclasses, such as TLS sockets, do more than write to the descriptor. */
  static of(stream: Writable): DirectWriter | undefined {
    const { bun, deno } = process.versions;
    const isPlain = stream.constructor === Socket && bun === undefined && deno === undefined;
    return isPlain ? new DirectWriter(stream as Socket) : undefined;
  }

  /** Gives how many bytes were taken. */
  write(bytes: Uint8Array, start: number, end: number): number {
    const fd = this.#idleDescriptor();
    try {
      return fd < 0 ? 0 : this.#noteWritten(writeSync(fd, bytes, start, end - start));
    } catch {
      // The kernel has no room, or has an error that `socket.write` will meet too.
      return 0;
    }
  }

  /** Offers up to `maxBytes` of the parts' `size`, and gives what is left of them. */
  writeParts(parts: Uint8Array[], size: number, maxBytes: number): Uint8Array[] {
    const fd = this.#idleDescriptor();
    if (fd < 0) return parts;
    let written: number;
    try {
      const offered = size <= maxBytes ? parts : split(parts, maxBytes).before;
      written = this.#noteWritten(writevSync(fd, offered));
    } catch {
      return parts;
    }
    return written === size ? [] : split(parts, written).after;
  }

  /** Gives -1 if there is none, as on Windows, or if earlier bytes still wait in the socket. */
  #idleDescriptor(): number {
    const socket = this.#socket;
    if (!socket.writable || socket.connecting || socket.writableLength > 0) return -1;
    // oxlint-disable-next-line no-underscore-dangle -- Node has no public way to the descriptor
    return (socket as { _handle?: { fd?: number } | null })._handle?.fd ?? -1;
  }

  #noteWritten(count: number): number {
    this.#socket.emit("directWrite");
    return count;
  }
}

function split(parts: Uint8Array[], at: number): Record<"before" | "after", Uint8Array[]> {
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index]!;
    if ((at -= part.length) >= 0) continue;
    const before = [...parts.slice(0, index), part.subarray(0, at)];
    return { before, after: [part.subarray(at), ...parts.slice(index + 1)] };
  }
  return { before: parts, after: [] };
}
