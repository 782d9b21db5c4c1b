import { CommError, type WaitOptions } from "@commyard/core";
import { codeOf, quote } from "@commyard/core/backend";
import { checkOptions, throwIfAborted, untilAborted } from "@commyard/core/internal";
import { Future } from "./future.ts";
import { isRemote } from "./messages.ts";
import { ignore, timed, TIMED_RULES, SerialQueue } from "./polling.ts";
import type { Session } from "./session.ts";
import { dialectOf } from "./versions.ts";

export interface VariableGetOptions extends WaitOptions {
  /** Rejects with `ERR_PEER_TIMEOUT` if the variable is still unset after this long. */
  readonly timeoutMs?: number | undefined;
}

/** A named slot on the scheduler: Python's `distributed.Variable`. It outlives the client. */
export interface Variable<Item = unknown> {
  readonly name: string;
  /** Stores a small value, or a Future, whose data the variable then keeps alive. */
  set(item: Item, options?: WaitOptions): Promise<void>;
  /** Waits until the variable is set. What Python stored as a Future arrives as one. */
  get(options?: VariableGetOptions): Promise<Item>;
  delete(options?: WaitOptions): Promise<void>;
}

const DELETE_WAIT_MS = 30_000;

export class SchedulerVariable<Item> implements Variable<Item> {
  readonly name: string;
  readonly #session: Session;
  readonly #changes = new SerialQueue();

  constructor(session: Session, name: string) {
    this.#session = session;
    this.name = name;
  }

  async set(value: Item, { signal }: WaitOptions = {}): Promise<void> {
    const item = this.#session.snapshot(value);
    return this.#changes.run("Setting a variable", signal, async () => {
      this.#session.throwIfClosed();
      const request = { name: this.name, ...(await this.#session.toStorable(item, signal)) };
      await this.#session.scheduler.call("variable_set", request, { signal });
    });
  }

  async get(options: VariableGetOptions = {}): Promise<Item> {
    checkOptions("get()", options, TIMED_RULES);
    const { signal, timeoutMs } = options;
    const operation = `Waiting for the variable ${quote(this.name)}`;
    this.#session.throwIfClosed();
    throwIfAborted(operation, signal);
    // The scheduler cannot be told to stop waiting, and a Future that it hands out must be
    // confirmed or the variable keeps it for ever. So a cancelled call still runs to its end.
    const fetched = this.#fetch(timeoutMs);
    try {
      return (await untilAborted(fetched, operation, signal)) as Item;
    } catch (error) {
      fetched.then((item) => item instanceof Future && item.release(), ignore);
      if (!isRemote(error, "TimeoutError")) throw error;
      throw new CommError(
        "ERR_PEER_TIMEOUT",
        `The variable ${quote(this.name)} was not set within ${String(timeoutMs)} ms.`,
        { cause: error },
      );
    }
  }

  delete({ signal }: WaitOptions = {}): Promise<void> {
    return this.#changes.run("Deleting a variable", signal, () => {
      this.#session.throwIfClosed();
      const operation = `Deleting the variable ${quote(this.name)}`;
      return untilAborted(this.#session.finishBeforeClose(this.#delete()), operation, signal);
    });
  }

  /**
   * A delete stalls its stream until every get of the variable is confirmed. On the client's own
   * stream it could wait for a confirmation that is queued behind it.
   */
  async #delete(): Promise<void> {
    const comm = await this.#session.dial();
    try {
      await comm.write({ op: "connection_stream", reply: false });
      await comm.write([{ op: "variable_delete", name: this.name }, { op: "close-stream" }]);
      // The scheduler answers only by closing.
      await timed({ timeoutMs: DELETE_WAIT_MS }, (signal) => comm.read({ signal }));
    } catch (error) {
      if (codeOf(error) === "ERR_PEER_TIMEOUT") {
        const message = `The scheduler did not delete the variable ${quote(this.name)} within ${DELETE_WAIT_MS} ms. It probably waits for a client that left in the middle of a get; use another name.`;
        throw new CommError("ERR_PEER_TIMEOUT", message);
      }
      // The comm also closes if the scheduler dies, so check that it still answers.
      await this.#session.scheduler.call("ping");
    } finally {
      comm.abort();
    }
  }

  async #fetch(timeoutMs: number | undefined): Promise<unknown> {
    const { name } = this;
    const { scheduler, stream } = this.#session;
    const timeout = timeoutMs === undefined || timeoutMs === Infinity ? null : timeoutMs / 1000;
    const op = dialectOf(await this.#session.version()).confirmVariable;
    const stored = await scheduler.call("variable_get", { name, timeout });
    if (stored.type !== "Future") return stored.value;
    const future = this.#session.claim(stored.value);
    stream.send({ op, name, key: stored.value, token: stored.token });
    return future;
  }
}
