import { tracingChannel } from "node:diagnostics_channel";

export type CallKind = "call" | "stream" | "notify";

/** A call as middleware and the tracing channels see it. */
export interface Call {
  readonly op: string;
  readonly kind: CallKind;
  /** The address of the other side. */
  readonly address: string;
  /** Middleware may change or replace these two before it calls `next`. */
  args: Record<string, unknown>;
  metadata: Record<string, unknown>;
  /** On a server, the handler's signal. On a caller, the one that the call was given. */
  readonly signal: AbortSignal | undefined;
}

/**
 * Runs round a call, and gives its result. For a stream, `next` settles when the stream has ended.
 * The first of a list is the outermost.
 */
export type Middleware = (call: Call, next: () => Promise<unknown>) => unknown;

const channels = {
  client: tracingChannel<unknown, Call>("commyard:rpc:client"),
  server: tracingChannel<unknown, Call>("commyard:rpc:server"),
};

/** One side's middleware, inside its tracing channel. */
export class Pipeline {
  readonly #channel;
  readonly #middleware: readonly Middleware[];

  constructor(side: keyof typeof channels, middleware: readonly Middleware[] = []) {
    this.#channel = channels[side];
    this.#middleware = [...middleware];
  }

  get hasMiddleware(): boolean {
    return this.#middleware.length > 0;
  }

  /** While this holds, calls skip the pipeline and its promises. */
  get empty(): boolean {
    return this.#middleware.length === 0 && !this.#channel.hasSubscribers;
  }

  run(call: Call, last: () => unknown): Promise<unknown> {
    const step = async (index: number): Promise<unknown> => {
      const middleware = this.#middleware[index];
      return await (middleware === undefined ? last() : middleware(call, () => step(index + 1)));
    };
    return this.#channel.tracePromise(() => step(0), call);
  }
}
