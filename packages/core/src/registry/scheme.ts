import { isScheme } from "../address/address.ts";
import type { Settings } from "../config/index.ts";
import { warn } from "../diagnostics.ts";
import { CommError, quote } from "../errors.ts";
import type { Choice } from "./resolver.ts";
import { leavesOf } from "./setting-keys.ts";

/** The protocols to try for an address, in order. Every choice of a scheme is made here. */
export function schemesFor(
  addressScheme: string | undefined,
  asked: readonly string[] | undefined,
  settings: Settings,
): readonly string[] {
  if (addressScheme !== undefined) return [addressScheme];
  if (asked !== undefined) return asked;
  return wantsTls(settings) && !settings.isSet("protocol") ? ["tls"] : settings.config.protocol;
}

export function wantsTls(settings: Settings): boolean {
  return settings.config.requireEncryption || certificateKey(settings) !== undefined;
}

/** Reads a `protocol` option. `UCX` and `ucx://` both mean `ucx`. */
export function parseProtocols(option: unknown): readonly string[] | undefined {
  if (option === undefined) return undefined;
  const names: unknown[] = Array.isArray(option) ? option : [option];
  if (names.length === 0 || !names.every((name) => typeof name === "string")) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      'A protocol is a name such as "tcp", or a list of names.',
    );
  }
  return names.map((name) => {
    const scheme = name.replace(/:\/\/$/, "");
    if (isScheme(scheme)) return scheme.toLowerCase();
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `${quote(name)} is not a protocol's name, such as "tcp".`,
    );
  });
}

/**
 * The first setting that holds a certificate or a key, if any asks for TLS. Dask's own do so only
 * as a complete set, since Dask passes over one that is not.
 */
export function certificateKey(settings: Settings): string | undefined {
  const { tls } = settings.config;
  const keys = leavesOf(tls, "tls.")
    .filter(([key, value]) => /\.(ca-file|cert|key)$/.test(key) && Boolean(value))
    .map(([key]) => key);
  const [first] = keys;
  const isComplete = tls.caFile !== null && tls[tls.role].cert !== null;
  if (first === undefined || isComplete || !keys.every((key) => settings.isFromDask(key))) {
    return first;
  }
  const missing = tls.caFile === null ? "tls.ca-file" : `tls.${tls.role}.cert`;
  warn({
    code: "COMMYARD_DASK_SETTING_IGNORED",
    subject: "certificates",
    message: `${first} (from ${settings.sourceOf(first)}) does not turn TLS on, because ${missing} is not set. Set that too, or remove the setting.`,
  });
  return undefined;
}

export function checkEncryption({ terms, resolution }: Choice, settings: Settings): void {
  if (terms.encrypted || !settings.config.requireEncryption) return;
  throw new CommError(
    "ERR_ENCRYPTION_REQUIRED",
    `Cannot use ${resolution.protocol}://: it is not encrypted, and require-encryption is on ` +
      `(from ${settings.sourceOf("require-encryption")}). Use an encrypted protocol such as tls://.`,
  );
}

const HOST_AND_PORT = /^(?:[\w.-]*|\[[^\]/]*\]):\d+$|^(?:localhost|\d+(?:\.\d+){3})$/;

/** A socket file named `127.0.0.1:8786` would listen where no peer dials. */
export function checkLocation({ terms, resolution }: Choice, location: string): void {
  if (terms.addressing !== "path" || !HOST_AND_PORT.test(location)) return;
  throw new CommError(
    "ERR_BAD_ADDRESS",
    `Cannot use ${resolution.protocol}://: it takes a path, and ${quote(location)} is a host or a port. ` +
      "Use auto://, which meets at a port and then moves to shared memory, or start the path with ./",
  );
}
