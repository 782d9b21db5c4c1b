// Running out of file descriptors shows as many errors, and Node remembers some of them for good.
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { codeOf, CommError } from "./errors.ts";

const EXPLANATIONS = new Map([
  ["EMFILE", 'this process has run out of file descriptors. Close some, or raise "ulimit -n".'],
  ["ENFILE", "this host has run out of file descriptors. Close some, or raise fs.file-max."],
]);

/** Why `count` more descriptors cannot be opened now, if so. */
function probe(count: number): unknown {
  const opened: number[] = [];
  try {
    while (opened.length < count) opened.push(openSync(devNull, "r"));
    return undefined;
  } catch (error) {
    return error;
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

function shortageOf(consequence: string, cause: unknown): CommError | undefined {
  const explanation = EXPLANATIONS.get(codeOf(cause) ?? "");
  if (explanation === undefined) return undefined;
  return new CommError("ERR_RESOURCE_EXHAUSTED", `${consequence}: ${explanation}`, { cause });
}

/**
 * Gives `ERR_RESOURCE_EXHAUSTED`, beginning with `consequence`, if `cause` is EMFILE or ENFILE, or
 * if no descriptor is free now. A host lookup, for one, fails in other words.
 */
export function descriptorShortage(consequence: string, cause?: unknown): CommError | undefined {
  return shortageOf(consequence, cause) ?? shortageOf(consequence, probe(1));
}

/** Throws unless `count` descriptors are free. For work whose failure would outlast the shortage. */
export function requireDescriptors(consequence: string, count = 2): void {
  const shortage = shortageOf(consequence, probe(count));
  if (shortage !== undefined) throw shortage;
}
