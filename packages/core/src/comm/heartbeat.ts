export interface HeartbeatOptions {
  readonly intervalMs: number;
  /** 0 sends heartbeats for the peer's sake but expects none. */
  readonly timeoutMs: number;
  beat(): void;
  /** Whether anything came from the peer since the last call, or could not have been heard. */
  heard(): boolean;
  expire(): void;
}

/** Starts the timer, which does not keep the process alive. Call the result to stop it. */
export function startHeartbeat(options: HeartbeatOptions): () => void {
  // Ticks are counted, not time: while this process is busy or stopped it cannot hear the peer.
  const silentTicksAllowed = Math.max(2, Math.ceil(options.timeoutMs / options.intervalMs));
  let silentTicks = 0;
  const timer = setInterval(() => {
    silentTicks = options.heard() ? 0 : silentTicks + 1;
    if (options.timeoutMs > 0 && silentTicks >= silentTicksAllowed) options.expire();
    else options.beat();
  }, options.intervalMs).unref();
  return () => clearInterval(timer);
}
