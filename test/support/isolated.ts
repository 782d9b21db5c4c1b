import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, test } from "vitest";
import { repositoryRoot } from "./deps.ts";

const INSIDE = "COMMYARD_TEST_ISOLATED";
const UNSHARE = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

/**
 * Runs a suite in a network namespace that has only loopback, for peers that bind every interface.
 * From outside, the suite is one test, which runs `file` again in there.
 */
export function describeIsolated(file: string, name: string, suite: () => void, missing?: string) {
  const inside = process.env[INSIDE];
  if (inside !== undefined) {
    if (inside === name) describe(name, suite);
    return;
  }
  test(name, { timeout: 400_000 }, async ({ skip }) => {
    if (missing !== undefined) skip(missing);
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin`, [INSIDE]: name };
    if (spawnSync("unshare", [...UNSHARE, "true"], { env }).status !== 0) {
      skip("this peer binds every interface, and `unshare` or `ip` cannot isolate it here");
    }
    const vitest = [join(repositoryRoot, "node_modules/vitest/vitest.mjs"), "run"];
    const command = [...UNSHARE, process.execPath, ...vitest, fileURLToPath(file)];
    const failure = await new Promise<string | null>((resolve) =>
      execFile("unshare", command, { cwd: repositoryRoot, env }, (error, stdout) =>
        resolve(error && `${stdout}\n${error.message}`),
      ),
    );
    if (failure) throw new Error(failure);
  });
}
