import { CommError } from "@commyard/core";
import type { RemoteFailure } from "@commyard/rpc";

/** As a decoded map is, if its keys are all strings. It holds across realms. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Whether `error` reports that the peer raised the Python exception of that class. */
export function isRemote(error: unknown, exceptionClass: string): boolean {
  if (!(error instanceof CommError) || error.code !== "ERR_REMOTE") return false;
  return (error.cause as RemoteFailure).exception.startsWith(`${exceptionClass}(`);
}
