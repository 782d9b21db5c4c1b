import { CommError } from "../errors.ts";

/** Names what a stranger most likely speaks. A handshake's first word is far too small to match. */
export function refuseOtherProtocols(prefix: Uint8Array): void {
  const text = String.fromCharCode(...prefix);
  let guess: string | undefined;
  if (/^([A-Z]{3,7} [/*h]|CONNECT |HTTP\/)/.test(text)) guess = "HTTP or WebSocket";
  else if (text.startsWith("SSH-")) guess = "SSH";
  else if ((prefix[0] === 0x16 || prefix[0] === 0x15) && prefix[1] === 3 && prefix[2] !== 0) {
    guess = "TLS";
  }
  if (guess === undefined) return;
  throw new CommError(
    "ERR_PROTOCOL",
    `The peer seems to speak ${guess}, not Dask's framing. Check that both ends use the same ` +
      "scheme and port.",
  );
}
