/** Dask's call protocol is loaded when a peer appears that does not offer the native one. */
export function loadDaskCalls(): Promise<typeof import("./index.ts")> {
  return import("./index.ts");
}
