import { daskReaders } from "../dask/load-readers.ts";
import { warn } from "../diagnostics.ts";
import {
  isSecret,
  optionsLayer,
  plain,
  readTree,
  type SourceOf,
  type UncheckedTree,
} from "./assignments.ts";
import { type PluginManifests, schemaWith } from "./plugins.ts";
import { indexSchema } from "./schema.ts";
import type { Written } from "./setting-types.ts";
import type { ConfigOptions } from "./types.ts";

const PREFIX = "COMMYARD_";
const NOT_A_KEY = /^COMMYARD_((SITE_)?CONFIG$|PARENT$|TEST_|CLUSTER_|WORKER_|SETUP_)/;
/**
 * Before a variable's name: where its value came from, and that value on the next line. So an error
 * names the flag or the option that the user gave, until someone changes the variable.
 */
const SOURCE_OF = "COMMYARD_WORKER_SOURCE_OF_";

/** What Kubernetes sets in every pod for a Service whose name starts with "commyard", as NAME=value. */
const SERVICE_LINK =
  /^\w+[^_]_(SERVICE_(HOST|PORT(_\w+)?)=|PORT=(tcp|udp|sctp):\/\/|PORT_\d+_(TCP|UDP|SCTP)(_[A-Z]+)?=)/;

function variableFor(name: string): string {
  return PREFIX + name.replaceAll(".", "__").replaceAll("-", "_").toUpperCase();
}

/** Numbers stay text, so that `1.10` or `0x10` reach a text key as they were written. */
function decode(text: string): unknown {
  const trimmed = text.trim();
  if (/^(null|none)$/i.test(trimmed)) return null;
  if (!/^["'[{]/.test(trimmed)) return text;
  try {
    return JSON.parse(trimmed);
  } catch {
    return daskReaders().parsePythonLiteral(trimmed);
  }
}

function encode(value: Written): string {
  return typeof value === "string" && decode(value) === value ? value : JSON.stringify(value);
}

/** One tree for each `COMMYARD_*` variable. An empty one counts as unset. */
export function variableTrees(env: NodeJS.ProcessEnv): UncheckedTree[] {
  // Sorted, so that COMMYARD_UCX__TCP refines COMMYARD_UCX whichever was exported first.
  const variables = Object.keys(env).filter((name) => name.startsWith(PREFIX));
  return variables.sort().flatMap((variable) => {
    const text = env[variable] ?? "";
    if (variable === "COMMYARD_SECRET" && env[variable]?.trim() === "") warnOfEmptySecret();
    if (NOT_A_KEY.test(variable) || text.trim() === "") return [];
    // A Service's name has no double hyphen in practice, and a nested key always has `__`.
    if (!variable.includes("__") && SERVICE_LINK.test(`${variable}=${text}`)) return [];
    const segments = variable.slice(PREFIX.length).toLowerCase().split("__");
    const tree = segments.reduceRight((value, segment) => ({ [segment]: value }), decode(text));
    const [, source, value] = /^(.+)\n([^]*)$/.exec(env[SOURCE_OF + variable] ?? "") ?? [];
    const sourceOf = () => (value === text ? source! : plain(variable));
    return {
      tree,
      layer: { dialect: "commyard", env, sharesNames: true, sourceOf, spell: variableFor },
    };
  });
}

/** A failed `$(cat FILE)` gives an empty secret, which leaves the port open to everyone. */
function warnOfEmptySecret(): void {
  const message = "COMMYARD_SECRET is empty, so it sets no secret. Give it a value, or unset it.";
  warn({ code: "COMMYARD_SETTING_UNUSED", subject: "secret", message });
}

/** The variables that give a child process these options, and with `sourceOf` their sources too. */
export function optionsToEnvironment(
  options: ConfigOptions,
  plugins: PluginManifests = {},
  sourceOf?: SourceOf,
): Record<string, string> {
  const root = indexSchema(schemaWith(plugins));
  const layer = { ...optionsLayer, ...(sourceOf && { sourceOf }) };
  const variables: Record<string, string> = {};
  for (const { name, node, entry, value, source } of readTree(root, { tree: options, layer })) {
    const variable = variableFor(name);
    const text = (variables[variable] = encode(
      value === null ? null : node.key.type.format(value),
    ));
    if (sourceOf === undefined || isSecret(node, entry, value)) continue;
    variables[SOURCE_OF + variable] = `${source}\n${text}`;
  }
  return variables;
}
