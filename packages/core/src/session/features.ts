import type { Dialect } from "../codec/context.ts";
import { daskDialect } from "../codec/dialects/dask.ts";
import { markedDialect } from "../codec/dialects/marked.ts";
import { packedDialect, taggedDialect } from "../codec/dialects/tagged.ts";
import { packMsgpack } from "../codec/msgpack/plain.ts";
import { isRecord } from "../options.ts";
import type { Greeting } from "./greeting.ts";

export type Features = Readonly<Record<string, unknown>>;

const MAX_FEATURE_BYTES = 2048;

/** What two ends have agreed on. docs/wire.md says what each feature means. */
export interface Terms {
  readonly dialect: Dialect;
  readonly receipts: boolean;
  readonly halfClose: boolean;
  /** The peer's registered types, or nothing if it cannot have any. */
  readonly peerTypes: readonly string[] | undefined;
  /** The peer's value for each of the program's own features that both ends offered. */
  readonly features: Features;
}

/** Whether a program may offer these. The rest of the handshake's 8 KiB is core's and the link's. */
export function areOfferable(features: unknown): boolean {
  if (!isRecord(features) || Object.keys(features).some((name) => name.startsWith("core.")))
    return false;
  try {
    return packMsgpack(features).length <= MAX_FEATURE_BYTES;
  } catch {
    return false;
  }
}

export function offeredFeatures(programs: Features, typeNames: readonly string[]): Features {
  return {
    ...programs,
    "core.receipts": 1,
    "core.half-close": 1,
    "core.values": 1,
    "core.packed": 1,
    "core.types": typeNames,
  };
}

export function agreeOnTerms(programs: Features, { commyard }: Greeting): Terms {
  const theirs = commyard?.features ?? {};
  const has = (name: string): boolean => Object.hasOwn(theirs, name);
  const receipts = has("core.receipts");
  const types = theirs["core.types"];
  let dialect = commyard === undefined ? daskDialect : markedDialect;
  if (has("core.values")) dialect = has("core.packed") ? packedDialect : taggedDialect;
  const shared = Object.keys(programs).filter((name) => has(name) && programs[name] !== undefined);
  return {
    dialect,
    receipts,
    halfClose: receipts && has("core.half-close"),
    peerTypes: receipts && has("core.values") && Array.isArray(types) ? types : undefined,
    features: Object.fromEntries(shared.map((name) => [name, theirs[name]])),
  };
}
