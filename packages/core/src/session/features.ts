import { offeredCompression } from "../codec/compression.ts";
import type { Dialect } from "../codec/context.ts";
import { packedDialect, taggedDialect } from "../codec/dialects/tagged.ts";
import { packMsgpack } from "../codec/msgpack/plain.ts";
import type { Config } from "../config/types.ts";
import { loadDaskProtocol } from "../dask/load-protocol.ts";
import { CommError } from "../errors.ts";
import { isRecord } from "../options.ts";
import type { Greeting } from "./greeting.ts";

export type Features = Readonly<Record<string, unknown>>;

const MAX_FEATURE_BYTES = 2048;

/** What two ends have agreed on. docs/wire.md says what each feature means. */
export interface Terms {
  readonly dialect: Dialect;
  readonly halfClose: boolean;
  readonly pieces: boolean;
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
    "core.compressed": 1,
    "core.pieces": 1,
    "core.types": typeNames,
  };
}

/** Throws for a commyard peer that lacks the features which every comm needs. */
export async function agreeOnTerms(
  programs: Features,
  { commyard, compression }: Greeting,
  config: Config,
): Promise<Terms> {
  if (commyard === undefined) {
    const { daskDialect } = await loadDaskProtocol();
    return {
      dialect: daskDialect,
      halfClose: false,
      pieces: false,
      peerTypes: undefined,
      features: {},
    };
  }
  const theirs = commyard.features;
  const has = (name: string): boolean => Object.hasOwn(theirs, name);
  if (!has("core.receipts") || !has("core.values")) {
    throw new CommError(
      "ERR_PROTOCOL",
      "The peer is a commyard without the features core.receipts and core.values. Update it.",
    );
  }
  if (!has("core.compressed") && compression && compression === offeredCompression(config)) {
    throw new CommError(
      "ERR_PROTOCOL",
      "The peer is a commyard without the feature core.compressed. Update it, or turn compression off.",
    );
  }
  const types = theirs["core.types"];
  const shared = Object.keys(programs).filter((name) => has(name) && programs[name] !== undefined);
  return {
    dialect: has("core.packed") ? packedDialect : taggedDialect,
    halfClose: has("core.half-close"),
    pieces: has("core.pieces"),
    peerTypes: Array.isArray(types) ? types : undefined,
    features: Object.fromEntries(shared.map((name) => [name, theirs[name]])),
  };
}
