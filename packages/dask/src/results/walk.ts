import { types } from "node:util";
import { isPlainObject } from "@commyard/core/internal";

/**
 * Gives `value` with a replacement for each object for which `replace` has one. Containers that
 * have come from the cluster are changed in place.
 */
export function replaceIn(value: unknown, replace: (part: object) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const replacement = replace(value);
  if (replacement !== undefined) return replacement;
  const inside = (part: unknown) => replaceIn(part, replace);
  if (Array.isArray(value)) for (let at = 0; at < value.length; at++) value[at] = inside(value[at]);
  else if (types.isSet(value)) return new Set([...value].map(inside));
  else if (types.isMap(value)) for (const [key, part] of value) value.set(key, inside(part));
  else if (isPlainObject(value))
    for (const key of Object.keys(value)) value[key] = inside(value[key]);
  return value;
}
