import { randomUUID } from "node:crypto";
import { CommError, type WaitOptions } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { checkOptions, isPlainObject, type Rule, throwIfAborted } from "@commyard/core/internal";
import type { Future } from "../future.ts";
import type { HeldKey } from "../held-keys.ts";
import { idOf, isKey, type Key } from "../keys.ts";
import { WAIT_RULES } from "../polling.ts";
import { scatterAll, WORKERS_RULE } from "../scatter.ts";
import { goneError, type Session } from "../session.ts";
import { checkTakesTasks, dialectOf } from "../versions.ts";
import { Arguments } from "./arguments.ts";
import { taskOf, updateGraph } from "./graph.ts";
import { PickleWriter } from "./pickle-writer.ts";

export interface SubmitOptions extends WaitOptions {
  readonly kwargs?: Readonly<Record<string, unknown>> | undefined;
  /** Unique by default. If the cluster already has the key, its value stands and nothing runs. */
  readonly key?: Key | undefined;
  /** Addresses, names or hosts of the workers that may run the task. It waits for one to join. */
  readonly workers?: readonly string[] | undefined;
  /** How often to run it again if it raises. */
  readonly retries?: number | undefined;
  /** Higher runs sooner. 0 by default. */
  readonly priority?: number | undefined;
  /** What it needs of the resources that workers declare, such as `{ GPU: 1 }`. */
  readonly resources?: Readonly<Record<string, number>> | undefined;
}

export interface MapOptions extends Omit<SubmitOptions, "key"> {
  /** A key for each item, or text that starts every generated key. */
  readonly key?: string | readonly Key[] | undefined;
}

const isAmount = (value: unknown) => Number.isFinite(value) && Number(value) >= 0;
const isTaskKey = (value: unknown) => isKey(value) && !/\\ud[89a-f]/.test(idOf(value));

const OPTIONS: Record<keyof SubmitOptions, Rule> = {
  ...WAIT_RULES,
  kwargs: ["a plain object", isPlainObject],
  key: ["a string, a number or an array of keys", isTaskKey],
  workers: WORKERS_RULE,
  retries: ["a whole number", (value) => Number.isSafeInteger(value) && isAmount(value)],
  priority: ["a number", Number.isFinite],
  resources: [
    "an object of amounts, such as { GPU: 1 }",
    (value) => isPlainObject(value) && Object.values(value).every(isAmount),
  ],
};

/** Identifiers joined by dots, with at most one colon to mark where the module's name ends. */
const PART = String.raw`[\p{ID_Start}_]\p{ID_Continue}*`;
const NAME = new RegExp(String.raw`^${PART}(\.${PART})*[.:]${PART}(\.${PART})*$`, "u");

export async function submit<Value>(
  session: Session,
  name: string,
  args: readonly unknown[],
  options: SubmitOptions,
): Promise<Future<Value>> {
  checkOptions("submit()", options, OPTIONS);
  if (!Array.isArray(args)) {
    throw badArgument('submit() takes its arguments as an array, as in submit("math.sqrt", [2]).');
  }
  const callee = lookUp(name);
  const key = options.key ?? uniqueKey(name);
  const [future] = await submitCalls<Value>(
    session,
    callee,
    [{ key, args, name: "args" }],
    options,
  );
  return future!;
}

export async function map<Value>(
  session: Session,
  name: string,
  items: Iterable<unknown>,
  options: MapOptions,
): Promise<Future<Value>[]> {
  checkOptions("map()", options, OPTIONS);
  if (typeof items !== "object" || items === null || !(Symbol.iterator in items)) {
    throw badArgument("map() takes an array, or another iterable, of items.");
  }
  const callee = lookUp(name);
  const all = [...items];
  const { key: given } = options;
  const keys = typeof given === "object" ? given : undefined;
  if (
    keys !== undefined &&
    (keys.length !== all.length || new Set(keys.map(idOf)).size !== all.length)
  ) {
    throw badArgument(`map() has ${all.length} items, and needs as many keys, all different.`);
  }
  const prefix =
    typeof given === "object" || given === undefined ? uniqueKey(name) : `${given}-${randomUUID()}`;
  const calls = all.map((item, index) => ({
    key: keys?.[index] ?? `${prefix}-${index}`,
    args: [item],
    name: `the arguments of item ${index}, at `,
  }));
  return submitCalls(session, callee, calls, { ...options, key: keys });
}

export interface Call {
  readonly key: Key;
  readonly args: readonly unknown[];
  /** Names the arguments in an error. */
  readonly name: string;
}

/** `callee` is the opcodes that push the function. `options.key` only says that keys were given. */
export async function submitCalls<Value>(
  session: Session,
  callee: Uint8Array,
  calls: readonly Call[],
  options: SubmitOptions,
): Promise<Future<Value>[]> {
  const { signal, workers, retries, priority, resources } = options;
  const annotations = structuredClone({ workers, retries, priority, resources });
  const encoder = new Arguments();
  const kwargs = options.kwargs && encoder.encode(options.kwargs, "kwargs");
  const planned = calls.map(({ key, args, name }) => {
    const fragment = encoder.encode(args, name);
    const inputs = [...fragment.keys, ...(kwargs?.keys ?? [])];
    return { task: taskOf(key, callee, fragment, kwargs), inputs };
  });
  const large = session.snapshot(encoder.uploads);

  return session.holding(encoder.futures, async (futures) => {
    const version = await session.version(signal);
    checkTakesTasks(version, session.allowNewerDask);
    // A report about an earlier use of the same key may still be on its way.
    if (options.key !== undefined) await session.keys.settleReleases(signal);
    const uploads = large.size > 0 ? await scatterAll(session, large, { signal }) : [];
    try {
      session.throwIfClosed();
      throwIfAborted("The submission", signal);
      const gone = futures.find(({ status }) => status === "cancelled");
      if (gone !== undefined) throw goneError(gone);
      const waitedFor = new Map<string, HeldKey>(futures.map((held) => [held.id, held]));
      const { takesExpressions } = dialectOf(version);
      // One lost input cancels a whole graph, so only tasks without inputs share a graph across
      // calls.
      const tag = futures.length + uploads.length > 0 ? {} : JSON.stringify(annotations);
      return planned.map(({ task, inputs }) => {
        const held = session.keys.hold(task.key);
        for (const input of inputs) session.keys.link(waitedFor.get(idOf(input)), held);
        session.stream.sendBatched(tag, task, (tasks) =>
          updateGraph(tasks, annotations, takesExpressions),
        );
        return session.futureOf<Value>(held);
      });
    } finally {
      // The tasks now keep the uploaded values alive.
      for (const held of uploads) session.keys.release(held);
    }
  });
}

/** The opcodes that find a function by importing its module. The name is only ever data. */
function lookUp(name: unknown): Uint8Array {
  if (typeof name !== "string" || name.length > 500 || !NAME.test(name)) {
    const given = typeof name === "string" ? quote(name) : `A ${typeof name}`;
    throw badArgument(
      `${given} is not the name of a Python function. Give its module too, as in "numpy.linalg.svd" or "builtins.len".`,
    );
  }
  const writer = new PickleWriter();
  return writer.global("pkgutil", "resolve_name").call(() => writer.text(name)).written;
}

/** Dask groups tasks, in its dashboard and for its estimates, by the words that start their keys. */
function uniqueKey(name: string): string {
  return `${name.split(/[.:]/).at(-1)}-${randomUUID()}`;
}

function badArgument(message: string): CommError {
  return new CommError("ERR_BAD_ARGUMENT", message);
}
