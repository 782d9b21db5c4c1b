import { offeredCompression } from "../codec/compression.ts";
import { packMsgpack, unpackMsgpack } from "../codec/msgpack.ts";
import { isHostFrame } from "../codec/session.ts";
import type { Config } from "../config/types.ts";
import type { Frame } from "../contract.ts";
import { CommError } from "../errors.ts";

/** Each side speaks the lower of the two versions. */
const WIRE_VERSION = 1;
const MAX_GREETING_BYTES = 8192;
const MIN_HEARTBEAT_MS = 5;

/** What the peer said in its first message. */
export interface Greeting {
  readonly map: Readonly<Record<string, unknown>>;
  /** Absent when the peer speaks only Dask's plain protocol. */
  readonly commyard?: {
    /** How often the peer wants heartbeats; 0 if it has them off. */
    readonly heartbeatMs: number;
    readonly messageSize: number;
    readonly frames: number;
    readonly linkOffer: unknown;
    readonly features: Readonly<Record<string, unknown>>;
  };
}

/** At least three heartbeats fit in the timeout. */
export function wantedHeartbeatMs({ heartbeat }: Config): number {
  if (heartbeat.interval === 0 || heartbeat.timeout === 0) return 0;
  return Math.max(MIN_HEARTBEAT_MS, Math.min(heartbeat.interval, heartbeat.timeout / 3));
}

/** Dask's handshake map, with one more key, which Dask ignores. */
export function encodeGreeting(
  config: Config,
  linkOffer: unknown,
  features: object = {},
): Uint8Array {
  return packMsgpack({
    compression: offeredCompression(config),
    "pickle-protocol": 5,
    commyard: {
      version: WIRE_VERSION,
      "heartbeat-ms": wantedHeartbeatMs(config),
      "message-size": config.limits.messageSize,
      frames: config.limits.frames,
      link: linkOffer ?? null,
      features,
    },
  });
}

export function admitGreeting(frameCount: number, byteLength: number): void {
  if (frameCount !== 1 || byteLength > MAX_GREETING_BYTES) {
    throw notAGreeting(`it claims ${frameCount} frames and ${byteLength} bytes`);
  }
}

export function decodeGreeting([frame]: readonly Frame[]): Greeting {
  const map = frame !== undefined && isHostFrame(frame) && unpackMsgpack(frame, { maxDepth: 16 });
  if (!isRecord(map)) throw notAGreeting("it is not a map");
  for (const field of ["compression", "pickle-protocol"]) {
    if (!(field in map)) throw notAGreeting(`it lacks "${field}" (${versionsOf(map)})`);
  }
  const extra = map.commyard;
  if (!isRecord(extra) || typeof extra.version !== "number" || extra.version < 1) return { map };
  const heartbeatMs = positive(extra["heartbeat-ms"]);
  return {
    map,
    commyard: {
      heartbeatMs: heartbeatMs === undefined ? 0 : Math.max(MIN_HEARTBEAT_MS, heartbeatMs),
      messageSize: positive(extra["message-size"]) ?? Infinity,
      frames: positive(extra.frames) ?? Infinity,
      linkOffer: extra.link ?? undefined,
      features: isRecord(extra.features) ? extra.features : {},
    },
  };
}

function versionsOf({ commyard }: Record<string, unknown>): string {
  const version = isRecord(commyard) ? positive(commyard.version) : undefined;
  return `wire version ${WIRE_VERSION} here, ${version ?? "plain Dask"} there`;
}

function positive(value: unknown): number | undefined {
  return typeof value === "number" && value > 0 ? value : undefined;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype
  );
}

function notAGreeting(reason: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `The peer's first message is not a Dask handshake: ${reason}. Check that both ends use the ` +
      "same scheme and that the port belongs to commyard or Dask.",
  );
}
