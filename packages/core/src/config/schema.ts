import type { SettingType } from "./setting-types.ts";

interface Details {
  /** For the manual and for editors. */
  readonly description: string;
  /** The Dask keys that set this one, strongest first. */
  readonly dask?: readonly string[];
  /** For a flag: turning it on asks for this protocol, or for one whose name starts with it. */
  readonly asksFor?: string;
}

export interface Key<Value = unknown, Input = unknown> extends Details {
  readonly type: SettingType;
  readonly default: Value;
  /** The default in this process, where that differs from the one that the manual shows. */
  readonly defaultHere?: () => Value;
  /** Present on a key that maps the user's own names to values: the one spelling of a name. */
  readonly entryName?: (written: string) => string;
  /** The map also takes maps, whose entries it keeps under dotted names. */
  readonly nests?: boolean;
  /** Never present: it only carries the type. */
  readonly input?: Input;
}

/** Keys and further sections, under the camelCase names that code uses. */
export interface Section {
  readonly [name: string]: Key | Section;
}

export type ValuesOf<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Key<infer Value> ? Value : ValuesOf<Tree[Name]>;
};

export type OptionsOf<Tree> = {
  readonly [Name in keyof Tree]?:
    | (Tree[Name] extends Key<unknown, infer Input> ? Input | null : OptionsOf<Tree[Name]>)
    | undefined;
};

/** A key that always has a value. The default is written as a user would write it. */
export function key<Value, Input>(
  type: SettingType<Value, Input>,
  details: Details & { readonly default: NoInfer<Input> },
): Key<Value, Input> {
  const value = type.parse(details.default, { dialect: "code" });
  if (value === undefined || value === null)
    throw new TypeError(`its default must be ${type.expects}`);
  return { ...details, type, default: value };
}

/** A key that is null until it is set. */
export function optionalKey<Value, Input>(
  type: SettingType<Value, Input>,
  details: Details,
): Key<Value | null, Input> {
  return { ...details, type, default: null };
}

/** A key that holds a map. Layers merge entry by entry, and each entry has its own source. */
export function mapKey<Value, Input>(
  type: SettingType<Value, Input>,
  details: Details & Pick<Key, "nests"> & Required<Pick<Key, "entryName">>,
): Key<Readonly<Record<string, Value>>, Readonly<Record<string, Input | null | undefined>>> {
  return { ...details, type, default: Object.freeze({}) };
}

export function defaultOf(node: Key): unknown {
  return node.defaultHere?.() ?? node.default;
}

export function isKey(node: Key | Section): node is Key {
  return typeof node.description === "string";
}

export function kebabCase(name: string): string {
  return name
    .trim()
    .replace(/([a-z\d])([A-Z])/g, "$1-$2")
    .replaceAll("_", "-")
    .toLowerCase();
}

export function camelCase(name: string): string {
  return kebabCase(name).replace(/-(.)/g, (_, first: string) => first.toUpperCase());
}

export function isWithin(name: string, section: string): boolean {
  return name === section || name.startsWith(`${section}.`);
}

/** A key or a section, in its place in the tree. */
export interface SchemaNode {
  /** As files and messages spell it, such as `ucx.cuda-copy`. Empty at the root. */
  readonly name: string;
  /** The properties that lead to it in a `Config`. */
  readonly properties: readonly string[];
  /** Absent on a section. */
  readonly key?: Key;
  /** By kebab-case name. */
  readonly children: ReadonlyMap<string, SchemaNode>;
}

export type KeyNode = SchemaNode & { readonly key: Key };

export function indexSchema(node: Key | Section, properties: readonly string[] = []): SchemaNode {
  const name = properties.map(kebabCase).join(".");
  const children = new Map<string, SchemaNode>();
  if (isKey(node)) return { name, properties, key: node, children };
  for (const [property, child] of Object.entries(node)) {
    children.set(kebabCase(property), indexSchema(child, [...properties, property]));
  }
  return { name, properties, children };
}

export function keysUnder(node: SchemaNode): KeyNode[] {
  return node.key ? [node as KeyNode] : [...node.children.values()].flatMap(keysUnder);
}

export function defaultsOf<Tree extends Section>(section: Tree): ValuesOf<Tree> {
  const values = Object.entries(section).map(([name, node]): [string, unknown] => [
    name,
    isKey(node) ? defaultOf(node) : defaultsOf<Section>(node),
  ]);
  return Object.freeze(Object.fromEntries(values)) as ValuesOf<Tree>;
}
