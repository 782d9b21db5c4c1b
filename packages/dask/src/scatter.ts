import { randomUUID } from "node:crypto";
import { CommError, type WaitOptions } from "@commyard/core";
import { quote } from "@commyard/core/internal";
import type { Future } from "./future.ts";
import { checkKey, type Key } from "./keys.ts";
import { checkOptions } from "./options.ts";
import type { Session } from "./session.ts";
import { ignore, pollDelay, untilAborted } from "./waits.ts";

export interface ScatterOptions extends WaitOptions {
  /** Unique by default. Dask takes equal keys to mean equal values. */
  readonly key?: Key | undefined;
  /** Addresses or names of the workers that may hold the value. Any, by default. */
  readonly workers?: readonly string[] | undefined;
  /** Copies the value to all of those workers. */
  readonly broadcast?: boolean | undefined;
  /** How long to wait for the cluster's first worker. 30 s by default. */
  readonly timeoutMs?: number | undefined;
}

const DEFAULT_WORKER_WAIT_MS = 30_000;
const LONGEST_POLL_MS = 200;

export async function scatter<Value>(
  session: Session,
  value: Value,
  options: ScatterOptions,
): Promise<Future<Value>> {
  checkOptions("scatter", options, "key", "workers", "broadcast", "timeoutMs");
  const { signal, workers = null, broadcast = false } = options;
  const key = checkKey(options.key ?? `commyard-${randomUUID()}`);
  await waitForWorker(session, options);
  const future = session.hold<Value>(key);
  const store = async (): Promise<void> => {
    // An earlier release of the same key travels on the stream, and must not overtake this call.
    if (options.key !== undefined) await session.stream.flush();
    const data = new Map([[key, value]]);
    await session.scheduler.call("scatter", { data, workers, broadcast, client: session.id });
  };
  session.throwIfClosed();
  const stored = session.finishBeforeClose(store());
  try {
    await untilAborted(stored, "The scatter", signal);
    return future;
  } catch (error) {
    void stored.catch(ignore).then(() => future.release());
    throw error;
  }
}

async function waitForWorker(session: Session, options: ScatterOptions): Promise<void> {
  const { signal, timeoutMs = DEFAULT_WORKER_WAIT_MS } = options;
  const deadline = performance.now() + timeoutMs;
  for (let attempt = 3; ; attempt++) {
    const running = await session.scheduler.call("ncores_running", { workers: null }, { signal });
    if (Object.keys(running).length > 0) return;
    if (performance.now() >= deadline) {
      throw new CommError(
        "ERR_CLUSTER",
        `Cannot scatter: the scheduler has had no running worker for ${timeoutMs} ms. Start one with: dask worker ${quote(session.scheduler.address)}`,
      );
    }
    await session.pause(pollDelay(attempt, LONGEST_POLL_MS), "Waiting for a worker", signal);
  }
}
