import { requireDescriptors } from "../descriptors.ts";
import type { PeerProtocol } from "../session/protocol.ts";
import type * as Protocol from "./protocol.ts";

let loading: Promise<typeof Protocol> | undefined;

/** A program that never meets a Dask peer never loads the code for one. */
export const daskProtocol: PeerProtocol = {
  recognises: ({ commyard }) => commyard === undefined,
  async agree(_greeting, _features, config) {
    // Node never retries an import that has failed.
    if (loading === undefined) requireDescriptors("Cannot load the code for a Dask peer");
    const { daskTerms } = await (loading ??= import("./protocol.ts"));
    return daskTerms(config);
  },
};
