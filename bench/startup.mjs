// What commyard adds to a process's start: node bench/startup.mjs [--runs N] [--json]
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const PROGRAMS = {
  "empty Node start": "",
  "first node:net connection": `
    import { once } from "node:events";
    import { connect, createServer } from "node:net";
    const server = createServer((socket) => socket.pipe(socket)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const socket = connect(server.address().port, "127.0.0.1").end("hello");
    await once(socket, "data");
    server.close();`,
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

const { values } = parseArgs({
  options: { runs: { type: "string", default: "31" }, json: { type: "boolean" } },
});
if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a whole number above 0.");

function measure(source) {
  const started = performance.now();
  const output = execFileSync(
    process.execPath,
    ["--input-type=module", "-e", source + REPORT_MEMORY],
    {
      cwd: fileURLToPath(new URL("..", import.meta.url)),
      encoding: "utf8",
    },
  );
  return { ms: performance.now() - started, peakMiB: Number(output) / 1024 };
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const round = (number, digits) => Number(number.toFixed(digits));

// The programs take turns, so that a change in the machine's load touches them all alike.
const rounds = Array.from({ length: Number(values.runs) }, () =>
  Object.values(PROGRAMS).map(measure),
);
const medianOf = (program, field) => median(rounds.map((samples) => samples[program][field]));
const results = Object.keys(PROGRAMS).map((name, program) => [
  name,
  {
    ms: round(medianOf(program, "ms"), 1),
    timesEmpty: round(medianOf(program, "ms") / medianOf(0, "ms"), 2),
    peakMiB: round(medianOf(program, "peakMiB"), 1),
  },
]);

if (values.json) console.log(JSON.stringify(Object.fromEntries(results), null, 2));
else console.table(Object.fromEntries(results));
