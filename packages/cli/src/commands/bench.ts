import type { BackendRegistry } from "@commyard/core/internal";
import type { Command } from "commander";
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
}

const FULL = { sizes: "1KiB,64KiB,1MiB,64MiB,256MiB", rounds: 5, stepMs: 300 };
const QUICK = { sizes: "1MiB,64MiB", rounds: 3, stepMs: 150 };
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
    .addOption(jsonOption())
    .action(bench);
  addExamples(addSettingsFlags(command, ["protocol"]), "commyard bench --protocol tcp,ucx --json");
}

async function bench(flags: BenchFlags): Promise<void> {
  const preset = flags.quick ? QUICK : FULL;
  const sizes = await parseSizes(flags.sizes ?? preset.sizes);
  const registry = await openRegistry(flags);
  const asked = flags.protocol === undefined ? undefined : registry.settings.config.protocol;
  const protocols = asked ?? (flags.quick ? ["tcp", "ucx"] : await installedProtocols(registry));

  const addresses = new Map<string, string>();
  for (const protocol of protocols) {
    const verdict = await registry.judge(protocol);
    const opaque = !("error" in verdict) && verdict.terms.addressing === "opaque";
    addresses.set(protocol, `${protocol}://${opaque ? "" : "127.0.0.1:0"}`);
  }
  const { benchHost, formatHostReport } = await import("../bench/host.ts");
  const report = await benchHost({
    addresses,
    sizes,
    rounds: flags.rounds ?? preset.rounds,
    stepMs: preset.stepMs,
    release: flags.release,
    env: await childEnvironment(flags),
  });
  if (flags.json) printJson(report);
  else print(formatHostReport(report));
  const missed = asked === undefined ? report.results.length === 1 : report.unavailable.length > 0;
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
