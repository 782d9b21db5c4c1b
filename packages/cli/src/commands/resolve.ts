import type { Candidate } from "@commyard/core";
import type { Command } from "commander";
import {
  addExamples,
  addSettingsFlags,
  type JsonFlag,
  jsonOption,
  openRegistry,
  type SettingsFlags,
} from "../flags.ts";
import { formatTable, oneLine, print, printJson, reportFailure } from "../output.ts";

export function addResolveCommand(program: Command): void {
  const command = program
    .command("resolve")
    .description("show which backend serves a protocol, and why the others do not")
    .argument("[protocol]", "such as ucx; by default, what an address without a scheme gets")
    .addOption(jsonOption())
    .action(resolve);
  addExamples(addSettingsFlags(command), "commyard resolve ucx");
}

async function resolve(asked: string | undefined, flags: SettingsFlags & JsonFlag): Promise<void> {
  const registry = await openRegistry(flags);
  const protocol = asked ?? (await registry.resolve()).protocol;
  const verdict = await registry.judge(protocol);
  if ("error" in verdict) {
    const { candidates, error } = verdict;
    if (!flags.json && candidates.length > 0) print(candidateTable(candidates));
    return reportFailure(error, flags.json === true, { protocol, candidates });
  }

  const { resolution } = verdict;
  if (flags.json) return printJson(resolution);
  print(`${resolution.protocol}:// is served by ${resolution.backend}\n`);
  print(candidateTable(resolution.candidates));
  if (resolution.deprecation) print(`\nDeprecated: ${oneLine(resolution.deprecation.message)}`);
}

function candidateTable(candidates: readonly Candidate[]): string {
  return formatTable([
    ["backend", "package", "version", "priority", "status", "reason"],
    ...candidates.map((candidate) => [
      candidate.backend,
      candidate.package ?? "-",
      candidate.version ?? "-",
      String(candidate.priority ?? "-"),
      candidate.status,
      candidate.reason,
    ]),
  ]);
}
