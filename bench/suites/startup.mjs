// What commyard adds to a process's start.
import { execFileSync } from "node:child_process";
import { BASELINE_SUFFIX } from "../baseline.mjs";
import { root, Samples } from "../harness.mjs";

const NODE_PROGRAMS = {
  "empty Node start": "",
  "first node:net connection": `
    import { once } from "node:events";
    import { connect, createServer } from "node:net";
    const server = createServer((socket) => socket.pipe(socket)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const socket = connect(server.address().port, "127.0.0.1").end("hello");
    await once(socket, "data");
    server.close();`,
};
const COMMYARD_PROGRAMS = {
  "import @commyard/core": `import "@commyard/core";`,
  "first tcp:// connection": `
    import { connect, listen } from "@commyard/core";
    const listener = await listen("tcp://127.0.0.1:0", async (comm) => comm.write(await comm.read()));
    const comm = await connect(listener.contactAddress);
    await comm.write("hello");
    await comm.read();
    await comm.close();
    await listener.close();`,
};
const REPORT_MEMORY = `process.on("exit", () => console.log(process.resourceUsage().maxRSS));`;

/** A start is short and its time varies, so one round holds several. */
const STARTS_PER_ROUND = 3;

const METRICS = [
  { key: "ms", label: "From start to exit", unit: "ms", better: "lower" },
  { key: "peakMiB", label: "Peak size", unit: "MiB", better: "lower" },
];

export const workloads = [{ name: "startup", group: "startup" }];

export function run({ schedule, baseline }) {
  const programsIn = (programs, cwd, suffix = "") =>
    Object.entries(programs).map(([name, source]) => ({ name: name + suffix, source, cwd }));
  const programs = [
    ...programsIn({ ...NODE_PROGRAMS, ...COMMYARD_PROGRAMS }, root),
    ...(baseline === undefined ? [] : programsIn(COMMYARD_PROGRAMS, baseline, BASELINE_SUFFIX)),
  ];
  const samples = new Samples();
  for (let start = 0; start < STARTS_PER_ROUND * schedule.rounds; start++) {
    for (const program of programs) samples.add(program, timeOnce(program));
  }
  return { tables: [{ id: "startup", metrics: METRICS, results: samples.results() }] };
}

function timeOnce({ source, cwd }) {
  const command = ["--input-type=module", "-e", source + REPORT_MEMORY];
  const started = performance.now();
  const output = execFileSync(process.execPath, command, { cwd, encoding: "utf8" });
  return { ms: performance.now() - started, peakMiB: Number(output) / 1024 };
}
