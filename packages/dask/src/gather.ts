import { CommError, Opaque } from "@commyard/core";
import { quote } from "@commyard/core/internal";
import { Future } from "./future.ts";
import { byKeyId, checkKey, describeKey, idOf, type Key } from "./keys.ts";
import { goneError, type Session } from "./session.ts";
import { describeException } from "./task-exception.ts";
import { ignore, pollDelay, untilAborted } from "./waits.ts";

/** Pickle comes last, so that only what Node could not read anyway arrives opaque. */
const SERIALIZERS = ["dask", "msgpack", "pickle"];
const LONGEST_POLL_MS = 200;
/** Reports wake the wait for a held key. This poll covers one that goes without a report. */
const SAFETY_POLL_MS = 2000;
const MAX_FAILED_FETCHES = 5;

/** Waits until every target is in memory on the cluster, and fetches the values in order. */
export async function gather(
  session: Session,
  targets: readonly unknown[],
  signal: AbortSignal | undefined,
): Promise<unknown[]> {
  const keys = targets.map((target) => (target instanceof Future ? target.key : checkKey(target)));
  const wait = new KeyWait(session, keys, signal);
  try {
    for (const target of targets) if (target instanceof Future) wait.expect(target);
    for (let failures = 0; failures < MAX_FAILED_FETCHES; failures++) {
      await wait.untilInMemory();
      const request = { keys: wait.keys, serializers: SERIALIZERS };
      const reply = await session.scheduler.call("gather", request, { signal });
      if (reply.status === "OK") {
        const values = byKeyId(reply.data);
        return keys.map((key) => checkSerialized(key, values.get(idOf(key))));
      }
      // A worker has probably died, and the scheduler needs a moment to notice.
      await session.pause(LONGEST_POLL_MS * (failures + 1), "The gather", signal);
    }
    throw new CommError(
      "ERR_CLUSTER",
      `The scheduler cannot fetch ${wait.keys.slice(0, 3).map(describeKey).join(", ")} from its workers. See the scheduler's log.`,
    );
  } finally {
    wait.end();
  }
}

function checkSerialized(key: Key, value: unknown): unknown {
  if (!(value instanceof Opaque) || value.error === undefined) return value;
  const message = `The worker cannot send ${describeKey(key)}: ${quote(value.error)}. Have the task return arrays or plain data.`;
  throw new CommError("ERR_REMOTE", message);
}

/** Holds keys from the moment that the scheduler knows them, and waits for their values. */
class KeyWait {
  readonly keys: readonly Key[];
  readonly #session: Session;
  readonly #signal: AbortSignal | undefined;
  readonly #held = new Map<string, Future>();
  readonly #unwatch: (() => void)[];
  #wake = ignore;

  constructor(session: Session, keys: readonly Key[], signal: AbortSignal | undefined) {
    this.#session = session;
    this.#signal = signal;
    this.keys = [...new Map(keys.map((key) => [idOf(key), key])).values()];
    this.#unwatch = this.keys.map((key) => session.stream.watch(key, () => this.#wake()));
  }

  /** A Future's key exists already, so if the scheduler lacks it, waiting cannot help. */
  expect(future: Future): void {
    if (future.released) throw goneError(future);
    const id = idOf(future.key);
    if (!this.#held.has(id)) this.#held.set(id, this.#session.hold(future.key));
  }

  async untilInMemory(): Promise<void> {
    let pending = this.keys;
    for (let attempt = 2; ; attempt++) {
      this.#session.throwIfClosed();
      const woken = new Promise<void>((resolve) => (this.#wake = resolve));
      pending = await this.#notInMemory(pending);
      const [first] = pending;
      if (first === undefined) return;
      const allHeld = pending.every((key) => this.#held.has(idOf(key)));
      const delay = allHeld ? SAFETY_POLL_MS : pollDelay(attempt, LONGEST_POLL_MS);
      const timer = setTimeout(this.#wake, delay);
      const state = this.#held.has(idOf(first)) ? "is not finished" : "the scheduler does not know";
      const operation = `Waiting for ${describeKey(first)}, which ${state},`;
      await untilAborted(woken, operation, this.#signal).finally(() => clearTimeout(timer));
    }
  }

  end(): void {
    for (const unwatch of this.#unwatch) unwatch();
    for (const future of this.#held.values()) future.release();
  }

  async #notInMemory(keys: readonly Key[]): Promise<Key[]> {
    const { scheduler, stream } = this.#session;
    const signal = this.#signal;
    const states = byKeyId(await scheduler.call("get_task_status", { keys }, { signal }));
    for (const key of keys) {
      const id = idOf(key);
      const state = states.get(id) ?? "released";
      const held = this.#held.get(id);
      if (state === "released") {
        if (held !== undefined) throw goneError(held);
      } else if (held === undefined) {
        this.#held.set(id, this.#session.claim(key));
      }
      if (state === "erred") {
        const exception = describeException((await stream.report(key, signal))?.exception);
        throw new CommError(
          "ERR_REMOTE",
          `The task ${describeKey(key)} failed on the cluster: ${exception}. The worker's log has the traceback.`,
        );
      }
    }
    return keys.filter((key) => states.get(idOf(key)) !== "memory");
  }
}
