// Failures in Dask's protocol, where a reply is a map with a status.
import { isPlainObject } from "@commyard/core/internal";
import { remoteError } from "../failures.ts";
import type { Failure } from "../protocol.ts";

/** The reply that makes a caller in Dask's protocol raise. Such callers show only the text. */
export function errorReply({ name, message, code, stack }: Failure): Record<string, unknown> {
  const text = `${name}: ${message}${code === undefined ? "" : ` [${code}]`}`;
  return {
    status: "uncaught-error",
    exception: text,
    traceback: null,
    exception_text: text,
    ...(stack !== undefined && { traceback_text: stack }),
    ...(code !== undefined && { code }),
  };
}

export function throwIfErrorReply(reply: unknown, op: string, address: string): void {
  if (!isPlainObject(reply) || !("exception_text" in reply)) return;
  // Some of Dask's handlers catch their own failure and mark it "error".
  if (reply.status !== "uncaught-error" && reply.status !== "error") return;
  const { exception_text: text, traceback_text: traceback, code } = reply;
  throw remoteError(op, address, {
    exception: typeof text === "string" ? text : "",
    traceback: typeof traceback === "string" ? traceback : "",
    ...((typeof code === "string" || typeof code === "number") && { code }),
  });
}
