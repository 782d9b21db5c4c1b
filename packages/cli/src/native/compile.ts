import { execFile } from "node:child_process";
import { copyFile, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { platformTag } from "@commyard/core/internal";
import { type AddonName, sourcesOf } from "./locate.ts";

function runStep(purpose: string, program: string, args: string[]): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: 1 << 26 }, (error, stdout, stderr) => {
      if (!error) return resolve();
      const reason =
        error.code === "ENOENT"
          ? `${program} is not on PATH. Install CMake 3.15 or later and a C++17 compiler.`
          : `\n${`${stdout}${stderr}`.trim().slice(-8000)}\n`;
      const message = `${purpose} failed: ${reason}`;
      reject(new CommError("ERR_BACKEND_UNAVAILABLE", message, { cause: error }));
    });
  });
}

/**
 * Compiles an addon into its package, where `loadAddon` prefers it to the shipped build, and returns
 * the file. A failure leaves the package as it was.
 */
export async function compileAddon(
  addon: AddonName,
  packageDirectory: string,
  ucxPrefix: string | undefined,
): Promise<string> {
  const name = `commyard_${addon}.node`;
  const target = join(packageDirectory, "build", platformTag(), name);
  try {
    await mkdir(dirname(target), { recursive: true });
  } catch (cause) {
    throw new CommError(
      "ERR_BACKEND_UNAVAILABLE",
      `The ${addon} addon cannot be written to ${quote(dirname(target))}. Run this as the owner of that folder.`,
      { cause },
    );
  }
  const definitions = Object.entries({
    CMAKE_BUILD_TYPE: "Release",
    COMMYARD_ADDONS: addon,
    COMMYARD_NODE: process.execPath,
    // A newer compiler's warning must not stop a user.
    COMMYARD_WERROR: "OFF",
    NODE_ADDON_API_DIR: dirname(createRequire(import.meta.url).resolve("node-addon-api")),
    UCX_PREFIX: ucxPrefix ?? "",
  }).map(([key, value]) => `-D${key}=${value}`);
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || `${availableParallelism()}`;

  const build = await mkdtemp(join(tmpdir(), "commyard-build-"));
  try {
    const folders = ["-S", sourcesOf(packageDirectory), "-B", build];
    await runStep(`Configuring the ${addon} addon`, "cmake", [...folders, ...definitions]);
    await runStep(`Compiling the ${addon} addon`, "cmake", ["--build", build, "--parallel", jobs]);
    const built = join(build, "out", name);
    const load = ["--eval", "require(process.argv[1])", built];
    await runStep(`Loading the new ${addon} addon`, process.execPath, load);
    // Writing into a library that a process has loaded would crash that process.
    const draft = `${target}.${process.pid}`;
    await copyFile(built, draft);
    await rename(draft, target);
    return target;
  } finally {
    await rm(build, { recursive: true, force: true });
  }
}
