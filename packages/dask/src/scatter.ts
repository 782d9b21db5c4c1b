import { randomUUID } from "node:crypto";
import { performance } from "node:perf_hooks";
import { CommError, type WaitOptions } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import {
  checkOptions,
  isPlainObject,
  looksLikeNDArray,
  type Rule,
  RULES,
  untilAborted,
} from "@commyard/core/internal";
import type { Future } from "./future.ts";
import type { HeldKey } from "./held-keys.ts";
import { checkKey, type Key } from "./keys.ts";
import { ignore, pollDelay, TIMED_RULES } from "./polling.ts";
import type { Session } from "./session.ts";

export interface ScatterOptions extends WaitOptions {
  /** Unique by default. Dask takes equal keys to mean equal values. */
  readonly key?: Key | undefined;
  /** Addresses, names or hosts of the workers that may hold the value. Any, by default. */
  readonly workers?: readonly string[] | undefined;
  /** Copies the value to all of those workers. Dask may soon drop the copies that no task uses. */
  readonly broadcast?: boolean | undefined;
  /** How long to wait for a worker that can take the value. 30 s by default. */
  readonly timeoutMs?: number | undefined;
}

/** A worker's name may be a number. */
export const WORKERS_RULE: Rule = [
  "a list of workers' addresses or names that is not empty",
  (value) =>
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((name) => typeof name === "string" || Number.isInteger(name)),
];

const OPTIONS = {
  ...TIMED_RULES,
  key: RULES.checkedLater,
  workers: [WORKERS_RULE[0], (value) => value === null || WORKERS_RULE[1](value)] as Rule,
  broadcast: RULES.checkedLater,
};
const DEFAULT_WORKER_WAIT_MS = 30_000;
const LONGEST_POLL_MS = 200;

export async function scatter<Value>(
  session: Session,
  value: Value,
  options: ScatterOptions,
): Promise<Future<Value>> {
  checkOptions("scatter()", options, OPTIONS);
  const key = checkKey(options.key ?? `commyard-${randomUUID()}`);
  const [held] = await scatterAll(session, new Map([[key, session.snapshot(value)]]), options);
  return session.futureOf(held!);
}

/** Puts values into workers' memory, and holds their keys. */
export async function scatterAll(
  session: Session,
  data: Map<Key, unknown>,
  options: ScatterOptions,
): Promise<HeldKey[]> {
  const { signal, broadcast = false } = options;
  const workers = await waitForWorkers(session, options);
  session.throwIfClosed();
  const held = [...data.keys()].map((key) => session.keys.hold(key));
  const store = async (): Promise<void> => {
    // An earlier release of the same key travels on the stream, and must not overtake this call.
    if (options.key !== undefined) await session.stream.flush();
    // A snapshot's arrays are its own and need no second copy. Other values may share the program's.
    const transfer = [...data.values()].every(
      (it) => ArrayBuffer.isView(it) || (isPlainObject(it) && looksLikeNDArray(it)),
    );
    const request = { data, workers, broadcast, client: session.id };
    await session.scheduler.call("scatter", request, { transfer });
  };
  const stored = session.finishBeforeClose(store());
  try {
    await untilAborted(stored, "The scatter", signal);
  } catch (error) {
    void stored.catch(ignore).then(() => held.forEach((each) => session.keys.release(each)));
    throw error;
  }
  for (const each of held) session.keys.markFinished(each);
  return held;
}

/** Waits for one of the named workers, or for all before a broadcast. Gives their addresses. */
async function waitForWorkers(session: Session, options: ScatterOptions): Promise<string[] | null> {
  const { signal, broadcast, timeoutMs = DEFAULT_WORKER_WAIT_MS } = options;
  const names = options.workers ?? undefined;
  const deadline = performance.now() + timeoutMs;
  for (let attempt = 3; ; attempt++) {
    const found = await Promise.all(
      (names ?? [null]).map((name) => running(session, name, signal)),
    );
    const absent = names?.filter((_, at) => found[at]?.length === 0) ?? [];
    const addresses = [...new Set(found.flat())];
    if (addresses.length > 0 && !(broadcast && absent.length > 0)) return names ? addresses : null;
    if (performance.now() >= deadline) {
      const which = absent.map((name) => ` ${quote(`${name}`)}`).join(",");
      throw new CommError(
        "ERR_CLUSTER",
        `Cannot scatter: the scheduler has had no running worker${which} for ${timeoutMs} ms. Start one with: dask worker ${quote(session.scheduler.address)}`,
      );
    }
    await session.pause(pollDelay(attempt, LONGEST_POLL_MS), "Waiting for a worker", signal);
  }
}

/** The addresses of the running workers that a name stands for, or of all. */
async function running(
  { scheduler }: Session,
  name: string | null,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  // The scheduler resolves any spelling of an address, but fails on a name that it does not know.
  if (name === null || /:\d+$|:\/\//.test(name)) {
    const workers = name === null ? null : [name];
    return Object.keys(await scheduler.call("ncores_running", { workers }, { signal }));
  }
  const { workers } = await scheduler.call("identity", {}, { signal });
  return Object.entries(workers)
    .filter(
      ([, each]) => [String(each.name), each.host].includes(`${name}`) && each.status === "running",
    )
    .map(([address]) => address);
}
