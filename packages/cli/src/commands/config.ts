import type { SettingEntry } from "@commyard/core/internal";
import type { Command } from "commander";
import {
  addExamples,
  addSettingsFlags,
  type JsonFlag,
  jsonOption,
  openRegistry,
  type SettingsFlags,
} from "../flags.ts";
import { formatTable, print, printJson } from "../output.ts";

interface ConfigFlags extends SettingsFlags, JsonFlag {
  readonly changed?: boolean;
}

interface UcxVariable {
  readonly name: string;
  readonly value: string;
  /** The keys that are set, but that this variable overrides. */
  readonly overrides: readonly string[];
}

/** The keys from which a UCX variable is otherwise derived. */
const DERIVED_FROM: Readonly<Record<string, readonly string[]>> = {
  UCX_TLS: ["ucx.tcp", "ucx.nvlink", "ucx.infiniband", "ucx.cuda-copy"],
  UCX_SOCKADDR_TLS_PRIORITY: ["ucx.rdmacm"],
};

export function addConfigCommand(program: Command): void {
  const command = program
    .command("config")
    .description("show each effective setting, where it came from, and the files that were read")
    .argument("[key]", "only this key or section, such as timeouts")
    .option("--changed", "leave out the defaults")
    .addOption(jsonOption())
    .action(showConfig);
  addExamples(addSettingsFlags(command), "commyard config --changed", "commyard config ucx --json");
}

async function showConfig(key: string | undefined, flags: ConfigFlags): Promise<void> {
  const registry = await openRegistry(flags);
  registry.catalog.searchAll();
  const all = registry.settings;
  const selected = all.entries(key);
  const settings = selected.filter(({ isSet }) => isSet || !flags.changed);
  const isAboutUcx = selected.some((entry) => entry.key.startsWith("ucx."));
  const ucxVariables = isAboutUcx ? findUcxVariables(all.entries("ucx")) : [];
  if (flags.json) return printJson({ settings, files: all.files, ucxVariables });

  const rows = settings.map((entry) => {
    const winner = ucxVariables.find(({ overrides }) => overrides.includes(entry.key));
    const source = entry.isSet ? entry.source : "default";
    return [
      entry.key,
      show(entry.value),
      winner ? `${source}, overridden by ${winner.name}` : source,
    ];
  });
  print(rows.length > 0 ? formatTable([["key", "value", "source"], ...rows]) : "Nothing is set.");
  const files = all.files.map(({ file, status, reason }) => [status, file, reason]);
  print(files.length === 0 ? "\nNo settings file was found." : "\nFiles, weakest first:");
  if (files.length > 0) print(formatTable(files, { indent: "  " }));
  if (ucxVariables.length === 0) return;
  print("\nThese variables reach UCX directly, and beat the ucx keys:");
  print(
    formatTable(
      ucxVariables.map(({ name, value }) => [`${name}=${value}`]),
      { indent: "  " },
    ),
  );
}

function findUcxVariables(entries: readonly SettingEntry[]): UcxVariable[] {
  const setKeys = entries.filter(({ isSet }) => isSet).map(({ key }) => key);
  return Object.keys(process.env)
    .filter((name) => name.startsWith("UCX_"))
    .sort()
    .map((name) => {
      const entry = name.slice("UCX_".length).replaceAll("_", "-").toLowerCase();
      const rivals = [...(DERIVED_FROM[name] ?? []), `ucx.environment.${entry}`];
      const overrides = rivals.filter((key) => setKeys.includes(key));
      return { name, value: process.env[name] ?? "", overrides };
    });
}

function show(value: SettingEntry["value"]): string {
  if (value === null) return "-";
  return typeof value === "object" ? `[${value.map(show).join(", ")}]` : String(value);
}
