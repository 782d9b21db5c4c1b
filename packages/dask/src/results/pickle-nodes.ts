import type { PickleNode } from "@commyard/core/internal";

/** Among the parts of a parsed pickle, all objects but bytes are nodes. */
export function isNode(part: unknown): part is PickleNode {
  return typeof part === "object" && part !== null && !ArrayBuffer.isView(part);
}

/** The name of a class, or of an instance's class, as a traceback would print it. */
export function classNameOf(node: PickleNode): string {
  return node.className.replace(/^(builtins|__main__)\./, "");
}

/** An entry of a dict, or an attribute of an object. */
export function attributeOf(part: unknown, name: string): unknown {
  if (!isNode(part)) return undefined;
  const { entries } = isNode(part.state) ? part.state : part;
  const at = entries.findIndex((key, index) => index % 2 === 0 && key === name);
  return at < 0 ? undefined : entries[at + 1];
}
