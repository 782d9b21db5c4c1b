import type { BackendRegistry } from "@commyard/core/internal";
import { type Command, Option } from "commander";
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
  readonly sizes?: string;
  readonly rounds?: number;
  readonly release: boolean;
  readonly memory: "host" | "cuda";
  readonly perftest?: string;
}

const FULL = { sizes: "1KiB,64KiB,1MiB,64MiB,256MiB", rounds: 5, stepMs: 300, warmUpMs: 2500 };
const QUICK = { sizes: "1MiB,64MiB", rounds: 3, stepMs: 150, warmUpMs: 1000 };
const CUDA = { sizes: "1MiB,64MiB,1GiB", rounds: 3, stepMs: 500 };
const MAX_BYTES = 2 ** 31;

export function addBenchCommand(program: Command): void {
  const command = program
    .command("bench")
    .description("measure each protocol between two processes, beside a plain node:net echo")
    .option("--quick", "a short run of tcp and ucx")
    .option("--sizes <list>", `payload sizes for bandwidth (default: ${FULL.sizes})`)
    .option(
      "--rounds <n>",
      `rounds to take the median of (default: ${FULL.rounds})`,
      positiveInteger,
    )
    .option("--no-release", "leave received buffers to the garbage collector")
    .addOption(
      new Option("--memory <kind>", `where payloads live; cuda measures ucx at ${CUDA.sizes}`)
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
  if (onGpu ? !flags.release : flags.perftest !== undefined) {
    const { CommError } = await import("@commyard/core");
    const message = onGpu ? "--no-release needs --memory host." : "--perftest needs --memory cuda.";
    throw new CommError("ERR_BAD_ARGUMENT", message);
  }
  const preset = flags.quick ? QUICK : onGpu ? CUDA : FULL;
  const sizes = await parseSizes(flags.sizes ?? preset.sizes);
  const registry = await openRegistry(flags);
  const asked = flags.protocol === undefined ? undefined : registry.settings.config.protocol;
  const protocols =
    asked ?? (flags.quick ? ["tcp", "ucx"] : onGpu ? ["ucx"] : await installedProtocols(registry));

  const addresses = new Map<string, string>();
  for (const protocol of protocols) {
    const verdict = await registry.judge(protocol);
    const opaque = !("error" in verdict) && verdict.terms.addressing === "opaque";
    addresses.set(protocol, `${protocol}://${opaque ? "" : "127.0.0.1:0"}`);
  }
  const plan = {
    addresses,
    sizes,
    rounds: flags.rounds ?? preset.rounds,
    stepMs: preset.stepMs,
    warmUpMs: (flags.quick ? QUICK : FULL).warmUpMs,
    release: flags.release,
    perftest: flags.perftest,
    env: await childEnvironment(flags),
  };
  const { benchHost, formatHostReport } = await import("../bench/host.ts");
  const { benchCuda, formatCudaReport } = await import("../bench/cuda.ts");
  const report = await (onGpu ? benchCuda : benchHost)(plan);
  if (flags.json) printJson(report);
  else print((onGpu ? formatCudaReport : formatHostReport)(report));
  const missed = report.unavailable.length >= (asked === undefined ? addresses.size : 1);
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
      if (protocol === "inproc" || "tls" in terms.config) continue;
      if (!("error" in verdict) && verdict.resolution.backend !== name) continue;
      (terms.priority > 0 ? aliases : served).push(protocol);
    }
    chosen.push(...(aliases.length > 0 ? aliases : served));
  }
  return [...new Set(["tcp", "ucx", ...chosen])];
}

async function parseSizes(list: string): Promise<number[]> {
  const { CommError } = await import("@commyard/core");
  const { parseBytes, quote } = await import("@commyard/core/internal");
  const sizes = list.split(",").map((text) => {
    const bytes = parseBytes(text) ?? 0;
    if (bytes >= 1 && bytes <= MAX_BYTES) return bytes;
    const message = `--sizes has ${quote(text)}, which is not a size from 1B to 2GiB. Write 1MiB,64MiB.`;
    throw new CommError("ERR_BAD_ARGUMENT", message);
  });
  return [...new Set(sizes)];
}
