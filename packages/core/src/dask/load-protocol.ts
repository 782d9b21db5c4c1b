import { requireDescriptors } from "../descriptors.ts";
import type * as Protocol from "./dialect.ts";

let loading: Promise<typeof Protocol> | undefined;

/** A program that never meets a Dask peer never loads the code for one. */
export function loadDaskProtocol(): Promise<typeof Protocol> {
  // Node never retries an import that has failed.
  if (loading === undefined) requireDescriptors("Cannot load the code for a Dask peer");
  return (loading ??= import("./dialect.ts"));
}
