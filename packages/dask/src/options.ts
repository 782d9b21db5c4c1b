import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/internal";

/** Refuses options beyond `signal` and `others`: an ignored `timeout` would be an endless wait. */
export function checkOptions<Options extends object>(
  method: string,
  options: Options | undefined,
  ...others: (keyof Options & string)[]
): Partial<Options> {
  const known = ["signal", ...others];
  const unknown = Object.keys(options ?? {}).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `${method}() has no option ${quote(unknown)}. It takes ${known.join(", ")}.`;
    throw new CommError("ERR_BAD_ARGUMENT", message);
  }
  checkTimeout(method, (options as { timeoutMs?: unknown } | undefined)?.timeoutMs);
  return options ?? {};
}

export function checkTimeout(method: string, timeoutMs: unknown): void {
  if (timeoutMs === undefined || (typeof timeoutMs === "number" && timeoutMs > 0)) return;
  const message = `${method}() needs timeoutMs to be a number of milliseconds above 0.`;
  throw new CommError("ERR_BAD_ARGUMENT", message);
}
