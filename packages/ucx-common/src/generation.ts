// The way in that the first release had. Backends built on it keep working.
import type { Backend, BackendContext } from "@commyard/core/backend";
import { type ListenerDialect, UcxBackend } from "./backend.ts";
import { Engine, FEATURE } from "./engine.ts";
import { loadUcx } from "./load.ts";
import { LANE } from "./native/endpoint.ts";
import type { UcxSettings } from "./settings.ts";
import { descriptorLayout } from "./wire/dask-layout.ts";
import { multiBufferLayout } from "./wire/multi-buffer.ts";
import {
  decodeRecord,
  type Dialect,
  encodeRecord,
  openLanes,
  randomTag,
} from "./wire/peer-info.ts";

/** Describes a backend to `startUcxBackend`. */
export interface Generation {
  /** What its listeners speak. A dialer answers in whichever dialect it hears. */
  readonly dialect: Dialect;
  readonly hasMultiBuffer: boolean;
  /** Weaker than anything the user sets. `minor` is that of the loaded UCX 1.x. */
  defaults(minor: number): UcxSettings;
}

/** The UCX settings that both Python libraries start from, for UCX 1.`minor`. */
export function pythonDefaults(minor: number): UcxSettings {
  return {
    RNDV_THRESH: "8192",
    MAX_RNDV_RAILS: "1",
    ...(minor >= 18
      ? { RNDV_FRAG_MEM_TYPES: "cuda" }
      : { RNDV_FRAG_MEM_TYPE: "cuda", PROTO_ENABLE: "n" }),
  };
}

/** Starts a backend from a description alone. A new backend uses `loadUcx` and `UcxBackend`. */
export async function startUcxBackend(
  generation: Generation,
  context: BackendContext,
): Promise<Backend> {
  const dialect: ListenerDialect = {
    name: generation.dialect,
    async greet(endpoint) {
      const own = Array.from({ length: generation.dialect === "ucxx" ? 1 : 2 }, randomTag);
      const record = encodeRecord(own);
      await endpoint.send(LANE.stream, record);
      openLanes(
        endpoint,
        own,
        decodeRecord(await endpoint.receiveBytes(LANE.stream, record.length)),
      );
    },
  };
  const ucx = await loadUcx(context);
  const features = FEATURE.tag | FEATURE.stream | FEATURE.wakeup;
  const engine = new Engine(ucx, features, generation.defaults(ucx.library.minor));
  return new UcxBackend(engine, dialect, ({ ucx: { multiBuffer } }) => {
    if (multiBuffer && generation.hasMultiBuffer) return multiBufferLayout;
    if (multiBuffer) {
      const message = "ucx.multi-buffer has no effect: this backend has no such mode.";
      context.warn({ code: "COMMYARD_UCX_SETTING_IGNORED", subject: "ucx.multi-buffer", message });
    }
    return descriptorLayout;
  });
}
