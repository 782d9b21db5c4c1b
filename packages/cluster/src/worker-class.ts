import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/backend";
import { defaultRegistry } from "@commyard/core/internal";
import type { WorkerClass } from "./types.ts";

/** Imports `module#export`: a path from the working directory, a file URL or a package's name. */
export async function loadWorkerClass(reference: string): Promise<WorkerClass> {
  const refuse = (why: string, options?: ErrorOptions) =>
    new CommError(
      "ERR_BAD_ARGUMENT",
      `Cannot load the worker class ${quote(reference)}: ${why}`,
      options,
    );
  const [, specifier = reference, name = "default"] = /^(.+)#([^#/.]+)$/s.exec(reference) ?? [];

  let exports: Record<string, unknown> | undefined;
  try {
    exports = (await importModule(specifier)) as typeof exports;
  } catch (error) {
    throw refuse(messageOf(error), { cause: error });
  }
  if (exports === undefined) {
    throw refuse(
      `there is no file ${quote(resolve(specifier))} and no such package. Write it as module#export, as in ./worker.mjs#Trainer.`,
    );
  }
  // Node cannot always see the names that a CommonJS module exports.
  const found = exports[name] ?? (Object(exports.default) as Record<string, unknown>)[name];
  if (typeof found === "function" && found.prototype !== undefined) return found as WorkerClass;
  throw refuse(
    found === undefined
      ? `the module has no export ${quote(name)}. It has: ${Object.keys(exports).join(", ") || "none"}.`
      : `its export ${quote(name)} is not a class.`,
  );
}

async function importModule(specifier: string): Promise<unknown> {
  if (specifier.startsWith("file:")) return import(specifier);
  if (existsSync(specifier)) return import(pathToFileURL(resolve(specifier)).href);
  if (isAbsolute(specifier) || specifier.startsWith(".")) return undefined;
  const whole = await defaultRegistry().catalog.importPackage(specifier);
  if (whole !== undefined) return whole;
  const { createRequire } = await import("node:module");
  try {
    const path = createRequire(resolve("main.js")).resolve(specifier);
    return import(pathToFileURL(path).href);
  } catch {
    return undefined;
  }
}
