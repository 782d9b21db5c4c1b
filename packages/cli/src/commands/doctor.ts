import type { Command } from "commander";
import { addExamples, addSettingsFlags, jsonOption } from "../flags.ts";
import type { DoctorFlags } from "../doctor/run.ts";

export function addDoctorCommand(program: Command): void {
  const command = program
    .command("doctor")
    .description("check the backends, the settings and the network, and self-test each protocol")
    .argument("[protocols...]", "self-test only these; each must then work")
    .option("--timeout <duration>", "for each protocol's self-test", "30s")
    .addOption(jsonOption())
    .action(async (protocols: string[], flags: DoctorFlags) => {
      const { runDoctor } = await import("../doctor/run.ts");
      await runDoctor(protocols, flags);
    });
  addExamples(
    addSettingsFlags(command, ["interface"]),
    "commyard doctor",
    "commyard doctor ucx --json",
  );
}
