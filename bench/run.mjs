// `npm run bench`: runs each file of suites/ on the subjects of each file of subjects/.
// docs/benchmarks.md has the method.
import { readdirSync } from "node:fs";
import os from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { formatTable } from "../packages/cli/dist/output.js";
import { withBaseline } from "./baseline.mjs";
import { covers, installed } from "./harness.mjs";
import { DOCS_FOLDER, saveTables } from "./results.mjs";
import { rowsOf, trimmed } from "./tables.mjs";

const USAGE = `Usage: npm run bench -- [flags]

With no choice of subjects or workloads and no baseline, it measures everything and rewrites the
figures in docs/.

  --mix             the round-trip mix and first-small, on tcp, ucx, shm and Node's own three
  --subjects LIST   only these. "tcp" means tcp://, and "node" is node:net, node:net+json and fork
  --only REGEX      only the subjects whose names match
  --workloads LIST  only these, by name or group
  --one-comm        only the workloads of the messages suite
  --list            print the names of the subjects and workloads
  --baseline DIR    also measure commyard's subjects on the build in this checkout
  --rounds N        rounds to take the median of (5; 3 for slow workloads)
  --step-ms N       how long a subject runs a workload in a round (70)
  --warm-up-ms N    how long it does so before the first round (1500)
  --out DIR         put the tables in DIR/results.json, in place of those with the same ids`;

const NODE = ["node:net", "node:net+json", "fork"];
const ONE_COMM = ["mix", "first", "rate", "bulk"];
/** Unless subjects are named, those marked `brief` run only these, to keep a whole run short. */
const BRIEF = ["mix", "rate", "64KiB", "1MiB", "64MiB"];

function readFlags() {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  const texts = "subjects only workloads baseline rounds step-ms warm-up-ms out".split(" ");
  const options = Object.fromEntries([
    ...texts.map((name) => [name, text]),
    ...["mix", "one-comm", "list", "help"].map((name) => [name, flag]),
  ]);
  return parseArgs({ options }).values;
}

function scheduleOf(flags) {
  const count = (name, fallback) => {
    if (flags[name] === undefined) return fallback;
    if (/^[1-9]\d*$/.test(flags[name])) return Number(flags[name]);
    throw new Error(`--${name} takes a whole number above 0.`);
  };
  return {
    rounds: count("rounds", 5),
    slowRounds: count("rounds", 3),
    stepMs: count("step-ms", 70),
    warmUpMs: count("warm-up-ms", 1500),
  };
}

async function importFolder(name) {
  const folder = join(import.meta.dirname, name);
  const files = readdirSync(folder).filter((file) => file.endsWith(".mjs"));
  return Promise.all(files.sort().map((file) => import(join(folder, file))));
}

function checkNames(flag, names, known) {
  const stranger = names?.find((name) => !known.includes(name));
  if (stranger === undefined) return;
  throw new Error(
    `--${flag} has ${JSON.stringify(stranger)}, which is none of ${known.join(", ")}.`,
  );
}

/** commyard's subjects come first, then the Node peers, then the rest. */
function pickSubjects(all, flags) {
  const known = all.map(({ name }) => name);
  const names = (flags.subjects ?? (flags.mix ? "tcp,ucx,shm,node" : undefined))
    ?.split(",")
    .flatMap((name) => (name === "node" ? NODE : name))
    .map((name) => (!known.includes(name) && known.includes(`${name}://`) ? `${name}://` : name));
  checkNames("subjects", names, known);
  const pattern = new RegExp(flags.only ?? "");
  const rank = ({ name, nodePeer }) =>
    name.endsWith("://") ? 0 : name.includes("://") ? 1 : nodePeer ? 2 : 3;
  const picked = all.filter(({ name }) => (names?.includes(name) ?? true) && pattern.test(name));
  if (picked.length === 0)
    throw new Error(`--only matches none of ${(names ?? known).join(", ")}.`);
  const named = names !== undefined || flags.only !== undefined;
  return picked
    .map((subject) => (subject.brief && !named ? { ...subject, workloads: BRIEF } : subject))
    .sort((a, b) => rank(a) - rank(b));
}

function print(table) {
  const [[, ...heading], ...rows] = rowsOf(table);
  const alignRight = heading.map((_, index) => index + 1);
  console.log(`${formatTable([[table.id, ...heading], ...rows], { alignRight })}\n`);
}

async function main(flags) {
  if (flags.help) return console.log(USAGE);
  const all = (await importFolder("subjects")).flatMap((file) => file.subjects);
  const suites = await importFolder("suites");
  const workloads = suites.flatMap((suite) => suite.workloads);
  const workloadNames = [...new Set(workloads.flatMap(({ group, name }) => [group, name]))];
  if (flags.list) {
    console.log(`Subjects: ${all.map(({ name }) => name).join(", ")}`);
    return console.log(`Workloads: ${workloadNames.join(", ")}`);
  }

  const preset = flags.mix ? ["mix", "first-small"] : flags["one-comm"] ? ONE_COMM : undefined;
  const asked = flags.workloads?.split(",") ?? preset;
  checkNames("workloads", asked, workloadNames);
  const schedule = scheduleOf(flags);
  const baseline = flags.baseline && resolve(process.env.INIT_CWD ?? "", flags.baseline);
  const chosen = pickSubjects(all, flags);
  const subjects = baseline === undefined ? chosen : withBaseline(chosen, baseline);

  const machine = {
    cpu: os.cpus()[0].model,
    cores: os.availableParallelism(),
    node: process.version,
    ucx: installed.ucx[0]?.version,
    distributed: installed.distributed,
  };
  const tables = [];
  for (const suite of suites) {
    const picked = suite.workloads.filter((workload) => covers(asked, workload));
    if (picked.length === 0) continue;
    const outcome = await suite.run({ subjects, picked, schedule, baseline });
    for (const table of outcome.tables.map(trimmed).filter(({ results }) => results.length > 0)) {
      print(table);
      tables.push({ machine, ...table });
    }
    for (const { name, reason } of outcome.unavailable ?? []) {
      console.error(`${name} was not measured: ${reason}`);
      process.exitCode = 1;
    }
  }
  console.log(`Times are p50. Above 1× is better than the best Node peer, or than the baseline.`);
  console.log(`The run took ${Math.round(performance.now() / 1000)} s.`);

  const whole = asked === undefined && subjects.length === all.length && baseline === undefined;
  const out = flags.out ?? (whole ? DOCS_FOLDER : undefined);
  if (out !== undefined) saveTables(resolve(out), tables);
}

// Reading these certificates makes every process slow to start, and nothing here uses TLS.
delete process.env.NODE_EXTRA_CA_CERTS;

try {
  await main(readFlags());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
process.exit();
