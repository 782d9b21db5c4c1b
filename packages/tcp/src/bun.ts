// Bun has sockets of its own behind Node's modules, and they differ.
import { CommError } from "@commyard/core/backend";

export const UNDER_BUN: boolean = "bun" in process.versions;

/** Bun cannot run TLS or a WebSocket on a socket that it is handed. Its `ws` dials another one. */
export function refuseUnderBun(scheme: string): void {
  if (!UNDER_BUN) return;
  throw new CommError(
    "ERR_BACKEND_UNAVAILABLE",
    `${scheme}:// needs parts of Node's sockets that Bun lacks. Run the program with Node or Deno.`,
  );
}
