import { CommError, type WaitOptions } from "@commyard/core";
import { codeOf, quote } from "@commyard/core/internal";
import { Future } from "./future.ts";
import { isRemote } from "./messages.ts";
import { checkOptions } from "./options.ts";
import type { Session } from "./session.ts";
import { ignore, throwIfAborted, Turns, untilAborted, withDeadline } from "./waits.ts";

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
  readonly #changes = new Turns();

  constructor(session: Session, name: string) {
    this.#session = session;
    this.name = name;
  }

  set(item: Item, { signal }: WaitOptions = {}): Promise<void> {
    return this.#changes.take("Setting a variable", signal, async () => {
      this.#session.throwIfClosed();
      const request = { name: this.name, ...(await this.#session.toStorable(item, signal)) };
      await this.#session.scheduler.call("variable_set", request, { signal });
    });
  }

  async get(options?: VariableGetOptions): Promise<Item> {
    const { signal, timeoutMs } = checkOptions("get", options, "timeoutMs");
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
    return this.#changes.take("Deleting a variable", signal, () => {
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
      await withDeadline(DELETE_WAIT_MS, undefined, (signal) => comm.read({ signal }));
    } catch (error) {
      if (codeOf(error) === "ERR_ABORTED") {
        const message = `The scheduler did not delete the variable ${quote(this.name)} within ${DELETE_WAIT_MS} ms. It probably waits for a client that left in the middle of a get; use another name.`;
        throw new CommError("ERR_PEER_TIMEOUT", message);
      }
      // Tells the close that was asked for from the loss of the scheduler.
      await this.#session.stream.flush();
    } finally {
      comm.abort();
    }
  }

  async #fetch(timeoutMs: number | undefined): Promise<unknown> {
    const { name } = this;
    const { scheduler, stream } = this.#session;
    const timeout = timeoutMs === undefined || timeoutMs === Infinity ? null : timeoutMs / 1000;
    const op = confirmationFor((await scheduler.call("versions"))?.packages?.distributed);
    const stored = await scheduler.call("variable_get", { name, timeout });
    if (stored.type !== "Future") return stored.value;
    const future = this.#session.claim(stored.value);
    stream.send({ op, name, key: stored.value, token: stored.token });
    return future;
  }
}

/** The op was renamed in distributed 2024.8.2, and the wrong name ends the stream. */
export function confirmationFor(version = ""): string {
  const isOlder =
    /^\d{4}\./.test(version) && version.localeCompare("2024.8.2", "en", { numeric: true }) < 0;
  return isOlder ? "variable-future-release" : "variable-future-received-confirm";
}
