import type { Warning } from "../contract.ts";
import { warn } from "../diagnostics.ts";
import { CommError, messageOf, quote } from "../errors.ts";
import { nearest } from "./nearest.ts";
import { camelCase, kebabCase, keysUnder, type KeyNode, type SchemaNode } from "./schema.ts";
import type { Origin } from "./setting-types.ts";

export const HIDDEN = "(hidden)";

/** One checked value from one layer. */
export interface Assignment {
  /** The key's name, followed by the entry's for an entry of a map. */
  readonly name: string;
  readonly node: KeyNode;
  readonly entry: string | undefined;
  /** Null puts the key back to its default. */
  readonly value: unknown;
  readonly source: string;
  readonly origin: Origin;
}

/** A file, a variable or a set of options. */
export interface Layer extends Origin {
  /** Says where a value came from. `path` is spelled as it was written. */
  readonly sourceOf: (path: readonly string[]) => string;
  /** Set where other programs may use the same names, so that a name unlike any key only warns. */
  readonly sharesNames?: boolean;
  /** How to write a key's name here. */
  spell?(name: string): string;
}

/** Settings as they were written, and where. */
export interface UncheckedTree {
  readonly tree: unknown;
  readonly layer: Layer;
}

/** Receives the mistakes in a tree. If `refuse` returns, reading goes on with the next key. */
export interface Report {
  refuse(error: CommError): void;
  warn(warning: Warning): void;
  /** Sections whose package is absent, so that a name unlike any key may be one that it adds. */
  readonly unusedSections?: readonly string[];
}

const THROW: Report = {
  refuse(error) {
    throw error;
  },
  warn,
};

export type Tree = Readonly<Record<string, unknown>>;

