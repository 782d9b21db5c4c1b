// How long a cluster takes to start, and what each member costs the rendezvous:
// node bench/cluster.mjs [--workers 80] [--starts 20] [--protocols tcp,ucx,auto] [--members 125,250,500,1000] [--json]
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { joinCluster, startRendezvous } from "@commyard/cluster";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const listOf = (text) => text.split(",").filter(Boolean);
const JOIN_REPEATS = 5;

// Either variable slows an empty process down, which would flatter the ratio.
const env = {
  ...process.env,
  NODE_EXTRA_CA_CERTS: undefined,
  NODE_OPTIONS: undefined,
  UCX_NET_DEVICES: "lo",
};

async function timeEmptyProcesses(count) {
  const started = performance.now();
  const run = () =>
    once(spawn(process.execPath, [pathOf("empty.mjs")], { env, stdio: "ignore" }), "exit");
  await Promise.all(Array.from({ length: count }, run));
  return performance.now() - started;
}

/** From starting the command until every rank has passed its message on, and until every process has gone. */
async function timeRing(protocol, workers) {
  const started = performance.now();
  const command = ["launch", "--workers", `${workers}`, "--protocol", protocol];
  const launcher = spawn(
    process.execPath,
    [pathOf("../packages/cli/bin/commyard.js"), ...command, pathOf("../examples/cluster/ring.mjs")],
    { env, stdio: ["ignore", "pipe", "pipe"], timeout: 300_000 },
  );
  let ringMs;
  let output = "";
  launcher.stderr.on("data", (chunk) => (output += chunk));
  launcher.stdout.on("data", (chunk) => {
    if (String(chunk).includes(`${workers} hops over `)) ringMs = performance.now() - started;
    output += chunk;
  });
  const [status] = await once(launcher, "close");
  if (status === 0 && ringMs !== undefined) return { ringMs, exitMs: performance.now() - started };
  console.error(`A start over ${protocol} failed:\n${output}`);
  process.exitCode = 1;
  return undefined;
}

async function measureStarts(protocols, workers, starts) {
  const empty = [];
  const runs = Object.fromEntries(protocols.map((protocol) => [protocol, []]));
  for (let start = 0; start < starts; start++) {
    empty.push(await timeEmptyProcesses(workers));
    for (const protocol of protocols) runs[protocol].push(await timeRing(protocol, workers));
  }
  return protocols.map((protocol) => {
    const good = runs[protocol].filter(Boolean);
    const ringMs = median(good.map((run) => run.ringMs));
    return {
      protocol,
      workers,
      succeeded: `${good.length}/${starts}`,
      emptyMs: Math.round(median(empty)),
      ringMs: Math.round(ringMs),
      exitMs: Math.round(median(good.map((run) => run.exitMs))),
      ringOverEmpty: Number((ringMs / median(empty)).toFixed(2)),
    };
  });
}

/** Real members, each with its listener and connection, but all in this process. */
async function measureJoins(sizes) {
  const host = fork(pathOf("cluster.mjs"), ["--serve"], { env });
  const [address] = await once(host, "message");
  const cpuMs = async () => (host.send("cpu"), (await once(host, "message"))[0]);

  async function join(size) {
    const [cpuBefore, started] = [await cpuMs(), performance.now()];
    const members = await Promise.all(
      Array.from({ length: size }, (_, rank) => joinCluster({ address, rank, size })),
    );
    const cost = { wallMs: performance.now() - started, cpuMs: (await cpuMs()) - cpuBefore };
    if (members.at(-1).members.length !== size) throw new Error("A member is missing.");
    await Promise.all(members.map((member) => member.close()));
    return cost;
  }

  await join(Math.max(...sizes));
  const rows = [];
  for (const members of sizes) {
    const costs = [];
    for (let repeat = 0; repeat < JOIN_REPEATS; repeat++) costs.push(await join(members));
    const each = (field) => Number((median(costs.map((cost) => cost[field])) / members).toFixed(3));
    rows.push({ members, wallMsEach: each("wallMs"), rendezvousCpuMsEach: each("cpuMs") });
  }
  host.disconnect();
  return rows;
}

async function serve() {
  const rendezvous = await startRendezvous();
  process.on("message", () =>
    process.send((process.cpuUsage().user + process.cpuUsage().system) / 1000),
  );
  process.on("disconnect", () => void rendezvous.close());
  process.send(rendezvous.address);
}

const { values } = parseArgs({
  options: {
    workers: { type: "string", default: "80" },
    starts: { type: "string", default: "20" },
    protocols: { type: "string", default: "tcp,ucx,auto" },
    members: { type: "string", default: "125,250,500,1000" },
    json: { type: "boolean" },
    serve: { type: "boolean" },
  },
});

if (values.serve) {
  await serve();
} else {
  const [protocols, sizes] = [listOf(values.protocols), listOf(values.members).map(Number)];
  const starts =
    protocols.length > 0
      ? await measureStarts(protocols, Number(values.workers), Number(values.starts))
      : [];
  const joins = sizes.length > 0 ? await measureJoins(sizes) : [];
  if (values.json) console.log(JSON.stringify({ starts, joins }, null, 2));
  else for (const table of [starts, joins]) if (table.length > 0) console.table(table);
}
