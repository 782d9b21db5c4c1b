import { quote } from "../errors.ts";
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
import { isWithin, kebabCase, keysUnder, type KeyNode, type SchemaNode } from "./schema.ts";
import type { Config, ConfigOptions } from "./types.ts";
import type { Written } from "./value-types.ts";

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
  /** Words that can follow "from" in a message. */
  sourceOf(key: string): string;
  /** Whether any layer gives the key a value; for a section, any key in it. */
  isSet(key: string): boolean;
  /** These settings under one more, strongest layer. */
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

export class LayeredSettings implements Settings {
  readonly config: Config;
  readonly #root: SchemaNode;
  readonly #inForce: ReadonlyMap<string, RankedAssignment>;
  readonly #strength: number;

  constructor(
    root: SchemaNode,
    config: Config,
    inForce: ReadonlyMap<string, RankedAssignment> = new Map(),
    strength = 0,
  ) {
    this.config = config;
    this.#root = root;
    this.#inForce = inForce;
    this.#strength = strength;
  }

  /** Lays further layers on top, weakest first. Only the outcome must be free of conflicts. */
  under(layers: readonly (readonly Assignment[])[]): LayeredSettings {
    const inForce = new Map(this.#inForce);
    let tree = this.config as unknown as Tree;
    let strength = this.#strength;
    for (const layer of layers) {
      strength++;
      for (const assignment of layer) {
        const { name, node, entry, value } = assignment;
        if (value === null) inForce.delete(name);
        else inForce.set(name, { ...assignment, strength });
        tree =
          entry === undefined
            ? replaceAt(tree, node.properties, value ?? node.key.default)
            : replaceAt(tree, [...node.properties, entry], value ?? undefined);
      }
    }
    const config = tree as unknown as Config;
    checkConflicts(config, inForce);
    return new LayeredSettings(this.#root, config, inForce, strength);
  }

  with(overrides: ConfigOptions | undefined): Settings {
    const layer = readTree(this.#root, overrides, optionsLayer);
    return layer.length === 0 ? this : this.under([layer]);
  }

  sourceOf(key: string): string {
    const sources = new Set(this.#assignmentsAt(key).map(({ source }) => source));
    return [...sources].join(" and ") || "the default";
  }

  isSet(key: string): boolean {
    return this.#assignmentsAt(key).length > 0;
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
      const value = node.key.entryName ? null : show(node, undefined, node.key.default);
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
