import { isDeepStrictEqual } from "node:util";
import { daskReaders, hasDaskSettings } from "../dask/load-readers.ts";
import { warn } from "../diagnostics.ts";
import { CommError } from "../errors.ts";
import {
  badConfig,
  optionsLayer,
  plain,
  readTree,
  type Report,
  type SourceOf,
  type UncheckedTree,
} from "./assignments.ts";
import { variableTrees } from "./environment.ts";
import { type FilePlaces, type FileRecord, peekAt, readSettingsFiles } from "./file.ts";
import { type PluginManifests, schemaWith } from "./plugins.ts";
import { defaultsOf, indexSchema, type SchemaNode } from "./schema.ts";
import { Settings } from "./settings.ts";
import type { Config, ConfigOptions } from "./types.ts";

/** The packages that settings refer to. They must be found before the settings can be checked. */
export interface PluginsWanted {
  readonly path: readonly string[];
  readonly pathSource: string;
  /** The names that are used under `plugins`, such as `plugins.pigeon`. */
  readonly keys: readonly string[];
}

/** The keys that the installed packages declare. */
export interface PluginsFound {
  readonly manifests: PluginManifests;
  /** The built-in sections that no installed backend reads. They may hold keys unknown here. */
  readonly unusedSections: readonly string[];
}

export interface SettingsRequest extends FilePlaces {
  readonly options?: ConfigOptions | undefined;
  readonly sourceOfOption?: SourceOf | undefined;
  /** Further layers of options, each stronger than the last. */
  readonly laterOptions?: readonly ConfigOptions[];
  readonly env?: NodeJS.ProcessEnv | undefined;
  readonly plugins?: (wanted: PluginsWanted) => PluginsFound;
}

const IGNORE: Report = { refuse() {}, warn() {} };
const NO_DASK = { assignments: [], files: [], unusable: new Map() };
let builtInKeys: SchemaNode | undefined;

/** Reads and checks every layer. Throws `ERR_BAD_CONFIG`, naming each key, value and source. */
export function loadSettings(request: SettingsRequest): Settings {
  const { options, laterOptions = [], env = process.env, plugins } = request;
  const { sourceOfOption: sourceOf = optionsLayer.sourceOf } = request;
  const { read: files, passedOver } = readSettingsFiles(request, env);
  const layers: UncheckedTree[][] = [
    ...files.map((file) => [file]),
    variableTrees(env),
    [{ tree: options, layer: { ...optionsLayer, env, sourceOf } }],
    ...laterOptions.map((tree) => [{ tree, layer: { ...optionsLayer, env } }]),
  ];
  const { manifests = {}, unusedSections } = plugins?.(wantedBy(layers.flat())) ?? {};
  const schema = schemaWith(manifests);
  const keys = indexSchema(schema);

  const problems: CommError[] = [];
  const report: Report = { refuse: (error) => problems.push(error), warn, unusedSections };
  const dask = hasDaskSettings(env) ? daskReaders().readDaskSettings(keys, env, report) : NO_DASK;
  const assigned = layers.map((trees) => trees.flatMap((one) => readTree(keys, one, report)));
  if (problems.length > 0) throw together(problems);
  for (const [index, { isInherited }] of files.entries()) {
    if (!isInherited || dask === NO_DASK) continue;
    assigned[index] = daskReaders().keepingEncryption(assigned[index] ?? [], dask.assignments);
  }

  const records = files.map(({ file, status, reason }) => ({ file, status, reason }));
  const found = [...dask.files, ...records, ...passedOver];
  const base = { root: keys, env, files: found, unusable: dask.unusable };
  const defaults = new Settings(base, defaultsOf(schema) as unknown as Config);
  const settings = defaults.withLayers([dask.assignments, ...assigned]);
  for (const record of passedOver) warnOfPassedOver(record, keys, settings, env);
  return settings;
}

export function pluginsWantedBy(options: ConfigOptions): PluginsWanted {
  return wantedBy([{ tree: options, layer: optionsLayer }]);
}

/** A first reading, with the built-in keys alone. The second one reports the mistakes. */
function wantedBy(trees: readonly UncheckedTree[]): PluginsWanted {
  const keys: string[] = [];
  const report: Report = {
    ...IGNORE,
    warn: ({ subject = "" }) => subject.startsWith("plugins.") && keys.push(subject),
  };
  const path = trees
    .filter(({ tree }) => tree !== undefined)
    .flatMap((one) => readTree((builtInKeys ??= indexSchema(schemaWith({}))), one, report))
    .findLast(({ name }) => name === "plugin-path");
  return { path: (path?.value ?? []) as string[], pathSource: path?.source ?? "", keys };
}

function together(problems: readonly CommError[]): CommError {
  const [first, ...others] = problems as [CommError, ...CommError[]];
  if (others.length === 0) return first;
  const lines = problems.map(({ message }) => `\n  ${message}`).join("");
  return badConfig(
    `The settings have ${problems.length} mistakes.${lines}`,
    new AggregateError(problems),
  );
}

/** Warns unless each value in the file is in force anyway. */
function warnOfPassedOver(
  { file, reason }: FileRecord,
  keys: SchemaNode,
  settings: Settings,
  env: NodeJS.ProcessEnv,
): void {
  const assignments = peekAt(file, env)?.flatMap((one) => readTree(keys, one, IGNORE));
  const lost = [...new Map(assignments?.map((one) => [one.name, one])).values()]
    .filter((one) => one.value !== null && !isDeepStrictEqual(settings.valueFor(one), one.value))
    .map(({ name }) => name);
  if (assignments !== undefined && lost.length === 0) return;
  warn({
    code: "COMMYARD_FILE_PASSED_OVER",
    subject: file,
    message:
      `${plain(file)} is not read: ${reason}. So these have no effect: ${lost.join(", ") || "all its keys"}. ` +
      "To apply it, name it under extends in the file that is read, or in COMMYARD_CONFIG.",
  });
}
