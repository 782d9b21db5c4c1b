import { untilAborted } from "@commyard/core/internal";
import { Future } from "../future.ts";
import type { HeldKey } from "../held-keys.ts";
import { byKeyId, checkKey, describeKey, idOf, type Key } from "../keys.ts";
import { pollDelay } from "../polling.ts";
import type { Session } from "../session.ts";
import { prepareRetry, untilFinished } from "./completion.ts";
import type { Outcome } from "./convert.ts";
import { fetchValues } from "./fetch.ts";

const LONGEST_POLL_MS = 200;

/** Waits until every target is in memory on the cluster, and fetches the values in order. */
export async function gather(
  session: Session,
  targets: readonly unknown[],
  signal: AbortSignal | undefined,
): Promise<unknown[]> {
  const futures = targets.filter((target) => target instanceof Future);
  const keys = targets.map((target) => (target instanceof Future ? target.key : checkKey(target)));
  return session.holding(futures, async (ofFutures) => {
    const byId = new Map(ofFutures.map((held) => [held.id, held]));
    const claimed: HeldKey[] = [];
    try {
      const bare = new Map(keys.map((key) => [idOf(key), key]));
      for (const id of byId.keys()) bare.delete(id);
      await claimOnceKnown(session, bare, ofFutures, claimed, signal);
      for (const held of claimed) byId.set(held.id, held);
      const values = await valuesOf(session, [...byId.values()], signal);
      return keys.map((key) => values.get(byId.get(idOf(key))!));
    } finally {
      for (const held of claimed) session.keys.release(held);
    }
  });
}

/** Waits for held keys and fetches them, in one request unless that fails. */
async function valuesOf(
  session: Session,
  keys: readonly HeldKey[],
  signal: AbortSignal | undefined,
): Promise<Map<HeldKey, unknown>> {
  const values = new Map<HeldKey, unknown>();
  for (let missing = keys, failures = 1; ; failures++) {
    await untilFinished(session, missing, signal);
    const outcomes = new Map<HeldKey, Outcome>();
    await fetchValues(missing, { session, converts: false, signal, outcomes });
    for (const [held, outcome] of outcomes) {
      if ("error" in outcome) throw outcome.error;
      values.set(held, outcome.value);
    }
    missing = missing.filter((held) => !values.has(held));
    if (missing.length === 0) return values;
    await prepareRetry(session, missing, failures, signal);
  }
}

/** The scheduler reports on no key that it does not know yet, so only those are polled for. */
async function claimOnceKnown(
  session: Session,
  unknown: Map<string, Key>,
  others: readonly HeldKey[],
  claimed: HeldKey[],
  signal: AbortSignal | undefined,
): Promise<void> {
  for (let attempt = 2; unknown.size > 0; attempt++) {
    const keys = [...unknown.values()];
    const operation = (key: Key) =>
      `Waiting for ${describeKey(key)}, which the scheduler does not know,`;
    const asked = session.scheduler.call("get_task_status", { keys });
    const states = byKeyId(await untilAborted(asked, operation(keys[0]!), signal));
    for (const [id, key] of unknown) {
      if ((states.get(id) ?? "released") === "released") continue;
      claimed.push(session.keys.claim(key));
      unknown.delete(id);
    }
    const [first] = unknown.values();
    if (first === undefined) return;
    // A key that has failed ends the gather now, since the unknown one may never come.
    const settled = [...others, ...claimed].filter(({ status }) => status !== "pending");
    await untilFinished(session, settled, signal);
    await session.pause(pollDelay(attempt, LONGEST_POLL_MS), operation(first), signal);
  }
}
