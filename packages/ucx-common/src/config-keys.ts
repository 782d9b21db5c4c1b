import type {} from "@commyard/core/backend";

declare module "@commyard/core/backend" {
  /** The keys that the manifests of ucxx and ucx-legacy declare. */
  interface SectionConfig {
    ucx: {
      readonly tcp: boolean | null;
      readonly nvlink: boolean | null;
      readonly infiniband: boolean | null;
      readonly rdmacm: boolean | null;
      readonly cudaCopy: boolean | null;
      readonly multiBuffer: boolean;
      readonly environment: Readonly<Record<string, string>>;
      readonly library: string | null;
      readonly spin: number;
      readonly fastWire: boolean;
      readonly sharedMemory: boolean;
      readonly maxPrivateWorkers: number;
      readonly socketGuard: boolean | null;
    };
  }
}
