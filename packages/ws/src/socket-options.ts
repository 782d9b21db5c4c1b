import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { CommError, type Config, type LinkDescription } from "@commyard/core/backend";
import { describeSecureSocket, describeSocket } from "@commyard/tcp/internal";

/** A handshake must fit into one WebSocket message. */
export const MIN_PAYLOAD_BYTES = 256;

/** What both ends ask of the ws library. */
export function webSocketOptions({ ws }: Config) {
  if (Math.min(ws.shard, ws.maxPayload ?? Infinity) < MIN_PAYLOAD_BYTES) {
    const message = `ws.shard and ws.max-payload must be at least ${MIN_PAYLOAD_BYTES} bytes.`;
    throw new CommError("ERR_BAD_CONFIG", message);
  }
  return {
    // The library counts in 32 bits.
    maxPayload: Math.min(ws.maxPayload ?? Infinity, 2 ** 31 - 1),
    perMessageDeflate: false,
    // Core bounds a close by timeouts.close.
    closeTimeout: 2 ** 31 - 1,
  };
}

export function describe(socket: Socket): LinkDescription {
  return socket instanceof TLSSocket
    ? describeSecureSocket(socket, "wss")
    : describeSocket(socket, "ws");
}
