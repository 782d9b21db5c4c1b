import { CommError, type WaitOptions } from "@commyard/core";
import { drain, type DrainOptions } from "../options.ts";

/** The serving side of one comm, in either protocol. */
export interface Session {
  /** Resolves when the comm has ended and its notifications have run. */
  readonly finished: Promise<void>;
  /** Serves until the comm ends. Rejects only if the caller was at fault. */
  run(): Promise<void>;
  /** Lets the session finish once its calls have. */
  drain(): void;
  /** Cuts off its calls, and closes the comm. Gives the number of notifications that it dropped. */
  close(options: WaitOptions): Promise<number>;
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
  const counts = await Promise.all([...sessions].map((session) => session.close({ signal })));
  const dropped = counts.reduce((sum, count) => sum + count, 0);
  if (dropped === 0) return;
  throw new CommError(
    "ERR_CLOSE_TIMEOUT",
    `The server is closed, but ${dropped} of the notifications that it had taken did not run. ` +
      "Give close() a longer drainMs.",
  );
}
