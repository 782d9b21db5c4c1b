import type { Config } from "../config/types.ts";
import { CommError } from "../errors.ts";

export type SizeLimits = Pick<Config["limits"], "messageSize" | "frames">;

export function checkIncoming(frameCount: number, byteLength: number, own: SizeLimits): void {
  if (frameCount <= own.frames && byteLength <= own.messageSize) return;
  const { size, limit, key } = excess(frameCount, byteLength, own);
  throw new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `The peer is sending a message of ${size}, over the limit of ${limit}. Raise ${key}, or ` +
      "have it send smaller messages.",
  );
}

export function checkOutgoing(
  frameCount: number,
  byteLength: number,
  limits: SizeLimits,
  where: string,
): void {
  if (frameCount <= limits.frames && byteLength <= limits.messageSize) return;
  const { size, limit, key } = excess(frameCount, byteLength, limits);
  throw new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `Cannot send a message of ${size}: the limit ${where} is ${limit}. Raise ${key} ${where}, or ` +
      "send it in parts.",
  );
}

function excess(frameCount: number, byteLength: number, { frames, messageSize }: SizeLimits) {
  return frameCount > frames
    ? { size: `${frameCount} frames`, limit: frames, key: "limits.frames" }
    : { size: `${byteLength} bytes`, limit: messageSize, key: "limits.message-size" };
}
