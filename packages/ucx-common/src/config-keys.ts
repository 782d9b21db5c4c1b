import type {} from "@commyard/core/backend";

declare module "@commyard/core/backend" {
  /** The keys that the manifests of ucxx and ucx-legacy add to the `ucx` section. */
  interface SectionConfig {
    ucx: { socketGuard: boolean | null };
  }
}
