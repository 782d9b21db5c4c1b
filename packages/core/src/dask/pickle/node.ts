/**
 * What a pickle says of one container or object, with nothing looked up or called. Numbers, text,
 * bytes and None are JavaScript values as they are.
 */
export class PickleNode {
  /** `global` names a class or function. `call` is what calling one, or its `__new__`, would give. */
  readonly kind: "list" | "tuple" | "set" | "dict" | "global" | "call";
  /** For a `global` and a `call`: the qualified name, such as `datetime.date`. */
  readonly name: string;
  readonly args: readonly unknown[];
  /** What was appended or added. */
  items: unknown[];
  /** What was assigned: keys and values in turn. */
  entries: unknown[] = NONE;
  /** The argument for `__setstate__`. */
  state: unknown = undefined;
  /** The value that it was read as, once `height` is above 0. */
  value: unknown = undefined;
  /** How many levels that value has. It is -1 while the value is being built. */
  height = 0;

  constructor(kind: PickleNode["kind"], items = NONE, name = "", args: readonly unknown[] = NONE) {
    this.kind = kind;
    this.items = items;
    this.name = name;
    this.args = args;
  }

  /** The qualified name of the class that this is, or else that this is an instance of. */
  get className(): string {
    const { kind, name, args } = this;
    if (kind !== "global" && kind !== "call") return `builtins.${kind}`;
    // cloudpickle sends a script's class whole, as a call whose first text argument is its name.
    const isClass = name.startsWith("cloudpickle.") && name.includes("._make_skeleton_");
    const own = isClass ? args.slice(0, 2).find((arg) => typeof arg === "string") : undefined;
    return own === undefined ? name : `__main__.${own.slice(0, 1024)}`;
  }
}

/** Shared by every node that has no such part, so it is replaced and never added to. */
export const NONE: unknown[] = [];

/** A number where that is exact. */
export function narrowInteger(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function isNode(value: unknown, ...kinds: PickleNode["kind"][]): value is PickleNode {
  return value instanceof PickleNode && kinds.includes(value.kind);
}

/** The items of a tuple or list, and none for anything else. */
export function itemsOf(value: unknown): readonly unknown[] {
  return isNode(value, "tuple", "list") ? value.items : NONE;
}
