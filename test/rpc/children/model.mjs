import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { serveParent } from "@commyard/rpc";

await serveParent({
  about: (_args, { comm }) => ({
    pid: process.pid,
    backend: comm.info.backend,
    argv: process.argv.slice(2),
    cwd: process.cwd(),
    parentVariable: process.env.COMMYARD_PARENT ?? null,
  }),
  double({ x }, { allocate, reply }) {
    const y = new Float32Array(allocate(x.byteLength));
    for (let index = 0; index < x.length; index++) y[index] = 2 * x[index];
    return reply({ y }, { transfer: true });
  },
  print({ text }) {
    console.log(`out ${text}`);
    console.error(`err ${text}`);
  },
  append: ({ path, text }) => appendFileSync(path, text),
  die: () => process.kill(process.pid, "SIGKILL"),
  /** Starts a grandchild, and then ignores everything but SIGKILL. */
  async *hang() {
    process.on("SIGTERM", () => {});
    yield spawn("sleep", ["600"], { stdio: "ignore" }).pid;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600_000);
  },
});
