// This form of import stays in the declarations, where it types the keys that the manifest adds.
import "@commyard/ucx-common";
import type { Backend, BackendContext, Config } from "@commyard/core/backend";
import {
  type DaskLayout,
  descriptorLayout,
  Engine,
  FEATURE,
  loadUcx,
  UcxBackend,
  type UcxSettings,
} from "@commyard/ucx-common";
import { listenerDialect } from "./listener-dialect.ts";

/** The stream carries the opening record, and tags the messages and UCX-Py's control message. */
const FEATURES = FEATURE.stream | FEATURE.tag | FEATURE.wakeup;

/** What UCX-Py sets when it is imported, for UCX 1.`minor`. */
function defaults(minor: number): UcxSettings {
  return {
    RNDV_THRESH: "8192",
    MAX_RNDV_RAILS: "1",
    [minor >= 18 ? "RNDV_FRAG_MEM_TYPES" : "RNDV_FRAG_MEM_TYPE"]: "cuda",
    ...(minor < 18 && { PROTO_ENABLE: "n" }),
  };
}

/** Starts UCX with the dialect and defaults of UCX-Py. */
export async function initialize(context: BackendContext): Promise<Backend> {
  const layoutFor = (config: Config): DaskLayout => {
    if (config.ucx.multiBuffer) {
      context.warn({
        code: "COMMYARD_UCX_SETTING_IGNORED",
        subject: "ucx.multi-buffer",
        message: "ucx.multi-buffer has no effect: UCX-Py has no such mode. Use ucxx:// for it.",
      });
    }
    return descriptorLayout;
  };
  const ucx = await loadUcx(context);
  const engine = new Engine(ucx, FEATURES, defaults(ucx.library.minor));
  return new UcxBackend(engine, listenerDialect, layoutFor);
}
