import { Argument, type Command } from "commander";
import { addExamples, type JsonFlag, jsonOption } from "../flags.ts";
import type { BuiltAddon } from "../native/build.ts";
import type { AddonName } from "../native/locate.ts";
import { print, printJson } from "../output.ts";

interface Flags extends JsonFlag {
  readonly ucxPrefix?: string;
}

export function addBuildNativeCommand(program: Command): void {
  const addons = new Argument("[addons...]", "what to build; by default each that is installed");
  const command = program
    .command("build-native")
    .description("compile the shm, UCX and CUDA addons for this machine")
    .addArgument(addons.choices(["ucx", "cuda", "shm"]))
    .option("--ucx-prefix <folder>", "the UCX to build against and load (default: $UCX_HOME)")
    .addOption(jsonOption())
    .action(buildNative);
  addExamples(command, "commyard build-native", "commyard build-native ucx --ucx-prefix /opt/ucx");
}

async function buildNative(addons: AddonName[], { ucxPrefix, json }: Flags): Promise<void> {
  const { buildAddons } = await import("../native/build.ts");
  const onStart = (addon: AddonName) => process.stderr.write(`Compiling the ${addon} addon…\n`);
  const built: BuiltAddon[] = [];
  for await (const result of buildAddons(addons, ucxPrefix, onStart)) {
    built.push(result);
    if (json) continue;
    print(`Wrote ${result.file}`);
    if (result.library) print(`The UCX backends now load ${result.library}`);
  }
  if (json) printJson({ built });
}
