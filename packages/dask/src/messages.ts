import { CommError } from "@commyard/core";
import type { RemoteFailure } from "@commyard/rpc";

/** Whether `error` reports that the peer raised the Python exception of that class. */
export function isRemote(error: unknown, exceptionClass: string): boolean {
  if (!(error instanceof CommError) || error.code !== "ERR_REMOTE") return false;
  return (error.cause as RemoteFailure).exception.startsWith(`${exceptionClass}(`);
}
