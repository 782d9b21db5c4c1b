import type { BackendRegistry } from "@commyard/core/internal";
import { type Command, Option } from "commander";
import type { Workload } from "../bench/workloads.ts";
import {
  addExamples,
  addSettingsFlags,
  childEnvironment,
  type JsonFlag,
  jsonOption,
  openRegistry,
  positiveInteger,
  type SettingsFlags,
} from "../flags.ts";
import { print, printJson } from "../output.ts";

interface BenchFlags extends SettingsFlags, JsonFlag {
  readonly quick?: boolean;
  readonly workloads?: string;
  readonly sizes?: string;
  readonly rounds?: number;
  readonly release: boolean;
  readonly memory: "host" | "cuda";
  readonly perftest?: string;
}

const FULL = { sizes: "64KiB,1MiB,64MiB,256MiB", rounds: 5, stepMs: 100, warmUpMs: 1500 };
const QUICK = { sizes: "1MiB,64MiB", rounds: 3, stepMs: 50, warmUpMs: 200 };
const CUDA = { ...FULL, sizes: "1MiB,64MiB,1GiB", rounds: 3, stepMs: 500 };
const QUICK_PROTOCOLS = ["tcp", "ucx", "shm"];
const HANDED_OVER_BYTES = 2 ** 23;
const MAX_BYTES = 2 ** 31;

export function addBenchCommand(program: Command): void {
  const command = program
    .command("bench")
    .description("measure a mix of messages on each protocol, beside node:net and fork")
    .option("--quick", "a short run of tcp, ucx and shm")
    .option("--workloads <list>", "only these, by name or group: mix, first, rate, bulk, hand-over")
    .option("--sizes <list>", `payload sizes for bandwidth (default: ${FULL.sizes})`)
    .option(
      "--rounds <n>",
      `rounds to take the median of (default: ${FULL.rounds})`,
      positiveInteger,
    )
    .option("--no-release", "leave received buffers to the garbage collector")
    .addOption(
      new Option(
        "--memory <kind>",
        `where payloads live; cuda measures ucx and shm at ${CUDA.sizes}`,
      )
        .choices(["host", "cuda"])
        .default("host"),
    )
    .option(
      "--perftest <program>",
      "with --memory cuda, compare with this ucx_perftest, which listens on every interface",
    )
    .addOption(jsonOption())
    .action(bench);
  addExamples(addSettingsFlags(command, ["protocol"]), "commyard bench --protocol tcp,ucx --json");
}

async function bench(flags: BenchFlags): Promise<void> {
  const onGpu = flags.memory === "cuda";
  if (onGpu && !flags.release) await refuse("--no-release needs --memory host.");
  if (onGpu && flags.workloads !== undefined) await refuse("--workloads needs --memory host.");
  if (!onGpu && flags.perftest !== undefined) await refuse("--perftest needs --memory cuda.");
  const preset = flags.quick ? QUICK : onGpu ? CUDA : FULL;
  const sizes = await parseSizes(flags.sizes ?? preset.sizes);
  const workloads = await pickWorkloads(flags, sizes);
  const registry = await openRegistry(flags);
  const asked = flags.protocol === undefined ? undefined : registry.settings.config.protocol;
  const protocols =
    asked ??
    (flags.quick ? QUICK_PROTOCOLS : onGpu ? ["ucx", "shm"] : await installedProtocols(registry));

  const addresses = new Map<string, string>();
  for (const protocol of protocols) {
    const verdict = await registry.judge(protocol);
    const opaque = !("error" in verdict) && verdict.terms.addressing === "opaque";
    addresses.set(protocol, `${protocol}://${opaque ? "" : "127.0.0.1:0"}`);
  }
  const rounds = flags.rounds ?? preset.rounds;
  const plan = {
    ...preset,
    addresses,
    sizes,
    workloads,
    rounds,
    slowRounds: rounds,
    release: flags.release,
    perftest: flags.perftest,
    env: await childEnvironment(flags),
  };
  const { benchHost, formatHostReport } = await import("../bench/host.ts");
  const { benchCuda, formatCudaReport } = await import("../bench/cuda.ts");
  const measured = await (onGpu ? benchCuda : benchHost)(plan);
  if (flags.json) printJson({ sizes, rounds, ...measured });
  else print((onGpu ? formatCudaReport : formatHostReport)(measured, plan));
  const missed = measured.unavailable.length >= (asked === undefined ? addresses.size : 1);
  if (missed) process.exitCode = 1;
}

/** Those that work between processes with no set-up. An alias stands for its backend's own scheme. */
async function installedProtocols(registry: BackendRegistry): Promise<string[]> {
  const chosen: string[] = [];
  for (const { name, protocols } of registry.catalog.declarations) {
    const served: string[] = [];
    const aliases: string[] = [];
    for (const [protocol, terms] of protocols) {
      const verdict = await registry.judge(protocol);
      if (["inproc", "auto"].includes(protocol) || "tls" in terms.config) continue;
      if (!("error" in verdict) && verdict.resolution.backend !== name) continue;
      (terms.priority > 0 ? aliases : served).push(protocol);
    }
    chosen.push(...(aliases.length > 0 ? aliases : served));
  }
  return [...new Set(["tcp", "ucx", ...chosen])];
}

async function pickWorkloads(flags: BenchFlags, sizes: readonly number[]): Promise<Workload[]> {
  const { quote } = await import("@commyard/core/backend");
  const { covers, handOverWorkload, standardWorkloads } = await import("../bench/workloads.ts");
  const all = [...standardWorkloads(sizes), handOverWorkload(HANDED_OVER_BYTES, "ends")];
  const known = new Set(all.flatMap(({ group, name }) => [group, name]));
  const asked = flags.workloads?.split(",").map((name) => name.trim());
  for (const name of asked?.filter((it) => !known.has(it)) ?? []) {
    await refuse(`--workloads has ${quote(name)}, which is none of ${[...known].join(", ")}.`);
  }
  const picked = all.filter((workload) => covers(asked, workload));
  if (flags.sizes !== undefined && !picked.some(({ group }) => group === "bulk")) {
    await refuse("--sizes needs bulk among the --workloads.");
  }
  return picked;
}

async function parseSizes(list: string): Promise<number[]> {
  const { quote } = await import("@commyard/core/backend");
  const { parseBytes } = await import("@commyard/core/internal");
  const sizes = new Set<number>();
  for (const text of list.split(",")) {
    const bytes = parseBytes(text) ?? 0;
    if (bytes < 1 || bytes > MAX_BYTES) {
      await refuse(
        `--sizes has ${quote(text)}, which is not a size from 1B to 2GiB. Write 1MiB,64MiB.`,
      );
    }
    sizes.add(bytes);
  }
  return [...sizes];
}

async function refuse(message: string): Promise<never> {
  const { CommError } = await import("@commyard/core");
  throw new CommError("ERR_BAD_ARGUMENT", message);
}