export function isTree(value: unknown): value is Tree {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function badConfig(message: string, cause?: unknown): CommError {
  return new CommError("ERR_BAD_CONFIG", message, cause === undefined ? undefined : { cause });
}

function describeValue(raw: unknown): string {
  if (typeof raw === "string") return raw.includes("-----BEGIN") ? HIDDEN : quote(raw);
  if (Array.isArray(raw)) {
    const items = raw.slice(0, 8).map((item) => (Array.isArray(item) ? "…" : describeValue(item)));
    return `[${items.join(", ")}${raw.length > 8 ? ", …" : ""}]`;
  }
  if (typeof raw === "function") return "(a function)";
  return typeof raw === "object" && raw !== null ? "(an object)" : String(raw);
}

/** Whether a value must stay out of messages and listings. */
export function isSecret(node: KeyNode, entry: string | undefined, raw: unknown): boolean {
  if (entry !== undefined && /passw|secret|token|credential/.test(entry)) return true;
  const hasPassword = typeof raw === "string" && /^(\w+:\/\/)?[^/@\s]*:[^/@\s]+@/.test(raw);
  return hasPassword || (raw !== null && node.key.type.isSecret?.(raw) === true);
}

function isNull(raw: unknown, origin: Origin): boolean {
  const isWord = origin.dialect !== "code" && typeof raw === "string" && /^none$/i.test(raw);
  return raw === null || isWord;
}

/** Checks the value for one key, or for one entry of a map. */
export function assign(
  node: KeyNode,
  entry: string | undefined,
  raw: unknown,
  source: string,
  origin: Origin,
): Assignment {
  const name = entry === undefined ? node.name : `${node.name}.${entry}`;
  const { type } = node.key;
  if (node.key.entryName && entry === undefined) {
    throw badConfig(`Bad value for ${name}, from ${source}. It must map names to values.`);
  }
  const refuse = (why: string) => {
    const shown = isSecret(node, entry, raw) ? HIDDEN : describeValue(raw);
    return badConfig(`Bad value ${shown} for ${name}, from ${source}${why}.`);
  };
  let parsed: unknown;
  try {
    parsed = raw === null ? undefined : type.parse(raw, origin);
  } catch (error) {
    throw refuse(`: ${messageOf(error)}`);
  }
  if (parsed === undefined && !isNull(raw, origin)) throw refuse(`. It must be ${type.expects}`);
  return { name, node, entry, value: parsed ?? null, source, origin };
}

export function suggestKey(root: SchemaNode, name: string): string | undefined {
  // An unknown variable with no suggestion only warns. This mistake would leave a port open.
  if (/^secret-(file|path)$/.test(name)) return "secret";
  const keys = keysUnder(root).map((node) => node.name);
  const sections = keys.map((key) => key.replace(/\.[^.]*$/, ""));
  const leafOf = (key: string): string => key.slice(key.lastIndexOf(".") + 1);
  const wordsOf = (key: string): string => key.split(/[.-]/).sort().join("-");
  // A right name in the wrong section, or the right words in the wrong order.
  const misplaced = (): string | undefined => {
    const words = nearest(wordsOf(name), keys.map(wordsOf));
    return keys.find((key) => wordsOf(key) === words || leafOf(key) === leafOf(name));
  };
  const daskKey = keysUnder(root).find(({ key }) => key.dask?.map(leafOf).includes(leafOf(name)));
  return nearest(name, [...keys, ...sections]) ?? misplaced() ?? daskKey?.name;
}

/** Checks a tree of settings, whose names may be in any letter case, with `-`, `_` or dots. */
export function readTree(
  root: SchemaNode,
  { tree, layer }: UncheckedTree,
  report = THROW,
): Assignment[] {
  const assignments = new Map<string, Assignment>();
  const spell = (name: string): string => layer.spell?.(name) ?? name;
  attempt(() => read(root, tree, []));
  return [...assignments.values()];

  /** Keeps one key's mistake from hiding the next one's. */
  function attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!(error instanceof CommError)) throw error;
      report.refuse(error);
    }
  }

  function read(node: SchemaNode, raw: unknown, path: readonly string[]): void {
    if (raw === undefined) return;
    if (node.key && !node.key.entryName) return add(node as KeyNode, undefined, raw, path);
    if (raw === null) return;
    if (!isTree(raw)) throw notASection(node, raw, path);
    for (const [written, value] of Object.entries(raw)) {
      if (value === undefined) continue;
      attempt(() => {
        if (node.key) readEntry(node as KeyNode, written, value, [...path, written]);
        else readChild(node, written, value, [...path, written]);
      });
    }
  }

  function readEntry(
    node: KeyNode,
    written: string,
    value: unknown,
    path: readonly string[],
  ): void {
    const entry = node.key.entryName?.(written) ?? written;
    if (!/^[a-z\d][a-z\d+.-]*$/.test(entry)) {
      throw badConfig(
        `Bad name ${quote(written)} in ${node.name}, from ${layer.sourceOf(path)}. Use letters, digits and hyphens.`,
      );
    }
    if (!node.key.nests || !isTree(value)) return add(node, entry, value, path);
    for (const [name, inner] of Object.entries(value)) {
      readEntry(node, `${entry}.${name}`, inner, [...path, name]);
    }
  }

  function readChild(
    section: SchemaNode,
    written: string,
    value: unknown,
    path: readonly string[],
  ): void {
    const name = kebabCase(written);
    const child = section.children.get(written) ?? section.children.get(name);
    if (child) return read(child, value, path);
    const [first = "", ...rest] = written.split(".");
    const head = section.children.get(kebabCase(first));
    if (head) return read(head, { [rest.join(".")]: value }, path.with(-1, first));
    reportUnknown(section, name, value, path);
  }

  function add(
    node: KeyNode,
    entry: string | undefined,
    raw: unknown,
    path: readonly string[],
  ): void {
    const assignment = assign(node, entry, raw, layer.sourceOf(path), layer);
    const earlier = assignments.get(assignment.name);
    if (earlier) {
      throw badConfig(
        `${assignment.name} is set twice, by ${earlier.source} and by ${assignment.source}. Remove one.`,
      );
    }
    assignments.set(assignment.name, assignment);
  }

  function notASection(node: SchemaNode, raw: unknown, path: readonly string[]): CommError {
    const source = layer.sourceOf(path);
    if (node.name === "")
      return badConfig(`Bad settings from ${source}: expected keys and values.`);
    const example = node.key ? `${node.name}.name` : keysUnder(node)[0]?.name;
    // Text under the name of a section may well be meant for one of its secret keys.
    const shown =
      typeof raw === "string" && /^(tls|plugins)/.test(node.name) ? HIDDEN : describeValue(raw);
    return badConfig(
      `Bad value ${shown} for ${node.name}, from ${source}. It holds further keys${example ? `, such as ${spell(example)}` : ""}.`,
    );
  }

  function reportUnknown(
    section: SchemaNode,
    last: string,
    value: unknown,
    path: readonly string[],
  ): void {
    const name = section.name === "" ? last : `${section.name}.${last}`;
    const problem = `Unknown setting ${quote(name)}, from ${layer.sourceOf(path)}.`;
    const siblings = [...section.children.keys()];
    const sibling = section.children.get(nearest(last, siblings) ?? "");
    const onlyWarn = (consequence: string): void => {
      const message = `${problem} ${consequence}`;
      report.warn({ code: "COMMYARD_UNKNOWN_SETTING", subject: name, message });
    };
    if (section.name === "plugins") {
      // One site-wide file may serve applications that have different backends.
      const hint = sibling ? ` Did you mean ${spell(sibling.name)}?` : "";
      return onlyWarn(
        `No installed backend of that name declares settings, so it has no effect.${hint}`,
      );
    }
    const suggestion = sibling?.name ?? suggestKey(root, name);
    if (suggestion !== undefined) {
      throw badConfig(`${problem} Did you mean ${spell(suggestion)}?`);
    }
    if (report.unusedSections?.includes(section.name)) {
      return onlyWarn(`No installed backend reads ${section.name}, so it has no effect.`);
    }
    if (section.name !== "") {
      throw badConfig(`${problem} The keys of ${section.name} are ${siblings.join(", ")}.`);
    }
    const advice = "`commyard config` lists the keys.";
    if (!layer.sharesNames || isTree(value)) throw badConfig(`${problem} ${advice}`);
    onlyWarn(`It has no effect; ${advice}`);
  }
}

/** Says where an option came from, by its path, for a program that takes options in other forms. */
export type SourceOf = Layer["sourceOf"];

export const optionsLayer: Layer = {
  dialect: "code",
  sourceOf: (path) => (path.length > 0 ? `the option ${path.map(plain).join(".")}` : "the options"),
  spell: (name) => name.replace(/[^.]+$/, camelCase),
};

/** Quotes a name or a path for a message, unless all its characters are harmless. */
export function plain(text: string): string {
  return /^[\w./@+~-]+$/.test(text) ? text : quote(text);
}
