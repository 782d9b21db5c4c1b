import { asBuffer, isHostFrame } from "../../memory/frames.ts";
import { lendThrough } from "../../memory/release.ts";
import type { Payload } from "../context.ts";

const PAYLOAD = Symbol.for("commyard.opaque-payload.v1");
const MAX_ERROR_BYTES = 64 * 1024;

/** A value that only Python can open, such as a pickle. It can be sent on, and is never evaluated. */
export class Opaque {
  /** Dask's name for how it is encoded, such as `pickle`. */
  readonly serializer: string;
  /** Only where Python could not serialize the value at all: its reason. */
  declare readonly error?: string;

  /** Only the codec makes these. */
  constructor(payload: Payload) {
    const { serializer } = payload.header;
    this.serializer = typeof serializer === "string" ? serializer : "pickle";
    const [text] = payload.frames;
    if (serializer === "error" && text !== undefined && isHostFrame(text)) {
      this.error = asBuffer(text).toString("utf8", 0, MAX_ERROR_BYTES);
    }
    Object.defineProperty(this, PAYLOAD, { value: payload });
    lendThrough(this, payload.frames);
  }

  /** Holds for values made by any installed copy of core. */
  static [Symbol.hasInstance](value: unknown): value is Opaque {
    return typeof value === "object" && value !== null && PAYLOAD in value;
  }
}

export function payloadOf(value: Opaque): Payload {
  return (value as unknown as { [PAYLOAD]: Payload })[PAYLOAD];
}
