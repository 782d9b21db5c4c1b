import type { Frame } from "../contract.ts";

/** A serialized Python value: a header and its data frames. */
export interface Payload {
  readonly marker: "__Serialized__" | "__Pickled__";
  readonly header: Readonly<Record<string, unknown>>;
  readonly frames: readonly Frame[];
}
