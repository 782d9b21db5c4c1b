import { clearInterval, setInterval } from "node:timers";
import type { Config } from "../config/types.ts";
import { MAX_DELAY_MS } from "../waits.ts";

export const MIN_HEARTBEAT_MS = 5;

export interface HeartbeatEvents {
  beat(): void;
  /** Whether anything came from the peer since the last call, or could not have been heard. */
  heard(): boolean;
  expire(): void;
}

/** How often this side wants heartbeats, or 0. At least three fit in the timeout. */
export function wantedHeartbeatMs({ heartbeat }: Config): number {
  if (heartbeat.interval === 0 || heartbeat.timeout === 0) return 0;
  return Math.max(MIN_HEARTBEAT_MS, Math.min(heartbeat.interval, heartbeat.timeout / 3));
}

/**
 * Beats as often as either end wants, and expects beats if this end does. The timer does not keep
 * the process alive. Call the result to stop it.
 */
export function startHeartbeat(
  config: Config,
  peerMs: number,
  events: HeartbeatEvents,
): () => void {
  const ownMs = wantedHeartbeatMs(config);
  if (ownMs === 0 && peerMs === 0) return () => {};
  const intervalMs = Math.min(ownMs || Infinity, peerMs || Infinity, MAX_DELAY_MS);
  // Ticks are counted, not time: while this process is busy or stopped it cannot hear the peer.
  const silentTicksAllowed = Math.max(2, Math.ceil(config.heartbeat.timeout / intervalMs));
  let silentTicks = 0;
  const timer = setInterval(() => {
    silentTicks = events.heard() ? 0 : silentTicks + 1;
    if (ownMs > 0 && silentTicks >= silentTicksAllowed) events.expire();
    else events.beat();
  }, intervalMs).unref();
  return () => clearInterval(timer);
}
