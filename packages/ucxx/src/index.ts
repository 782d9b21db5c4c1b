// This form of import stays in the declarations, where it types the keys that the manifest adds.
import "@commyard/ucx-common";
import type { Backend, BackendContext } from "@commyard/core/backend";
import {
  descriptorLayout,
  Engine,
  FEATURE,
  loadUcx,
  multiBufferLayout,
  UcxBackend,
  type UcxSettings,
} from "@commyard/ucx-common";
import { listenerDialect } from "./listener-dialect.ts";

/** UCXX also asks for active messages and RMA, which Dask's traffic never uses. */
const FEATURES = FEATURE.tag | FEATURE.stream | FEATURE.wakeup;

/** What UCXX sets when it is imported, for UCX 1.`minor`. */
function defaults(minor: number): UcxSettings {
  const staging: UcxSettings =
    minor >= 18
      ? { RNDV_FRAG_MEM_TYPES: "cuda" }
      : { RNDV_FRAG_MEM_TYPE: "cuda", PROTO_ENABLE: "n" };
  return { RNDV_THRESH: "8192", MAX_RNDV_RAILS: "1", ...staging };
}

/** Starts UCX with the dialect and defaults of UCXX 0.46 and later. */
export async function initialize(context: BackendContext): Promise<Backend> {
  const ucx = await loadUcx(context);
  const engine = new Engine(ucx, FEATURES, defaults(ucx.library.minor));
  return new UcxBackend(engine, listenerDialect, (config) =>
    config.ucx.multiBuffer ? multiBufferLayout : descriptorLayout,
  );
}
