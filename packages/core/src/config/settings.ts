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
import { checkConflicts, type RankedAssignment } from "./conflicts.ts";
import type { Environment } from "./environment.ts";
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

/** The effective configuration, and where each value came from. Keys are as in `ucx.cuda-copy`. */
export interface Settings {
  readonly config: Config;
  /** Each file that was read, weakest first, and each that was passed over. */
  readonly files: readonly FileRecord[];
  /** Words that can follow "from" in a message. */
  sourceOf(key: string): string;
  /** Whether any layer gives the key a value; for a section, any key in it. */
  isSet(key: string): boolean;
  /** Whether the key is set, and only by Dask's files and variables. */
  isFromDask(key: string): boolean;
  /** The keys that are set to true, and are off by default. */
  switchesOn(): string[];
  /** Throws for a bad value of Dask's in these sections, which matters only once they are used. */
  checkUsable(sections: readonly string[]): void;
  /** These settings with one more layer, the strongest. */
  with(overrides: ConfigOptions | undefined): Settings;
  /** Every key, or those at or under `key`, which must exist. */
  entries(key?: string): SettingEntry[];
}

/** A frozen copy of `tree` with one value replaced, or removed if undefined. The rest is shared. */
function replaceAt(tree: Tree, [name = "", ...rest]: readonly string[], value: unknown): Tree {
  const copy = { ...tree };
  if (rest.length > 0) copy[name] = replaceAt(tree[name] as Tree, rest, value);
  else if (value === undefined) delete copy[name];
  else copy[name] = value;
  return Object.freeze(copy);
}

interface State {
  readonly root: SchemaNode;
  readonly env: Environment;
  readonly config: Config;
  readonly files: readonly FileRecord[];
  /** Why Dask's value for a key was left out. */
  readonly unusable: ReadonlyMap<string, CommError>;
  readonly inForce?: ReadonlyMap<string, RankedAssignment>;
  readonly strength?: number;
}

export class LayeredSettings implements Settings {
  readonly config: Config;
  readonly files: readonly FileRecord[];
  readonly #state: State;
  readonly #root: SchemaNode;
  readonly #inForce: ReadonlyMap<string, RankedAssignment>;

  constructor(state: State) {
    this.config = state.config;
    this.files = state.files;
    this.#state = state;
    this.#root = state.root;
    this.#inForce = state.inForce ?? new Map();
  }

  /** Adds stronger layers, weakest first. Only the outcome must be free of conflicts. */
  withLayers(layers: readonly (readonly Assignment[])[]): LayeredSettings {
    const inForce = new Map(this.#inForce);
    let tree = this.config as unknown as Tree;
    let { strength = 0 } = this.#state;
    for (const layer of layers) {
      strength++;
      for (const assignment of layer) {
        const { name, node, entry, value } = assignment;
        if (value === null) inForce.delete(name);
        else inForce.set(name, { ...assignment, strength });
        tree =
          entry === undefined
            ? replaceAt(tree, node.properties, value ?? defaultOf(node.key))
            : replaceAt(tree, [...node.properties, entry], value ?? undefined);
      }
    }
    const config = tree as unknown as Config;
    checkConflicts(config, inForce);
    return new LayeredSettings({ ...this.#state, config, inForce, strength });
  }

  with(overrides: ConfigOptions | undefined): Settings {
    if (overrides === undefined) return this;
    const layer = { ...optionsLayer, env: this.#state.env };
    const assignments = readTree(this.#root, { tree: overrides, layer });
    return assignments.length === 0 ? this : this.withLayers([assignments]);
  }

  sourceOf(key: string): string {
    const sources = new Set(this.#assignmentsAt(key).map(({ source }) => source));
    return [...sources].join(" and ") || "the default";
  }

  isSet(key: string): boolean {
    return this.#assignmentsAt(key).length > 0;
  }

  isFromDask(key: string): boolean {
    const assignments = this.#assignmentsAt(key);
    return assignments.length > 0 && assignments.every(({ origin }) => origin.dialect === "dask");
  }

  switchesOn(): string[] {
    return [...this.#inForce.values()]
      .filter(({ node, value }) => value === true && node.key.default !== true)
      .map(({ name }) => name);
  }

  checkUsable(sections: readonly string[]): void {
    for (const [key, error] of this.#state.unusable) {
      if (!this.isSet(key) && sections.some((section) => isWithin(key, section))) throw error;
    }
  }

  entries(key?: string): SettingEntry[] {
    const all = this.#allEntries();
    if (key === undefined) return all;
    const name = kebabCase(key);
    const selected = all.filter((entry) => isWithin(entry.key, name));
    if (selected.length > 0) return selected;
    const meant = suggestKey(this.#root, name);
    throw badConfig(`There is no setting ${quote(key)}.${meant ? ` Did you mean ${meant}?` : ""}`);
  }

  #allEntries(): SettingEntry[] {
    return keysUnder(this.#root).flatMap((node): SettingEntry[] | SettingEntry => {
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
