import { performance } from "node:perf_hooks";
import { CommError } from "@commyard/core";
import {
  bounded,
  checkOptions,
  type Deferred,
  deferred,
  throwIfAborted,
} from "@commyard/core/internal";
import { dial } from "../endpoints.ts";
import { endedCallError } from "../failures.ts";
import { type Call, type CallKind, type Middleware, Pipeline } from "../middleware.ts";
import {
  atLeast,
  checkDrainOptions,
  drain,
  type DrainOptions,
  MIDDLEWARE_RULE,
} from "../options.ts";
import { offering } from "../protocol.ts";
import { StreamReceiver } from "../stream-receiver.ts";
import { describeCall, OutgoingCall, type Request } from "./outgoing-call.ts";
import { refuse, setArguments, toRequest } from "./request.ts";
import { type Connector, Router } from "./router.ts";
import { snapshot } from "./snapshot.ts";
import type { AnyOperations, Rpc, RpcCallOptions, RpcOptions } from "./types.ts";

const DEFAULT_MAX_CONNECTIONS = 512;
const DIAL_LINGER_MS = 1000;

/** Makes a caller for the server at `address`, be it commyard's or Dask's. It dials at first use. */
export function rpc<Operations = AnyOperations>(
  address: string,
  options: RpcOptions = {},
): Rpc<Operations> {
  const { maxConnections, middleware, ...rest } = options;
  checkOptions(
    "rpc()",
    { maxConnections, middleware },
    { maxConnections: atLeast(1), middleware: MIDDLEWARE_RULE },
  );
  const connector: Connector = {
    maxConnections: maxConnections ?? DEFAULT_MAX_CONNECTIONS,
    maxCalls: maxConnections,
    lingerMs: DIAL_LINGER_MS,
    dial: (signal, offer) => dial(address, { ...(offer ? offering(rest) : rest), signal }),
  };
  return new Peer(address, connector, middleware).facade<Operations>();
}

/** Takes calls from the user, through the middleware, to the router. */
export class Peer {
  readonly #address: string;
  readonly #router: Router;
  readonly #pipeline: Pipeline;
  #state: "open" | "draining" | "closed" = "open";
  #unsettled = 0;
  #drained: Deferred<void> | undefined;

  constructor(address: string, connector: Connector, middleware?: readonly Middleware[]) {
    this.#address = address;
    this.#router = new Router(connector);
    this.#pipeline = new Pipeline("client", middleware);
  }

  /** The public object, whose methods also work when they are taken off it. */
  facade<Operations>(close = (options?: DrainOptions) => this.close(options)): Rpc<Operations> {
    const peer = {
      address: this.#address,
      call: (op: string, args?: unknown, options?: RpcCallOptions) =>
        this.#invoke("call", op, args, options, undefined),
      notify: (op: string, args?: unknown, options?: RpcCallOptions) =>
        this.#invoke("notify", op, args, options, undefined),
      stream: (op: string, args?: unknown, options?: RpcCallOptions) =>
        this.#stream(op, args, options),
      allocate: (byteLength: number) => this.#allocate(byteLength),
      close,
      [Symbol.asyncDispose]: () => close(),
    };
    return peer as Rpc<Operations>;
  }

  async close(options: DrainOptions = {}): Promise<void> {
    checkDrainOptions(options);
    if (this.#state === "open" && this.#unsettled > 0 && options.drainMs) {
      this.#state = "draining";
      await drain(() => (this.#drained ??= deferred()).promise, options);
    }
    this.#state = "closed";
    await this.#router.close(this.#closedError(), { signal: options.signal });
  }

  #allocate(byteLength: number): ArrayBuffer {
    checkOptions("allocate()", { byteLength }, { byteLength: atLeast(0) });
    return this.#router.comm?.allocate(byteLength) ?? new ArrayBuffer(byteLength);
  }

  #stream(op: string, args: unknown, options: RpcCallOptions | undefined): StreamReceiver {
    const output = new StreamReceiver();
    this.#invoke("stream", op, args, options, output).then(
      () => output.end(),
      (error: unknown) => output.end({ error }),
    );
    return output;
  }

  #invoke(
    kind: CallKind,
    op: string,
    args: unknown,
    options: RpcCallOptions | undefined,
    output: StreamReceiver | undefined,
  ): Promise<unknown> {
    try {
      const request = toRequest(kind, this.#address, op, args, options, output);
      if (this.#state !== "open") throw this.#closedError();
      return this.#pipeline.empty ? this.#send(request) : this.#sendThroughPipeline(request);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #send(request: Request): Promise<unknown> {
    const { output, signal } = request;
    this.#unsettled++;
    const call = new OutgoingCall(request, this.#onSettled);
    if (output !== undefined) {
      output.onLeave = () => call.cancel(undefined);
      // The call may have ended while its last items still wait to be read.
      if (signal !== undefined) output.check = () => throwIfAborted(describeCall(request), signal);
    }
    if (output?.ended === true) call.cancel(undefined);
    if (!call.settled) this.#router.submit(call);
    return call.promise;
  }

  #sendThroughPipeline(request: Request): Promise<unknown> {
    const { op, kind, address, signal, deadline, inputs = [] } = request;
    // Middleware may wait before it calls `next`, or call it again.
    const args = { ...snapshot(request.args), ...Object.fromEntries(inputs) };
    const call: Call = { op, kind, address, args, metadata: { ...request.metadata }, signal };
    const send = (): Promise<unknown> => {
      if (this.#state === "closed") throw this.#closedError();
      if (request.output?.begun === true)
        throw refuse(request, "cannot restart a stream that began");
      const metadata = Object.keys(call.metadata).length === 0 ? undefined : call.metadata;
      return this.#send(setArguments({ ...request, metadata }, call.args));
    };
    const run = () => this.#pipeline.run(call, send);
    this.#unsettled++;
    const result =
      signal === undefined && deadline === undefined
        ? run()
        : bounded(run, {
            operation: describeCall(request),
            signal,
            timeoutMs: deadline && Math.max(1, Math.ceil(deadline - performance.now())),
            timeoutError: () => endedCallError("timeout", op, address),
          });
    return result.finally(this.#onSettled);
  }

  readonly #onSettled = (): void => {
    if (--this.#unsettled === 0) this.#drained?.resolve();
  };

  #closedError(): CommError {
    return new CommError("ERR_COMM_CLOSED", `The RPC connection to ${this.#address} was closed.`);
  }
}
