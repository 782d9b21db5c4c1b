import type { WaitOptions } from "@commyard/core";
import { drain, type DrainOptions } from "../options.ts";

/** The serving side of one comm, in either protocol. */
export interface Session {
  /** Resolves when the comm has ended and its notifications have run. */
  readonly finished: Promise<void>;
  /** Serves until the comm ends. Rejects only if the caller was at fault. */
  run(): Promise<void>;
  /** Lets the session finish once its calls have. */
  drain(): void;
  /** Cuts off its calls, and closes the comm. */
  close(options: WaitOptions): Promise<void>;
}

export async function closeSessions(
  sessions: ReadonlySet<Session>,
  options: DrainOptions,
): Promise<void> {
  await drain(() => {
    for (const session of sessions) session.drain();
    return Promise.all([...sessions].map((session) => session.finished));
  }, options);
  const { signal } = options;
  await Promise.allSettled([...sessions].map((session) => session.close({ signal })));
}
