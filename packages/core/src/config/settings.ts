import { isDeepStrictEqual } from "node:util";
import { type CommError, quote } from "../errors.ts";
import {
  badConfig,
  HIDDEN,
  isSecret,
  optionsLayer,
  readTree,
  suggestKey,
  type Assignment,
  type Tree,
} from "./assignments.ts";
import { checkConflicts, type InForce } from "./conflicts.ts";
import type { FileRecord } from "./file.ts";
import {
  defaultOf,
  isWithin,
  kebabCase,
  keysUnder,
  type KeyNode,
  type SchemaNode,
} from "./schema.ts";
import type { Config, ConfigOptions } from "./types.ts";
import type { Written } from "./setting-types.ts";

export interface SettingEntry {
  readonly key: string;
  /** As a file would have it, such as `30s`. A secret is replaced by `(hidden)`. */
  readonly value: Written;
  readonly source: string;
  readonly isSet: boolean;
}

function pathOf({ node, entry }: Assignment): readonly string[] {
  return entry === undefined ? node.properties : [...node.properties, entry];
}

/** A frozen copy of `tree` with one value replaced, or removed if undefined. The rest is shared. */
function replaceAt(tree: Tree, [name = "", ...rest]: readonly string[], value: unknown): Tree {
  const copy = { ...tree };
  if (rest.length > 0) copy[name] = replaceAt(tree[name] as Tree, rest, value);
  else if (value === undefined) delete copy[name];
  else copy[name] = value;
  return Object.freeze(copy);
}

/** What stays the same when layers are added. */
interface Base {
  readonly root: SchemaNode;
  readonly env: NodeJS.ProcessEnv;
  readonly files: readonly FileRecord[];
  /** Bad values that were left out, because they matter only to some protocols. */
  readonly unusable: ReadonlyMap<string, CommError>;
}

/** The effective configuration, and where each value came from. Keys are as in `ucx.cuda-copy`. */
export class Settings {
  readonly config: Config;
  readonly #base: Base;
  readonly #inForce: InForce;
  readonly #layerCount: number;

  constructor(base: Base, config: Config, inForce: InForce = new Map(), layerCount = 0) {
    this.config = config;
    this.#base = base;
    this.#inForce = inForce;
    this.#layerCount = layerCount;
  }

  /** Each file that was read, weakest first, and each that was passed over. */
  get files(): readonly FileRecord[] {
    return this.#base.files;
  }

  /** Adds stronger layers, weakest first. Only the outcome must be free of conflicts. */
  withLayers(layers: readonly (readonly Assignment[])[]): Settings {
    const inForce = new Map(this.#inForce);
    let tree = this.config as unknown as Tree;
    let strength = this.#layerCount;
    for (const layer of layers) {
      strength++;
      for (const assignment of layer) {
        const { name, node, entry, value } = assignment;
        if (value === null) inForce.delete(name);
        else inForce.set(name, { ...assignment, strength });
        const fallback = entry === undefined ? defaultOf(node.key) : undefined;
        tree = replaceAt(tree, pathOf(assignment), value ?? fallback);
      }
    }
    const config = tree as unknown as Config;
    checkConflicts(config, inForce);
    return new Settings(this.#base, config, inForce, strength);
  }

  /** These settings with one more layer, the strongest. */
  with(overrides: ConfigOptions | undefined, sourceOf = optionsLayer.sourceOf): Settings {
    if (overrides === undefined) return this;
    const layer = { ...optionsLayer, env: this.#base.env, sourceOf };
    const assignments = readTree(this.#base.root, { tree: overrides, layer });
    return assignments.length === 0 ? this : this.withLayers([assignments]);
  }

  /** Words that can follow "from" in a message. */
  sourceOf(key: string): string {
    const sources = new Set(this.#assignmentsAt(key).map(({ source }) => source));
    return [...sources].join(" and ") || "the default";
  }

  /** Whether any layer gives the key a value; for a section, any key in it. */
  isSet(key: string): boolean {
    return this.#assignmentsAt(key).length > 0;
  }

  /** Whether the key is set, and only by Dask's files and variables. */
  isFromDask(key: string): boolean {
    const assignments = this.#assignmentsAt(key);
    return assignments.length > 0 && assignments.every(({ origin }) => origin.dialect === "dask");
  }

  /** The keys that are set to true, and are off by default. */
  switchesOn(): string[] {
    return [...this.#inForce.values()]
      .filter(({ node, value }) => value === true && node.key.default !== true)
      .map(({ name }) => name);
  }

  /** The effective value of the key that an assignment is for. */
  valueFor(assignment: Assignment): unknown {
    return pathOf(assignment).reduce<unknown>((tree, name) => (tree as Tree)[name], this.config);
  }

  /** The keys that have other values in `earlier`, to which these settings have added layers. */
  changedSince(earlier: Settings): string[] {
    if (earlier === this) return [];
    return [...new Map([...earlier.#inForce, ...this.#inForce]).values()]
      .filter((one) => !isDeepStrictEqual(earlier.valueFor(one), this.valueFor(one)))
      .map(({ name }) => name);
  }

  /** Throws if a bad value was left out of these sections, which are now to be used. */
  checkUsable(sections: readonly string[]): void {
    for (const [key, error] of this.#base.unusable) {
      if (!this.isSet(key) && sections.some((section) => isWithin(key, section))) throw error;
    }
  }

  /** Every key, or those at or under `key`, which must exist. */
  entries(key?: string): SettingEntry[] {
    const all = this.#allEntries();
    if (key === undefined) return all;
    const name = kebabCase(key);
    const selected = all.filter((entry) => isWithin(entry.key, name));
    if (selected.length > 0) return selected;
    const meant = suggestKey(this.#base.root, name);
    throw badConfig(`There is no setting ${quote(key)}.${meant ? ` Did you mean ${meant}?` : ""}`);
  }

  #allEntries(): SettingEntry[] {
    return keysUnder(this.#base.root).flatMap((node): SettingEntry[] | SettingEntry => {
      const assignments = this.#assignmentsAt(node.name);
      if (assignments.length > 0) {
        return assignments.map(({ name, entry, value, source }) => ({
          key: name,
          value: show(node, entry, value),
          source,
          isSet: true,
        }));
      }
      const value = node.key.entryName ? null : show(node, undefined, defaultOf(node.key));
      return { key: node.name, value, source: "the default", isSet: false };
    });
  }

  #assignmentsAt(key: string): Assignment[] {
    const name = kebabCase(key);
    const exact = this.#inForce.get(name);
    if (exact) return [exact];
    return [...this.#inForce.values()].filter((each) => isWithin(each.name, name));
  }
}

function show(node: KeyNode, entry: string | undefined, value: unknown): Written {
  if (value === null) return null;
  return isSecret(node, entry, value) ? HIDDEN : node.key.type.format(value);
}
