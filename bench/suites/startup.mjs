// What commyard adds to a process's start.
import { execFileSync } from "node:child_process";
import { metric, oneOff, root } from "../harness.mjs";

const NET = `
  import { once } from "node:events";
  import { connect, createServer } from "node:net";
  const server = createServer((socket) => socket.pipe(socket)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const socket = connect(server.address().port, "127.0.0.1").end("hello");
  await once(socket, "data");
  server.close();`;
const TCP = `
  import { connect, listen } from "@commyard/core";
  const listener = await listen("tcp://127.0.0.1:0", async (comm) => comm.write(await comm.read()));
  const comm = await connect(listener.contactAddress);
  await comm.write("hello");
  await comm.read();
  await comm.close();
  await listener.close();`;
const REPORT_MEMORY = `process.on("exit", () => console.log(process.resourceUsage().maxRSS));`;

const starting = (load, connection) => (connects) => {
  const command = ["--input-type=module", "-e", (connects ? connection : load) + REPORT_MEMORY];
  const started = performance.now();
  const output = execFileSync(process.execPath, command, { cwd: root, encoding: "utf8" });
  return { ms: performance.now() - started, peakMiB: Number(output) / 1024 };
};

export const subjects = [
  oneOff("tcp://", starting('import "@commyard/core";', TCP)),
  oneOff("node:net", starting('import "node:net";', NET), true),
];

export const workloads = ["Import", "Connect"].map((label, connects) => ({
  name: `startup-${label.toLowerCase()}`,
  group: "startup",
  job: { args: [connects] },
  metrics: [
    metric(`ms@${label}`, `${label} and exit`, "ms", ({ ms }) => ms),
    metric(`peakMiB@${label}`, `${label}, peak size`, "MiB", ({ peakMiB }) => peakMiB),
  ],
}));
