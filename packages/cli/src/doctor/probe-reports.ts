import type { Failure } from "../output.ts";
import type { Facts } from "./finding.ts";

/** `both` listens and dials in one process, for transports that may not work between two. */
export type ProbeRole = "listen" | "dial" | "both";

/** What a probe process tells the doctor, as it goes. */
export type ProbeReport =
  | { readonly kind: "step"; readonly step: string }
  | { readonly kind: "facts"; readonly facts: Facts; readonly cudaContext: string | undefined }
  | { readonly kind: "warning"; readonly code: string; readonly message: string }
  | { readonly kind: "listening"; readonly address: string }
  | { readonly kind: "passed"; readonly transports: readonly string[] }
  | { readonly kind: "failed"; readonly failure: Failure };
