import { performance } from "node:perf_hooks";
import { CommError } from "@commyard/core";
import {
  abortedError,
  checkOptions,
  deferred,
  onAbort,
  throwIfAborted,
  untilAborted,
} from "@commyard/core/internal";
import { Future } from "../future.ts";
import type { HeldKey } from "../held-keys.ts";
import { describeKey, describeKeys } from "../keys.ts";
import { timed, TIMED_RULES, type TimedOptions } from "../polling.ts";
import { goneError, type Session } from "../session.ts";
import { taskError } from "./task-exception.ts";

const MAX_FAILED_FETCHES = 5;
const RETRY_STEP_MS = 200;

/** Resolves once each key has finished, and rejects at the first that fails. */
export function untilFinished(
  session: Session,
  keys: readonly HeldKey[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const outcome = deferred();
  const unfinished = new Set(keys);
  const look = (held: HeldKey): void => {
    if (held.status === "pending" || !unfinished.delete(held)) return;
    if (held.status === "finished") return unfinished.size > 0 ? undefined : outcome.resolve();
    unfinished.clear();
    outcome.reject(
      held.status === "error" ? taskError(held) : (session.closedError() ?? goneError(held)),
    );
  };
  for (const held of keys) {
    held.watchers.add(look);
    look(held);
  }
  if (keys.length === 0) outcome.resolve();
  const unwatch = onAbort(signal, () => {
    const [first] = unfinished;
    if (first === undefined) return;
    outcome.reject(
      abortedError(`Waiting for ${describeKey(first.key)}, which is not finished,`, signal!),
    );
  });
  return outcome.promise.finally(() => {
    unwatch();
    for (const held of keys) held.watchers.delete(look);
  });
}

/**
 * Waits before fetching finished keys that no worker had. Their worker has probably died, and the
 * scheduler needs a moment to notice.
 */
export async function prepareRetry(
  session: Session,
  missing: readonly HeldKey[],
  failures: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  const keys = describeKeys(missing.map(({ key }) => key));
  if (failures === MAX_FAILED_FETCHES) {
    const message = `The scheduler cannot fetch ${keys} from its workers. See the scheduler's log.`;
    throw new CommError("ERR_CLUSTER", message);
  }
  await session.pause(RETRY_STEP_MS * failures, `Fetching ${keys}`, signal);
  for (const held of missing) session.keys.askAgain(held);
}

export async function* asCompleted<Value>(
  session: Session,
  given: Iterable<Future<Value>>,
  options: TimedOptions,
): AsyncGenerator<Future<Value>, void> {
  checkOptions("asCompleted()", options, TIMED_RULES);
  const { signal, timeoutMs = Infinity } = options;
  const deadline = performance.now() + timeoutMs;
  const futures = [...given];
  const keys = futures.map((future) => {
    const held = future instanceof Future ? session.keyOf(future) : undefined;
    if (held !== undefined) return held;
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      "asCompleted() takes Futures of the same client. Await submit() and map() first.",
    );
  });

  const done = [...keys.keys()]
    .filter((at) => keys[at]!.status !== "pending")
    .sort((a, b) => keys[a]!.changedAt - keys[b]!.changedAt);
  let progress = deferred();
  const watchers = keys.map((held, at) => {
    const watcher = (): void => {
      held.watchers.delete(watcher);
      done.push(at);
      progress.resolve();
    };
    if (held.status === "pending") held.watchers.add(watcher);
    return watcher;
  });
  try {
    for (let count = 0; count < futures.length; count++) {
      const operation = `Waiting for ${futures.length - count} of ${futures.length} tasks`;
      if (count === done.length) {
        const { promise } = (progress = deferred());
        const left = Math.max(0, deadline - performance.now());
        await timed({ signal, timeoutMs: left }, (limit) =>
          untilAborted(promise, operation, limit),
        );
      }
      throwIfAborted(operation, signal);
      session.throwIfClosed();
      yield futures[done[count]!]!;
    }
  } finally {
    for (const [at, held] of keys.entries()) held.watchers.delete(watchers[at]!);
  }
}
