import type { UcxSettings } from "./settings.ts";

/** The record that opens a connection: UCX-Py's has 24 bytes, and UCXX's (0.46 on) has 16. */
export type Dialect = "ucx-py" | "ucxx";

/** What tells the two UCX backends apart. */
export interface Generation {
  /** What its listeners speak. A dialer answers in whichever dialect it hears. */
  readonly dialect: Dialect;
  readonly hasMultiBuffer: boolean;
  /** Weaker than anything the user sets. `minor` is that of the loaded UCX 1.x. */
  defaults(minor: number): UcxSettings;
}

/** The UCX settings that both Python libraries start from. */
export function pythonDefaults(minor: number): UcxSettings {
  return {
    RNDV_THRESH: "8192",
    MAX_RNDV_RAILS: "1",
    ...(minor >= 18
      ? { RNDV_FRAG_MEM_TYPES: "cuda" }
      : { RNDV_FRAG_MEM_TYPE: "cuda", PROTO_ENABLE: "n" }),
  };
}
