import { readFileSync } from "node:fs";
import type { SecureContext, SecureContextOptions } from "node:tls";
import { isDeepStrictEqual } from "node:util";
import {
  codeOf,
  CommError,
  type Config,
  descriptorShortage,
  messageOf,
  quote,
} from "@commyard/core/backend";

export interface Credentials {
  readonly options: SecureContextOptions;
  readonly context: SecureContext;
}

/** Loaded at first use, since it slows every start. Unlike a lazy import, this opens no file. */
export const nodeTls = () => process.getBuiltinModule("node:tls");

/** Making a context takes milliseconds. The files are read each time, so a renewed one counts. */
let latest: Credentials | undefined;

/** The certificate, key, authority and protocol limits that the `tls.*` settings name. */
export function loadCredentials({ tls }: Config): Credentials {
  const prefix = tls.cert === null ? `tls.${tls.role}` : "tls";
  const identity = tls.cert === null ? tls[tls.role] : tls;
  if (tls.caFile === null || identity.cert === null) {
    const missing = tls.caFile === null ? "tls.ca-file" : `tls.cert or tls.${tls.role}.cert`;
    throw new CommError(
      "ERR_BAD_CONFIG",
      `TLS needs an authority and a certificate on both sides, but ${missing} is not set. ` +
        "Set tls.ca-file, tls.cert and tls.key, or Dask's distributed.comm.tls settings.",
    );
  }
  const ca = readPem("tls.ca-file", tls.caFile, "CERTIFICATE");
  const cert = readPem(`${prefix}.cert`, identity.cert, "CERTIFICATE");
  const key =
    identity.key === null
      ? readPem(`${prefix}.cert`, identity.cert, "PRIVATE KEY", `, or set ${prefix}.key`)
      : readPem(`${prefix}.key`, identity.key, "PRIVATE KEY");
  if (/ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED/.test(key)) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `The private key for ${prefix}.cert needs a passphrase. Decrypt it with "openssl pkey".`,
    );
  }
  const options: SecureContextOptions = { ca, cert, key, minVersion: `TLSv${tls.minVersion}` };
  if (tls.maxVersion !== null) options.maxVersion = `TLSv${tls.maxVersion}`;
  if (tls.ciphers !== null) options.ciphers = tls.ciphers;
  if (latest !== undefined && isDeepStrictEqual(latest.options, options)) return latest;
  return (latest = { options, context: contextOf(options, prefix) });
}

/** `value` is a path or PEM text. Its text never goes into a message: it may hold a key. */
function readPem(setting: string, value: string, label: string, hint = ""): string {
  const isText = value.includes("\n");
  const where = isText ? setting : `${setting} (${quote(value)})`;
  let text = value;
  try {
    // A thread that is terminated during an asynchronous read leaves the file open.
    if (!isText) text = readFileSync(value, "utf8");
  } catch (cause) {
    // The settings are not at fault, and core tries again.
    if (descriptorShortage(where, cause) !== undefined) throw cause;
    const why = codeOf(cause) ?? messageOf(cause);
    const message = `Cannot read ${where}: ${why}. Check the path and its permissions.`;
    throw new CommError("ERR_BAD_CONFIG", message, { cause });
  }
  if (!text.includes(`${label}-----`)) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `${where} holds no ${label.toLowerCase()} in PEM form. Supply one as plain ASCII text${hint}.`,
    );
  }
  // OpenSSL overlooks a block that follows a byte order mark or indentation.
  return text.replaceAll(/^[\uFEFF \t]+/gm, "");
}

function contextOf(options: SecureContextOptions, prefix: string): SecureContext {
  let suspects = "tls.ca-file";
  try {
    // createSecureContext accepts a damaged authority, and then trusts nobody.
    new (process.getBuiltinModule("node:crypto").X509Certificate)(options.ca as string);
    suspects = `${prefix}.cert, ${prefix}.key and tls.ciphers`;
    return nodeTls().createSecureContext(options);
  } catch (cause) {
    const why =
      codeOf(cause) === "ERR_OSSL_X509_KEY_VALUES_MISMATCH"
        ? "the private key does not belong to the certificate"
        : messageOf(cause);
    const message = `The TLS settings cannot be used: ${why}. Check ${suspects}.`;
    throw new CommError("ERR_BAD_CONFIG", message, { cause });
  }
}
