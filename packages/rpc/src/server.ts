import { randomUUID } from "node:crypto";
import {
  type Comm,
  CommError,
  listen,
  type Listener,
  type ListenOptions,
  type Registry,
  type WaitOptions,
} from "@commyard/core";
import { codeOf, messageOf, quote, warn } from "@commyard/core/internal";
import { errorReply, isRecord } from "./messages.ts";

export interface CallContext {
  /** The caller's connection. A handler that reads from it must leave `signal` alone. */
  readonly comm: Comm;
  /** Aborts if the caller's connection ends before the reply, or the server closes. */
  readonly signal: AbortSignal;
}

/** Takes the call's keyword arguments, unchecked. What it returns or throws is the reply. */
// oxlint-disable-next-line typescript/no-explicit-any -- each handler declares its own arguments
export type Handler = (args: any, context: CallContext) => unknown;

export interface ServeOptions extends ListenOptions {
  /** Listens through this registry and not the default one. */
  readonly registry?: Registry | undefined;
}

export interface RpcServer extends Listener {
  /** Stops accepting and ends every connection. Replies already written are delivered. */
  close(options?: WaitOptions): Promise<void>;
}

/** Serves `handlers` to `rpc` and to Python's `distributed.rpc`. `identity` has a default. */
export async function serve(
  address: string,
  handlers: Readonly<Record<string, Handler>>,
  { registry, ...options }: ServeOptions = {},
): Promise<RpcServer> {
  const table = toTable(handlers);
  const sessions = new Set<Session>();
  const accept = async (comm: Comm): Promise<void> => {
    const session = new Session(comm, table);
    sessions.add(session);
    await session.run().finally(() => sessions.delete(session));
  };
  const listener = await (registry === undefined
    ? listen(address, accept, options)
    : registry.listen(address, accept, options));

  async function close(wait: WaitOptions = {}): Promise<void> {
    try {
      await listener.close(wait);
    } finally {
      await Promise.allSettled([...sessions].map((session) => session.close(wait)));
    }
  }
  const { listenAddress, contactAddress } = listener;
  return { listenAddress, contactAddress, close, [Symbol.asyncDispose]: close };
}

function toTable(handlers: Readonly<Record<string, Handler>>): ReadonlyMap<string, Handler> {
  if (!isRecord(handlers)) {
    throw new CommError("ERR_BAD_ARGUMENT", "The handlers must be a plain object of functions.");
  }
  const identity = { type: "Server", id: `Server-${randomUUID()}` };
  const table = new Map<string, Handler>([["identity", () => identity]]);
  for (const [op, handler] of Object.entries(handlers)) {
    if (typeof handler !== "function") {
      throw new CommError("ERR_BAD_ARGUMENT", `The handler ${quote(op)} is not a function.`);
    }
    if (op === "close") {
      throw new CommError(
        "ERR_BAD_ARGUMENT",
        'A handler cannot be named "close": callers send that to hang up. Rename it.',
      );
    }
    table.set(op, handler.bind(handlers));
  }
  return table;
}

/** Answers the requests of one connection, one at a time. */
class Session {
  readonly #comm: Comm;
  readonly #handlers: ReadonlyMap<string, Handler>;
  #readAhead: Promise<unknown> | undefined;
  #currentCall: AbortController | undefined;

  constructor(comm: Comm, handlers: ReadonlyMap<string, Handler>) {
    this.#comm = comm;
    this.#handlers = handlers;
  }

  async run(): Promise<void> {
    try {
      while (await this.#answer(await this.#nextRequest()));
      await this.#comm.close();
    } catch (error) {
      // Dask's callers routinely drop their connections, so that is no fault to report.
      if (codeOf(error) !== "ERR_COMM_CLOSED") throw error;
    }
  }

  close(options: WaitOptions): Promise<void> {
    this.#currentCall?.abort(new CommError("ERR_COMM_CLOSED", "The server was closed."));
    return this.#comm.close(options);
  }

  #nextRequest(): Promise<unknown> {
    const request = this.#readAhead ?? this.#comm.read();
    this.#readAhead = undefined;
    return request;
  }

  /** Gives false once the caller has asked to close. */
  async #answer(request: unknown): Promise<boolean> {
    if (!isRecord(request) || typeof request.op !== "string") {
      throw new CommError(
        "ERR_PROTOCOL",
        `${this.#comm.peerAddress} sent an RPC server something other than a map with an "op".`,
      );
    }
    const { op, reply = true, close, serializers: _serializers, ...args } = request;
    const wantsReply = reply !== false;
    let result: unknown = "OK";
    if (op !== "close") {
      try {
        result = await this.#handlerOf(op)(args, this.#newContext(wantsReply));
      } catch (error) {
        if (!wantsReply) this.#reportUnseen(op, error);
        result = errorReply(error);
      } finally {
        this.#currentCall = undefined;
      }
    }
    if (wantsReply) await this.#reply(result ?? null);
    return op !== "close" && close !== true;
  }

  #handlerOf(op: string): Handler {
    const handler = this.#handlers.get(op);
    if (handler !== undefined) return handler;
    throw new CommError("ERR_BAD_ARGUMENT", `This server has no handler named ${quote(op)}.`);
  }

  #newContext(wantsReply: boolean): CallContext {
    const call = new AbortController();
    this.#currentCall = call;
    const watch = (): void => {
      if (!wantsReply || this.#currentCall !== call || this.#readAhead !== undefined) return;
      // Only a read can tell that the caller has gone.
      this.#readAhead = this.#comm.read();
      this.#readAhead.catch((error: unknown) => this.#currentCall?.abort(error));
    };
    return {
      comm: this.#comm,
      get signal() {
        watch();
        return call.signal;
      },
    };
  }

  async #reply(result: unknown): Promise<void> {
    try {
      await this.#comm.write(result);
    } catch (error) {
      if (this.#comm.closed) throw error;
      await this.#comm.write(errorReply(error));
    }
  }

  #reportUnseen(op: string, error: unknown): void {
    warn({
      code: "COMMYARD_RPC_HANDLER_FAILED",
      subject: this.#handlers.has(op) ? op : "",
      message: `The call ${quote(op)}, which asked for no reply, failed: ${quote(messageOf(error))}`,
    });
  }
}
