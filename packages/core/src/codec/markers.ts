import { processState } from "../process-state.ts";

/** Tags, between commyard peers, a value that msgpack alone would change. */
export const EXACT_MARKER = "__Js__";

/** Keys that make a peer take a map for something else. Dask has no way to escape them. */
export function isMarkerKey(key: string, exactTypes: boolean): boolean {
  return (
    key.charCodeAt(0) === 0x5f &&
    (key === "__Set__" ||
      key === "__Enum__" ||
      key === "__Serialized__" ||
      key === "__Pickled__" ||
      (exactTypes && key === EXACT_MARKER))
  );
}

/** Python enums arrive as their marker map, and may go back to Python as they came. */
export const receivedEnums = processState("enums.v1", () => new WeakSet<object>());

/** A marker makes two levels of msgpack of one level of the message. */
export function wireDepth(depthLimit: number): number {
  return 2 * depthLimit + 2;
}
