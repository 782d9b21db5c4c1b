import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";

const FRAMES = 40;

/**
 * The source files on the call stack, innermost first, so the first is core's own. They show which
 * library is calling, which the entry script and the working directory cannot.
 */
export function callingFiles(): string[] {
  const { stackTraceLimit } = Error;
  const prepare: unknown = Reflect.get(Error, "prepareStackTrace");
  // Reflect.set does not throw under --frozen-intrinsics, where the stack stays text.
  Reflect.set(Error, "stackTraceLimit", FRAMES);
  Reflect.set(Error, "prepareStackTrace", (_error: Error, sites: NodeJS.CallSite[]) => sites);
  const sites: unknown = new Error().stack;
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  Reflect.set(Error, "prepareStackTrace", prepare);

  const names = Array.isArray(sites) ? (sites as NodeJS.CallSite[]) : [];
  return [...new Set(names.map((site) => site.getFileName() ?? ""))]
    .map((name) => (name.startsWith("file:///") ? fileURLToPath(name) : name))
    .filter((name) => isAbsolute(name));
}
