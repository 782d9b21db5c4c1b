import { CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/internal";

/** A decoded map whose keys are all strings. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The reply that makes a caller, in Python or in Node, raise. */
export function errorReply(error: unknown): Record<string, unknown> {
  const text = (
    error instanceof Error ? `${error.name}: ${error.message}` : messageOf(error)
  ).toWellFormed();
  return { status: "uncaught-error", exception: text, traceback: null, exception_text: text };
}

/** What the peer raised. It is the `cause` of every `ERR_REMOTE` from a failed call. */
export interface RemoteFailure {
  /** Such as `KeyError('x')`. */
  readonly exception: string;
  /** Empty if the peer sent none. */
  readonly traceback: string;
}

export function throwIfErrorReply(reply: unknown, op: string, address: string): void {
  if (!isRecord(reply) || !("exception_text" in reply)) return;
  // Some of Dask's handlers catch their own failure and mark it "error".
  if (reply.status !== "uncaught-error" && reply.status !== "error") return;
  const cause: RemoteFailure = {
    exception: typeof reply.exception_text === "string" ? reply.exception_text : "",
    traceback: typeof reply.traceback_text === "string" ? reply.traceback_text : "",
  };
  const message = `The call ${quote(op)} failed on ${address}: ${quote(cause.exception)}`;
  throw new CommError("ERR_REMOTE", message, { cause });
}
