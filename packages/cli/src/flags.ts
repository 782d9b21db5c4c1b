import { resolve } from "node:path";
import type { ConfigOptions } from "@commyard/core";
import type { BackendRegistry } from "@commyard/core/internal";
import { type Command, InvalidArgumentError, Option } from "commander";

/** What `addSettingsFlags` puts among a command's options. */
export interface SettingsFlags {
  readonly config?: string;
  readonly set?: Readonly<Record<string, string>>;
  readonly protocol?: string;
  readonly interface?: string;
}

export interface JsonFlag {
  readonly json?: boolean;
}

const SHORTHANDS = {
  protocol: ["--protocol <names>", "protocol for addresses without a scheme, or a list: ucx,tcp"],
  interface: ["--interface <names>", "network interface or subnet to listen on, or a list"],
} as const;

/** Adds `--config` and `--set`, and those of `--protocol` and `--interface` that are asked for. */
export function addSettingsFlags(
  command: Command,
  shorthands: readonly (keyof typeof SHORTHANDS)[] = [],
): Command {
  for (const name of shorthands) command.option(SHORTHANDS[name][0], SHORTHANDS[name][1]);
  return command
    .option("--config <file>", "configuration file, in place of commyard.yaml")
    .option("--set <key=value>", "a setting, such as ucx.nvlink=true (repeatable)", addSetting);
}

export function jsonOption(): Option {
  return new Option("--json", "print the result as JSON");
}

/** Ends a command's `--help` with examples. */
export function addExamples(command: Command, ...examples: string[]): Command {
  const heading = examples.length === 1 ? "Example" : "Examples";
  return command.addHelpText("after", `\n${heading}:\n  ${examples.join("\n  ")}`);
}

/** A parser for an option that counts something. */
export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}

function addSetting(text: string, earlier: SettingsFlags["set"]): SettingsFlags["set"] {
  const separator = text.indexOf("=");
  if (separator < 1) throw new InvalidArgumentError("Write key=value, as in ucx.nvlink=true.");
  return { ...earlier, [text.slice(0, separator).trim()]: text.slice(separator + 1) };
}

/** The flags as the strongest layer of settings. Core checks the keys and reads the text. */
export function optionsFrom({
  set = {},
  protocol,
  interface: choices,
}: SettingsFlags): ConfigOptions {
  const values = Object.entries(set).map(([key, text]) => [key, text === "null" ? null : text]);
  const shorthands = Object.entries({ protocol, interface: choices }).filter(
    ([, text]) => text !== undefined,
  );
  return Object.fromEntries([...values, ...shorthands]) as ConfigOptions;
}

/** Names the flag that gave one of the keys of `optionsFrom`. */
function flagFor(flags: SettingsFlags): (path: readonly string[]) => string {
  return (path) => {
    const key = path.join(".");
    if ((key === "protocol" || key === "interface") && flags[key] !== undefined) return `--${key}`;
    return Object.hasOwn(flags.set ?? {}, key) ? `--set ${key}` : "the command line";
  };
}

/** This process's variables, with `--config` applied. */
export function environmentFrom({ config }: SettingsFlags): NodeJS.ProcessEnv {
  return config === undefined ? process.env : { ...process.env, COMMYARD_CONFIG: resolve(config) };
}

/** A registry for the application in the working directory, under the flags' settings. */
export async function openRegistry(flags: SettingsFlags): Promise<BackendRegistry> {
  const { BackendRegistry, warn } = await import("@commyard/core/internal");
  if (!/^\s*(file:|null$)/i.test(flags.set?.secret ?? "null")) {
    warn({
      code: "COMMYARD_SECRET_EXPOSED",
      message:
        "Every user of this host can read a secret on the command line. Give it as file: and a path, or in COMMYARD_SECRET.",
    });
  }
  return new BackendRegistry(
    { config: optionsFrom(flags), env: environmentFrom(flags) },
    flagFor(flags),
  );
}

/** The variables under which a child process has the same settings as `openRegistry` gives. */
export async function childEnvironment(
  flags: SettingsFlags,
  more: ConfigOptions = {},
): Promise<NodeJS.ProcessEnv> {
  const registry = await openRegistry(flags);
  const options = { ...optionsFrom(flags), ...more };
  return { ...environmentFrom(flags), ...registry.variablesFor(options, flagFor(flags)) };
}

/** Reads a `--timeout` such as `500ms` or `2m`, giving milliseconds. A bare number is seconds. */
export async function parseTimeout(text: string): Promise<number> {
  const { CommError } = await import("@commyard/core");
  const { quote } = await import("@commyard/core/backend");
  const { parseDuration } = await import("@commyard/core/internal");
  const milliseconds = parseDuration(text, "s") ?? 0;
  if (milliseconds >= 1 && milliseconds < 2 ** 31) return Math.round(milliseconds);
  throw new CommError(
    "ERR_BAD_ARGUMENT",
    `--timeout ${quote(text)} is not a duration from 1ms to 24 days. Write it as 500ms, 5s or 2m.`,
  );
}
