// `socket.write` keeps a view of whatever the kernel does not take at once. A call must copy just that
// part, so it writes to the descriptor itself.
import { writevSync } from "node:fs";
import { Socket } from "node:net";
import type { Duplex } from "node:stream";

/** Other runtimes and subclasses, such as TLS sockets, do more than write to the descriptor. */
export function isPlainSocket(stream: Duplex): boolean {
  const { bun, deno } = process.versions;
  return stream.constructor === Socket && bun === undefined && deno === undefined;
}

/** Writes what the kernel takes now, up to `maxBytes`, and gives the rest. */
export function writeDirectly(socket: Socket, parts: Uint8Array[], maxBytes: number): Uint8Array[] {
  // oxlint-disable-next-line no-underscore-dangle -- Node has no public way to the descriptor
  const fd = (socket as { _handle?: { fd?: number } | null })._handle?.fd ?? -1;
  if (fd < 0 || !socket.writable || socket.writableLength > 0) return parts;
  let room = maxBytes;
  const offered = parts.map((part) =>
    part.subarray(0, Math.max(0, (room -= part.length) + part.length)),
  );
  let written: number;
  try {
    written = writevSync(fd, offered);
  } catch {
    // The kernel has no room, or has an error that `socket.write` will meet too.
    return parts;
  }
  socket.emit("directWrite");
  const rest = parts.map((part) =>
    part.subarray(Math.max(0, (written -= part.length) + part.length)),
  );
  return rest.filter((part) => part.length > 0);
}
