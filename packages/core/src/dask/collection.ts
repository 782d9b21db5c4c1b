import { malformed } from "../codec/errors.ts";
import type { Payload } from "./payload.ts";

/** Decodes a list, tuple, set or dict whose items Python serialized one by one. */
export function decodeCollection(
  { header, frames }: Payload,
  decodeItem: (item: Payload) => unknown,
): unknown {
  const { "sub-headers": headers, "frame-lengths": counts, "type-serialized": kind } = header;
  if (!Array.isArray(headers) || !Array.isArray(counts) || headers.length !== counts.length) {
    throw malformed("a collection does not have a header and a frame count for each item");
  }
  const keys: unknown[] = [];
  let next = 0;
  const items = headers.map((itemHeader: unknown, index) => {
    const count: unknown = counts[index];
    const fits =
      typeof count === "number" &&
      Number.isInteger(count) &&
      count >= 0 &&
      next + count <= frames.length;
    if (!fits || typeof itemHeader !== "object" || itemHeader === null) {
      throw malformed("a collection's items do not match its frames");
    }
    const { key, ...ownHeader } = itemHeader as Record<string, unknown>;
    if (kind === "dict" && key === undefined) throw malformed("an item of a dict has no key");
    keys.push(key);
    const item = decodeItem({
      marker: "__Serialized__",
      header: ownHeader,
      frames: frames.slice(next, (next += count)),
    });
    // Handled below, unless a later item turns out to be malformed.
    if (item instanceof Promise) item.catch(() => {});
    return item;
  });
  if (!items.some((item) => item instanceof Promise)) return assemble(kind, keys, items);
  return Promise.all(items).then((settled) => assemble(kind, keys, settled));
}

function assemble(kind: unknown, keys: readonly unknown[], items: unknown[]): unknown {
  if (kind === "set") return new Set(items);
  if (kind !== "dict") return items;
  const entries = keys.map((key, index) => [key, items[index]] as [string, unknown]);
  return keys.every((key) => typeof key === "string")
    ? Object.fromEntries(entries)
    : new Map(entries);
}
