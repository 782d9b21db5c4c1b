import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";

export type AddonName = "ucx" | "cuda" | "shm";

/**
 * The dependency chains that lead to each addon's package. pnpm hides all but their first links.
 */
const ROUTES: Record<AddonName, string[][]> = {
  ucx: [["ucxx", "ucx-common"], ["ucx-legacy", "ucx-common"], ["ucx-common"]],
  cuda: [["cuda"]],
  shm: [["shm"]],
};

function resolvePackage(name: string, from: string): string | undefined {
  try {
    const { resolve: resolveFrom } = createRequire(join(from, "package.json"));
    return dirname(resolveFrom(`@commyard/${name}/package.json`));
  } catch {
    return undefined;
  }
}

/** The folder of the package that ships an addon, as the application or this command sees it. */
export function packageOf(addon: AddonName): string | undefined {
  for (const start of [process.cwd(), dirname(fileURLToPath(import.meta.url))]) {
    for (const route of ROUTES[addon]) {
      const found = route.reduce<string | undefined>(
        (from, name) => from && resolvePackage(name, from),
        start,
      );
      if (found) return found;
    }
  }
  return undefined;
}

/** An installed package carries its addon's sources; a checkout keeps them at its root. */
export function sourcesOf(packageDirectory: string): string {
  const packed = join(packageDirectory, "native");
  return existsSync(packed) ? packed : resolve(packageDirectory, "../../native");
}

export interface UcxInstallation {
  readonly prefix: string;
  readonly library: string;
}

/** The UCX backends read this file before they ask the dynamic loader for libucp. */
export const libraryRecord = (packageDirectory: string): string =>
  join(packageDirectory, "prebuilds", "libucp-path");

const hasHeaders = (prefix: string) => existsSync(join(prefix, "include/ucp/api/ucp.h"));

function libraryUnder(prefix: string): string | undefined {
  const lib = join(prefix, "lib");
  const byCpu = existsSync(lib) ? readdirSync(lib).filter((name) => name.includes("-linux-")) : [];
  return ["lib", "lib64", ...byCpu.map((name) => join("lib", name))]
    .map((folder) => join(prefix, folder, "libucp.so.0"))
    .find((file) => existsSync(file));
}

/** The UCX that the user named. `origin` is the flag or variable, for the error. */
export function ucxAt(path: string, origin: string): UcxInstallation {
  const prefix = resolve(path);
  const library = libraryUnder(prefix);
  if (library && hasHeaders(prefix)) return { prefix, library };
  const missing = hasHeaders(prefix) ? "lib/libucp.so.0" : "include/ucp/api/ucp.h";
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    `${origin} is ${quote(path)}, which has no ${missing}. Name the folder that holds UCX's include and lib.`,
  );
}

/** Where to find headers when no UCX is named: beside the recorded library, or in the conda prefix. */
export function likelyUcxPrefix(packageDirectory: string): string | undefined {
  const record = libraryRecord(packageDirectory);
  const library = existsSync(record) ? readFileSync(record, "utf8").trim() : undefined;
  const beside = library ? [resolve(library, "../.."), resolve(library, "../../..")] : [];
  return [...beside, "/usr/local", "/usr", process.env.CONDA_PREFIX].find(
    (prefix) => prefix && hasHeaders(prefix),
  );
}
