// How long `commyard launch` takes until a message has gone round its workers, beside empty processes.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { metric, oneOff, root } from "../harness.mjs";

export const when = "named";

const COMMAND = join(root, "node_modules/@commyard/cli/bin/commyard.js");
const RING = join(root, "examples/cluster/ring.mjs");

async function startEmpty(workers) {
  const started = performance.now();
  const run = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", ""]);
  await Promise.all(Array.from({ length: workers }, run));
  return { ms: performance.now() - started };
}

const startRing = (protocol) => async (workers) => {
  const started = performance.now();
  const launcher = spawn(
    process.execPath,
    [COMMAND, "launch", "--workers", `${workers}`, "--protocol", protocol, RING],
    { env: { ...process.env, UCX_NET_DEVICES: "lo" }, stdio: ["ignore", "pipe", 2] },
  );
  let ms;
  launcher.stdout.on("data", (text) => {
    if (text.includes(`${workers} hops over `)) ms = performance.now() - started;
  });
  const [status] = await once(launcher, "close");
  if (status !== 0 || ms === undefined) throw new Error("the ring was not completed");
  return { ms };
};

export const subjects = [
  ...["tcp", "ucx", "auto"].map((protocol) => oneOff(`${protocol}://`, startRing(protocol))),
  oneOff("empty", startEmpty, true),
];

export const workloads = [8, 80].map((workers) => ({
  name: `cluster-start-${workers}`,
  group: "cluster-start",
  job: { args: [workers] },
  slow: true,
  metrics: [metric(`${workers}`, `${workers} workers`, "ms", ({ ms }) => ms)],
}));
