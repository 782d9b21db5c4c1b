// Runs the suites that reach native code on the addons' AddressSanitizer and UBSan builds.
import { execFileSync, spawnSync } from "node:child_process";
import { root, tool } from "./setup/workspace.mjs";

const runtime = (name) =>
  execFileSync(process.env.CXX ?? "c++", [`-print-file-name=${name}`], { encoding: "utf8" }).trim();

const env = {
  ...process.env,
  // Without the C++ library there from the start, the sanitizer cannot intercept exceptions.
  LD_PRELOAD: ["libasan.so", "libstdc++.so"].map(runtime).join(":"),
  // Node frees nothing at exit. The harness measures leaks, which a larger quarantine would look like.
  ASAN_OPTIONS: "detect_leaks=0:quarantine_size_mb=32",
  UBSAN_OPTIONS: "print_stacktrace=1",
};

const faults =
  "--backend ucxx,shm --scenario delivery,kill,freeze,strangers,guests,crowd --scale 0.04";
for (const [command, ...parameters] of [
  [process.execPath, "test/faults/run.mjs", ...faults.split(" ")],
  [tool("vitest"), "run", "test/ucx/two-processes", "test/ucx/initializer", "test/gpu", "test/shm"],
]) {
  if (spawnSync(command, parameters, { cwd: root, env, stdio: "inherit" }).status !== 0) {
    process.exitCode = 1;
  }
}
