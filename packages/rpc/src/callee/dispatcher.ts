import { randomUUID } from "node:crypto";
import { types } from "node:util";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { checkOptions, isPlainObject, RULES, warn } from "@commyard/core/internal";
import { toFailure } from "../failures.ts";
import { type Call, type Middleware, Pipeline } from "../middleware.ts";
import { atLeast, MIDDLEWARE_RULE } from "../options.ts";
import { type Failure } from "../protocol.ts";
import { isAsyncIterable, type Source } from "../stream-sender.ts";
import { Admission } from "./admission.ts";
import { contextFor } from "./context.ts";
import type { Handler, IncomingCall } from "./incoming-call.ts";

export type Handlers = Readonly<Record<string, Handler>>;

export interface DispatchOptions {
  readonly middleware?: readonly Middleware[] | undefined;
  /** How many handlers may run at a time, over all comms. A stream counts until it ends. */
  readonly maxConcurrent?: number | undefined;
  /** How many calls may wait for their turn. More are refused with `ERR_RESOURCE_EXHAUSTED`. */
  readonly maxQueued?: number | undefined;
  /** Sends callers the stacks of errors. */
  readonly exposeStacks?: boolean | undefined;
}

/** Runs the handlers of one server, for all of its comms and both protocols. */
export class Dispatcher {
  readonly admission: Admission;
  readonly #handlers: ReadonlyMap<string, Handler>;
  readonly #pipeline: Pipeline;
  readonly #exposeStacks: boolean;

  /** Makes a dispatcher of its own options, and gives back the others. */
  static from<Options extends DispatchOptions>(
    operation: string,
    handlers: Handlers,
    { middleware, maxConcurrent, maxQueued, exposeStacks, ...rest }: Options,
  ): [Dispatcher, Omit<Options, keyof DispatchOptions>] {
    const options = { middleware, maxConcurrent, maxQueued, exposeStacks };
    checkOptions(operation, options, {
      middleware: MIDDLEWARE_RULE,
      maxConcurrent: atLeast(1),
      maxQueued: atLeast(0),
      exposeStacks: RULES.flag,
    });
    if (maxQueued !== undefined && maxConcurrent === undefined) {
      const message = `${operation} needs maxConcurrent beside maxQueued: without it no call waits.`;
      throw new CommError("ERR_BAD_ARGUMENT", message);
    }
    return [new Dispatcher(handlers, options), rest];
  }

  private constructor(handlers: Handlers, options: DispatchOptions) {
    const { maxConcurrent = Infinity, maxQueued = Infinity } = options;
    this.admission = new Admission(maxConcurrent, maxQueued, (call) => this.#run(call));
    this.#handlers = toTable(handlers);
    this.#pipeline = new Pipeline("server", options.middleware);
    this.#exposeStacks = options.exposeStacks === true;
  }

  failureOf(error: unknown): Failure {
    return toFailure(error, this.#exposeStacks);
  }

  /** Warns of a notification that failed or was refused, since its caller cannot be told. */
  reportUnseen({ op }: IncomingCall, error: unknown): void {
    const { message } = this.failureOf(error);
    warn({
      code: "COMMYARD_RPC_HANDLER_FAILED",
      subject: this.#handlers.has(op) ? op : "",
      message: `The call ${quote(op)}, which asked for no reply, failed: ${quote(message)}`,
    });
  }

  #run(call: IncomingCall): void {
    let result: unknown;
    try {
      result = this.#pipeline.empty ? this.#invoke(call) : this.#invokeThroughPipeline(call);
    } catch (error) {
      return this.#fail(call, error);
    }
    if (!(result instanceof Promise)) return this.#succeed(call, result);
    result.then(
      (value) => this.#succeed(call, value),
      (error: unknown) => this.#fail(call, error),
    );
  }

  #succeed(call: IncomingCall, value: unknown): void {
    call.responder.succeed(call, value);
    this.admission.leave();
  }

  #fail(call: IncomingCall, error: unknown): void {
    call.responder.fail(call, error);
    this.admission.leave();
  }

  #invokeThroughPipeline(call: IncomingCall): Promise<unknown> {
    const { op, kind, args, metadata = {} } = call;
    const seen: Call = {
      op,
      kind,
      address: call.responder.comm.peerAddress,
      args,
      metadata,
      get signal() {
        return call.signal;
      },
    };
    return this.#pipeline.run(seen, () => {
      if (call.abortReason !== undefined) throw call.abortReason;
      call.args = seen.args;
      call.metadata = seen.metadata;
      return this.#invoke(call);
    });
  }

  /** Gives the result, or a native promise of it. A handler that does not wait costs no promise. */
  #invoke(call: IncomingCall): unknown {
    const handler = this.#handlers.get(call.op);
    if (handler === undefined) {
      const message = `This server has no handler named ${quote(call.op)}.`;
      throw new CommError("ERR_UNKNOWN_OPERATION", message);
    }
    const result = handler(call.args, contextFor(call, handler));
    if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") {
      return deliver(call, result);
    }
    return Promise.resolve(result).then((value) => deliver(call, value));
  }
}

/** Sends the items of a stream, or gives a plain result back. */
function deliver(call: IncomingCall, result: unknown): unknown {
  if (call.kind === "stream") {
    if (isSource(result)) return call.responder.sendItems!(call, result);
    throw mismatch(call, "gives no stream. Use call()");
  }
  if (typeof result !== "object" || result === null) return result;
  if (isAsyncIterable(result) || (Symbol.iterator in result && types.isGeneratorObject(result))) {
    throw mismatch(call, "gives a stream. Read it with stream()");
  }
  return result;
}

function isSource(value: unknown): value is Source {
  return isAsyncIterable(value) || (value instanceof Object && Symbol.iterator in value);
}

function mismatch({ op }: IncomingCall, advice: string): CommError {
  return new CommError("ERR_BAD_ARGUMENT", `The handler ${quote(op)} ${advice}.`);
}

function toTable(handlers: Handlers): ReadonlyMap<string, Handler> {
  if (!isPlainObject(handlers)) {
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
