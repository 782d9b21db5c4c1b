import { CommError } from "../errors.ts";

export function malformed(reason: string, cause?: unknown): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `The peer sent a malformed message: ${reason}. Check that it speaks Dask's wire protocol.`,
    cause === undefined ? undefined : { cause },
  );
}

/** Thrown where a value cannot be encoded. Each enclosing container adds itself to the path. */
export class Unsendable extends Error {
  /** Innermost step first. */
  readonly path: string[] = [];
}

/** Adds a step to the path of whatever was thrown while a member was written. */
export function within(step: string, error: unknown): Error {
  if (error instanceof CommError) return error;
  const refusal =
    error instanceof Unsendable
      ? error
      : new Unsendable(`reading it threw ${String(error)}`, { cause: error });
  refusal.path.push(step);
  return refusal;
}

/** What a program is told of an error in encoding. */
export function unsendableMessage(thrown: unknown): Error {
  const error = within("", thrown);
  if (!(error instanceof Unsendable)) return error;
  const steps = error.path.toReversed();
  const path = steps.slice(0, 13).join("") + (steps.length > 13 ? "…" : "");
  const options = error.cause === undefined ? undefined : { cause: error.cause };
  return new CommError("ERR_UNSENDABLE", `Cannot send message${path}: ${error.message}.`, options);
}
