import { CommError, messageOf, quote } from "../errors.ts";
import { isTree } from "./assignments.ts";
import { schema } from "./keys.ts";
import {
  camelCase,
  isKey,
  kebabCase,
  type Key,
  key,
  mapKey,
  optionalKey,
  type Section,
} from "./schema.ts";
import {
  choice,
  decimal,
  duration,
  flag,
  integer,
  list,
  path,
  type SettingType,
  size,
  text,
  textOf,
  variableValue,
} from "./setting-types.ts";

/** The keys that a backend declares for itself, by kebab-case name. */
export type PluginSettings = Readonly<Record<string, PluginKey>>;

export interface PluginKey {
  readonly type:
    | "boolean"
    | "integer"
    | "count"
    | "number"
    | "string"
    | "path"
    | "duration"
    | "size"
    | "list"
    | "variables";
  /** As an option in code would give it. Without one the value is null until it is set. */
  readonly default?: string | number | boolean | readonly string[] | null;
  readonly description?: string;
  /** The only values that a `string` key takes. */
  readonly choices?: readonly string[];
  /** Keeps the value out of messages and of `commyard config`. */
  readonly secret?: boolean;
  /** Puts the key in a built-in section that the backend reads, in place of `plugins.NAME`. */
  readonly section?: (typeof SHARED_SECTIONS)[number];
  /** For a `boolean` key: turning it on contradicts a `protocol` setting that lacks this protocol. */
  readonly asksFor?: string;
  /** For a `variables` key: what the names of the library's variables start with. */
  readonly prefix?: string;
  /** The keys of Dask's settings that set this one, strongest first. */
  readonly dask?: readonly string[];
}

/** Each package's `settings` declaration, unchecked, by the name in its manifest. */
export type PluginManifests = Readonly<Record<string, unknown>>;

const SHARED_SECTIONS = ["tls", "ucx", "ws"] as const;

const TYPES = new Map<unknown, SettingType>([
  ["boolean", flag],
  ["integer", integer(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)],
  ["count", integer(0)],
  ["number", decimal],
  ["string", text()],
  ["path", path],
  ["duration", duration({ allowZero: true })],
  ["size", size(0)],
  ["list", list(text())],
  ["variables", variableValue],
]);
const FIELDS = [
  "type",
  "default",
  "description",
  "choices",
  "secret",
  "section",
  "asksFor",
  "prefix",
  "dask",
];

function typeOf({ type, choices }: Readonly<Record<string, unknown>>): SettingType {
  const named = TYPES.get(type);
  if (!named) throw new TypeError(`its type must be one of ${[...TYPES.keys()].join(", ")}`);
  if (choices === undefined) return named;
  if (type === "string" && Array.isArray(choices)) return choice(choices.map(String));
  throw new TypeError("choices must be a list, on a key of type string");
}

function declareKey(name: string, declared: unknown): Key {
  if (!/^[a-z][a-z\d]*(-[a-z][a-z\d]*)*$/.test(kebabCase(name))) {
    throw new TypeError("its name must be words joined by hyphens");
  }
  if (!isTree(declared)) throw new TypeError('it must be an object such as { "type": "integer" }');
  const stray = Object.keys(declared).find((field) => !FIELDS.includes(field));
  if (stray) throw new TypeError(`${quote(stray)} is not one of ${FIELDS.join(", ")}`);
  const type = { ...typeOf(declared), isSecret: () => Boolean(declared.secret) };
  const details = {
    description: typeof declared.description === "string" ? declared.description : "",
    ...(typeof declared.asksFor === "string" && { asksFor: declared.asksFor }),
    dask: [declared.dask ?? []].flat().map(String),
  };
  if (declared.type === "variables") {
    const prefix = kebabCase(textOf(declared.prefix));
    const entryName = (written: string): string => {
      const entry = kebabCase(written);
      return entry.startsWith(prefix) ? entry.slice(prefix.length) : entry;
    };
    return mapKey(type, { ...details, entryName });
  }
  return (declared.default ?? null) === null
    ? optionalKey(type, details)
    : key(type, { ...details, default: declared.default });
}

function sharedSectionOf({ section }: PluginKey): PluginKey["section"] {
  if (section === undefined || SHARED_SECTIONS.includes(section)) return section;
  throw new TypeError(`its section must be one of ${SHARED_SECTIONS.join(", ")}`);
}

/** The built-in keys, with those of manifests that nobody has checked yet. */
export function schemaWith(manifests: PluginManifests): Section {
  const plugins: Record<string, Section> = {};
  const tree: Record<string, Key | Section> = { ...schema, plugins };
  for (const [backend, settings] of Object.entries(manifests)) {
    if (settings === undefined) continue;
    let subject = "its settings";
    try {
      if (!isTree(settings)) throw new TypeError("they must be an object of keys");
      if (Object.keys(settings).length === 0) plugins[backend] = {};
      for (const [name, declared] of Object.entries(settings)) {
        subject = `the setting ${quote(name)}`;
        const added = { [camelCase(name)]: declareKey(name, declared) };
        const section = sharedSectionOf(declared as PluginKey);
        if (section === undefined) plugins[backend] = { ...plugins[backend], ...added };
        else {
          const known = isKey(tree[section]!) ? {} : tree[section];
          // A key that is already there keeps its meaning.
          tree[section] = { ...known, ...added, ...known };
        }
      }
    } catch (error) {
      throw new CommError(
        "ERR_BAD_CONFIG",
        `The backend ${quote(backend)} declares ${subject} wrongly: ${messageOf(error)}. Correct "settings" in its manifest, or remove the backend.`,
      );
    }
  }
  return tree;
}
