import {
  type Comm,
  CommError,
  connect,
  type ConnectOptions,
  type Registry,
  type WaitOptions,
} from "@commyard/core";
import { checkOptions, quote, RULES } from "@commyard/core/internal";
import { isRecord, throwIfErrorReply } from "./messages.ts";
import { ConnectionPool } from "./pool.ts";

export interface DialOptions extends ConnectOptions {
  /** Connects through this registry and not the default one. */
  readonly registry?: Registry | undefined;
}

export interface RpcOptions extends Omit<DialOptions, "signal"> {
  /** A connection carries one call at a time; calls beyond this many wait. 512 by default. */
  readonly maxConnections?: number | undefined;
}

/** The operations of a peer that has no declared type. */
export type AnyOperations = Record<string, (args?: Record<string, unknown>) => unknown>;

export type CallArguments<Operation> = Operation extends (...args: infer All) => unknown
  ? All extends []
    ? [args?: Record<string, never>, options?: WaitOptions]
    : undefined extends All[0]
      ? [args?: All[0], options?: WaitOptions]
      : [args: All[0], options?: WaitOptions]
  : never;

export type CallResult<Operation> = Operation extends (...args: never[]) => infer Result
  ? Awaited<Result>
  : never;

/** Calls one peer. `Operations` maps each name to a function type, as a server's handlers do. */
export interface Rpc<Operations = AnyOperations> extends AsyncDisposable {
  readonly address: string;
  /** Rejects with `ERR_REMOTE` if the handler fails. A call is never sent twice. */
  call<Op extends keyof Operations & string>(
    op: Op,
    ...rest: CallArguments<Operations[Op]>
  ): Promise<CallResult<Operations[Op]>>;
  /** As `call`, but asks for no reply, so a failure of the handler goes unseen. */
  notify<Op extends keyof Operations & string>(
    op: Op,
    ...rest: CallArguments<Operations[Op]>
  ): Promise<void>;
  /** Calls in progress reject with `ERR_COMM_CLOSED`. */
  close(options?: WaitOptions): Promise<void>;
}

const DEFAULT_MAX_CONNECTIONS = 512;
const RESERVED_ARGUMENTS = ["op", "reply", "close"];

/** Makes a caller for the Dask server at `address`. It connects at the first call. */
export function rpc<Operations = AnyOperations>(
  address: string,
  options: RpcOptions = {},
): Rpc<Operations> {
  const { maxConnections = DEFAULT_MAX_CONNECTIONS, ...dialOptions } = options;
  if (!Number.isInteger(maxConnections) || maxConnections < 1) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `maxConnections must be a whole number of at least 1, not ${String(maxConnections)}.`,
    );
  }
  const pool = new ConnectionPool(
    (signal) => dial(address, { ...dialOptions, signal }),
    maxConnections,
    () => new CommError("ERR_COMM_CLOSED", `The RPC connection to ${address} was closed.`),
  );

  async function call(op: string, args?: unknown, wait: WaitOptions = {}): Promise<unknown> {
    checkOptions("call()", wait, { signal: RULES.signal });
    const { signal } = wait;
    const request = toRequest(op, args, true);
    const reply = await pool.lend(`The call ${quote(op)}`, signal, async (comm) => {
      await comm.write(request, { signal });
      return comm.read({ signal });
    });
    throwIfErrorReply(reply, op, address);
    return reply;
  }

  async function notify(op: string, args?: unknown, { signal }: WaitOptions = {}): Promise<void> {
    const request = toRequest(op, args, false);
    await pool.lend(`The call ${quote(op)}`, signal, (comm) => comm.write(request, { signal }));
  }

  const close = ({ signal }: WaitOptions = {}): Promise<void> => pool.close(signal);
  return { address, call, notify, close, [Symbol.asyncDispose]: close } as Rpc<Operations>;
}

export function dial(address: string, { registry, ...options }: DialOptions): Promise<Comm> {
  return registry === undefined ? connect(address, options) : registry.connect(address, options);
}

function toRequest(op: string, args: unknown = {}, reply: boolean): Record<string, unknown> {
  if (typeof op !== "string" || !isRecord(args)) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      'A call takes a name and a plain object of arguments, as in call("echo", { data }).',
    );
  }
  const reserved = RESERVED_ARGUMENTS.find((name) => Object.hasOwn(args, name));
  if (reserved !== undefined) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `The call ${quote(op)} has an argument named "${reserved}", which Dask reserves. Rename it.`,
    );
  }
  return { op, ...args, reply };
}
