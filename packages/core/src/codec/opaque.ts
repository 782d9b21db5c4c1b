import { release, releasers } from "../memory/release.ts";
import type { Payload } from "./session.ts";

const PAYLOAD = Symbol.for("commyard.opaque-payload.v1");

/** A value that only Python can open, such as a pickle. It can be sent on, and is never evaluated. */
export class Opaque {
  /** Dask's name for how it is encoded, such as `pickle`. */
  readonly serializer: string;

  /** Only the codec makes these. */
  constructor(payload: Payload) {
    const { serializer } = payload.header;
    this.serializer = typeof serializer === "string" ? serializer : "pickle";
    Object.defineProperty(this, PAYLOAD, { value: payload });
    releasers.set(this, () => release(payload.frames));
  }

  /** Holds for values made by any installed copy of core. */
  static [Symbol.hasInstance](value: unknown): value is Opaque {
    return typeof value === "object" && value !== null && PAYLOAD in value;
  }
}

export function payloadOf(value: Opaque): Payload {
  return (value as unknown as { [PAYLOAD]: Payload })[PAYLOAD];
}
