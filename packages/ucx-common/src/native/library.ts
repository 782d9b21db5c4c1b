import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type BackendContext, CommError, quote } from "@commyard/core/backend";
import { type Addon, type LoadedLibrary, packageDirectory } from "./addon.ts";
import { shortageIn } from "./shortage.ts";

const SONAME = "libucp.so.0";
const HOW_TO_GET_UCX =
  'Install UCX 1.13 or later ("apt install libucx0", "dnf install ucx" or "conda install -c ' +
  'conda-forge ucx"), or set ucx.library (COMMYARD_UCX__LIBRARY) to the path of its libucp.';

/** Opens the configured libucp, or else the first that loads. A process can have only one. */
export function openLibrary(addon: Addon, backend: BackendContext): LoadedLibrary {
  const { library: configured, socketGuard } = backend.config.ucx;
  const wanted = configured === null ? undefined : libraryUnder(configured);
  const refusals: string[] = [];
  for (const file of wanted === undefined ? usualPlaces() : [wanted]) {
    let library: LoadedLibrary;
    try {
      library = addon.load(file, socketGuard);
    } catch (cause) {
      const { code, message } = cause as Error & { code?: string };
      const shortage = shortageIn(message, cause);
      if (shortage !== undefined) throw shortage;
      if (code === "TOO_OLD") throw unavailable(`UCX is too old: ${message}.`, cause);
      if (!isAbsent(file, message)) {
        throw unavailable(`UCX is installed but cannot be loaded: ${message}.`, cause);
      }
      refusals.push(message);
      continue;
    }
    if (wanted !== undefined) checkIsSameFile(wanted, library.path);
    return { ...library, path: realpathSync(library.path) };
  }
  if (configured !== null) {
    const setting = `ucx.library is ${quote(configured)} (${backend.sourceOf("ucx.library")})`;
    throw unavailable(
      `UCX is not installed where the settings say: ${setting}, which has no libucp.`,
    );
  }
  throw unavailable(`UCX is not installed: ${refusals.join("; ")}.`);
}

function usualPlaces(): string[] {
  // Written by a checkout's set-up; packed releases have none.
  const record = new URL("prebuilds/libucp-path", packageDirectory);
  const recorded = existsSync(record) ? readFileSync(record, "utf8").trim() : "";
  const conda = process.env.CONDA_PREFIX;
  return [recorded, SONAME, conda ? join(conda, "lib", SONAME) : ""].filter((file) => file !== "");
}

function libraryUnder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== true) return path;
  const files = ["lib", "lib64", "."].map((folder) => join(path, folder, SONAME));
  return files.find((file) => existsSync(file)) ?? files[0]!;
}

/** The loader's words are the same for a missing dependency, but then name that file. */
function isAbsent(file: string, loaderMessage: string): boolean {
  return file === SONAME ? loaderMessage.startsWith(`${SONAME}: `) : !existsSync(file);
}

function checkIsSameFile(wanted: string, loaded: string): void {
  if (existsSync(wanted) && realpathSync(wanted) === realpathSync(loaded)) return;
  throw new CommError(
    "ERR_BACKEND_UNAVAILABLE",
    `ucx.library asks for ${JSON.stringify(wanted)}, but this process has already loaded ` +
      `${loaded}, and two copies of UCX cannot share a process. Use one path everywhere.`,
  );
}

function unavailable(problem: string, cause?: unknown): CommError {
  const options = cause === undefined ? undefined : { cause };
  return new CommError("ERR_BACKEND_UNAVAILABLE", `${problem} ${HOW_TO_GET_UCX}`, options);
}
