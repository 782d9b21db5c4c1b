import { randomUUID } from "node:crypto";
import { CommError, Opaque, release } from "@commyard/core";
import { codeOf, quote } from "@commyard/core/backend";
import { decodeOpaque, isRecord, warn } from "@commyard/core/internal";
import { throwIfErrorReply } from "@commyard/rpc/internal";
import type { HeldKey } from "../held-keys.ts";
import { byKeyId, describeKey, type Key } from "../keys.ts";
import type { Session } from "../session.ts";
import { OP, PickleWriter, wholePickle } from "../tasks/pickle-writer.ts";
import { replaceIn } from "./walk.ts";
import { workerFunction } from "./worker-source.ts";

/** The outcome of fetching one key. There is none if no worker had the key. */
export type Outcome = { readonly value: unknown } | { readonly error: unknown };

export interface Fetch {
  readonly session: Session;
  /** True for `result()`, and false for `gather`, in which what needs a pickle stays an `Opaque`. */
  readonly converts: boolean;
  readonly signal: AbortSignal | undefined;
  readonly outcomes: Map<HeldKey, Outcome>;
}

export function attempt(read: () => unknown): Outcome {
  try {
    return { value: read() };
  } catch (error) {
    return { error };
  }
}

export function unsendableError(key: Key, reason: string): CommError {
  const message = `The worker cannot send ${describeKey(key)}: ${quote(reason)}. Have the task return arrays or plain data.`;
  return new CommError("ERR_REMOTE", message);
}

/** The value of an Opaque, whose memory is then reused. It stays as it is if Node cannot read it. */
export function opened(opaque: Opaque, plain: boolean): unknown {
  try {
    const value = decodeOpaque(opaque, { plain });
    release(opaque);
    return value;
  } catch (error) {
    if (codeOf(error) === "ERR_BACKEND_UNAVAILABLE") {
      warn({ code: "COMMYARD_TABLE_OPAQUE", message: (error as Error).message });
    } else if (codeOf(error) !== "ERR_UNDECODABLE") throw error;
    return opaque;
  }
}

/**
 * Has the workers that hold these keys pack their values for Node. That is a `run` call and not a
 * task, so it does not wait for a free thread.
 */
export async function fetchThroughWorkers(keys: readonly HeldKey[], fetch: Fetch): Promise<void> {
  if (keys.length === 0) return;
  const { session, signal } = fetch;
  const request = { keys: keys.map(({ key }) => key) };
  const holders = byKeyId(await session.scheduler.call("who_has", request, { signal }));
  const byWorker = new Map<string, HeldKey[]>();
  for (const held of keys) {
    const [worker] = holders.get(held.id) ?? [];
    if (worker === undefined) continue;
    const own = byWorker.get(worker) ?? [];
    byWorker.set(worker, own);
    own.push(held);
  }
  await Promise.all([...byWorker].map(([worker, own]) => fetchFrom(worker, own, fetch)));
}

async function fetchFrom(worker: string, keys: readonly HeldKey[], fetch: Fetch): Promise<void> {
  const { session, converts, signal, outcomes } = fetch;
  // The key of the dicts that stand for what the worker has set aside.
  const token = randomUUID();
  const args = new PickleWriter();
  args.tuple(() => {
    args.list(() => keys.forEach(({ key }) => args.key(key)));
    args.text(token).op(converts ? OP.NEWTRUE : OP.NEWFALSE);
  });
  const msg = {
    op: "run" as const,
    function: wholePickle(workerFunction("fetch")),
    args: wholePickle(args.written),
  };
  const request = {
    msg,
    workers: [worker],
    serializers: session.serializers,
    on_error: "ignore" as const,
  };
  const { [worker]: reply } = await session.scheduler.call("broadcast", request, { signal });
  if (!isRecord(reply)) return;
  throwIfErrorReply(reply, "run", worker);
  const parts = reply.result as unknown[];

  for (const [index, held] of keys.entries()) {
    const restore = (part: object): unknown => {
      if (!(token in part)) return undefined;
      const aside = parts[keys.length + Number((part as Record<string, unknown>)[token])];
      if (!(aside instanceof Opaque)) return aside;
      if (aside.error !== undefined) throw unsendableError(held.key, aside.error);
      return opened(aside, false);
    };
    const outcome = attempt(() => {
      const pair = parts[index] as Opaque;
      if (pair.error !== undefined) throw unsendableError(held.key, pair.error);
      const [kind, content] = decodeOpaque(pair, { plain: !converts }) as [string, unknown];
      release(pair);
      if (kind === "error") throw conversionError(held.key, content as [string, string]);
      if (kind === "missing") return undefined;
      return parts.length > keys.length ? replaceIn(content, restore) : content;
    });
    if ("error" in outcome || outcome.value !== undefined) outcomes.set(held, outcome);
  }
}

function conversionError(key: Key, [exception, traceback]: [string, string]): CommError {
  const message = `The worker cannot convert ${describeKey(key)} for Node: ${quote(exception)}. client.gather() gives it as it is.`;
  return new CommError("ERR_REMOTE", message, { cause: { exception, traceback } });
}
