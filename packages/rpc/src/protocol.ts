// The multiplexed protocol. docs/call-protocol.md specifies it.
import { type Comm, CommError, type CommStats } from "@commyard/core";
import { isPlainObject } from "@commyard/core/internal";

export const CALL = 0;
export const RESULT = 1;
export const FAILURE = 2;
export const CANCEL = 3;
export const ITEM = 4;
export const END = 5;
export const CREDIT = 6;
export const STOP = 7;
export const CLOSING = 8;

/** The id of every call that asks for no reply. */
export const NOTIFICATION_ID = 0;

/** The most items of one stream that may be sent and not yet credited. */
export const WINDOW_ITEMS = 1024;

/** The argument that a stream stands for, or null for the stream of results. */
export type StreamName = string | null;

export type CancelReason = "cancelled" | "timeout" | "busy" | "closing";

export interface CallHeader {
  timeout?: number;
  cancellable?: boolean;
  stream?: boolean;
  inputs?: string[];
  metadata?: Record<string, unknown>;
}

export interface Failure {
  name: string;
  message: string;
  code?: string | number;
  stack?: string;
  /** Another failure, or `{ value }` for a cause that is not an error. */
  cause?: unknown;
}

export type Message =
  | [typeof CALL, id: number, op: string, args: Record<string, unknown>, header?: CallHeader]
  | [typeof RESULT, id: number, value: unknown]
  | [typeof FAILURE, id: number, failure: Failure]
  | [typeof CANCEL, id: number, reason: string]
  | [typeof ITEM, id: number, stream: StreamName, item: unknown]
  | [typeof END, id: number, stream: string]
  | [typeof CREDIT, id: number, stream: StreamName, count: number]
  | [typeof STOP, id: number, stream: string]
  | [typeof CLOSING];

/** Adds this protocol to what the options of `connect` or `listen` offer in the handshake. */
export function offering<Options extends { readonly features?: object | undefined }>(
  options: Options,
): Options {
  return { ...options, features: { ...options.features, rpc: 1 } };
}

export function isMultiplexed(comm: Comm): boolean {
  return comm.info.features.rpc !== undefined;
}

export function isFailure(value: unknown): value is Failure {
  return (
    isPlainObject(value) && typeof value.name === "string" && typeof value.message === "string"
  );
}

export function isMessage(value: unknown): value is Message {
  if (!Array.isArray(value)) return false;
  const fields: readonly unknown[] = value;
  if (fields[0] === CLOSING) return true;
  if (!isCount(fields[1]) || fields.length < 3) return false;
  const third = fields[2];
  switch (fields[0]) {
    case CALL:
      return (
        typeof third === "string" &&
        isPlainObject(fields[3]) &&
        (fields.length === 4 || isHeader(fields[4]))
      );
    case RESULT:
      return true;
    case FAILURE:
      return isFailure(third);
    case ITEM:
      return isStreamName(third) && fields.length > 3;
    case CREDIT:
      return isStreamName(third) && isCount(fields[3]);
    case CANCEL:
    case END:
    case STOP:
      return typeof third === "string";
    default:
      return false;
  }
}

function isCount(value: unknown): boolean {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function isStreamName(value: unknown): boolean {
  return value === null || typeof value === "string";
}

function isHeader(value: unknown): boolean {
  if (!isPlainObject(value)) return false;
  const { timeout = 0, inputs = [], metadata = {} } = value;
  return (
    typeof timeout === "number" &&
    timeout >= 0 &&
    Array.isArray(inputs) &&
    inputs.every((name) => typeof name === "string") &&
    isPlainObject(metadata)
  );
}

/** The error that ends a comm whose peer broke the protocol. `what` follows the word "sent". */
export function violation(comm: Comm, what: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `${comm.peerAddress} sent ${what}, so the comm was ended. Only rpc() and serve() may write ` +
      "to a comm that carries calls.",
  );
}

export function ignore(): void {}

/** Writes a message whose failure the read loop will see for itself. */
export function post(comm: Comm, message: Message): void {
  comm.write(message).catch(ignore);
}

/** The options of a write that gives its buffers away. */
export const TRANSFER = { transfer: true } as const;

/** The size of the message that was written since `before`. It is 0 if the write was refused. */
export function bytesWrittenSince(before: CommStats, { stats }: Comm): number {
  return Math.max(stats.bytesSent - before.bytesSent, stats.queuedBytes - before.queuedBytes);
}
