import { codeOf, CommError } from "@commyard/core/backend";

const USE_ONE_AUTHORITY = "Have one authority sign both certificates, and name it in tls.ca-file.";
const RENEW = "Renew it, or check this machine's clock.";

/** By the code that OpenSSL or Node gives; the first match counts. */
const FAILURES: readonly (readonly [code: RegExp, why: string, fix: string])[] = [
  [/^CERT_HAS_EXPIRED$/, "the peer's certificate has expired", RENEW],
  [/^CERT_NOT_YET_VALID$/, "the peer's certificate is not valid yet", RENEW],
  [
    /^INVALID_PURPOSE$/,
    "the peer's certificate is not meant for this end of a connection",
    "Issue one whose extended key usage has serverAuth and clientAuth.",
  ],
  [
    /PEER_DID_NOT_RETURN_A_CERTIFICATE/,
    "the peer showed no certificate",
    "Give it one that this side's authority signed.",
  ],
  [/ALERT_CERTIFICATE_EXPIRED/, "the peer says that this side's certificate has expired", RENEW],
  [
    /ALERT_.*(CERTIFICATE|UNKNOWN_CA|DECRYPT_ERROR)/,
    "the peer refused this side's certificate",
    USE_ONE_AUTHORITY,
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|RECORD_LAYER_FAILURE|HTTP_REQUEST/,
    "the peer does not speak TLS",
    "Use the same scheme on both ends.",
  ],
  [
    /PROTOCOL|NO_SHARED_CIPHER|NO_CIPHERS|ALERT_HANDSHAKE_FAILURE/,
    "the two sides share no TLS version or cipher",
    "Compare their tls.min-version, tls.max-version and tls.ciphers.",
  ],
  [
    /^(?!ERR_).*(CERT|LEAF|_CA$|CHAIN|ISSUER)/,
    "the peer's certificate does not come from the authority in tls.ca-file",
    USE_ONE_AUTHORITY,
  ],
  [/^ERR_(SSL|TLS|OSSL)_/, "OpenSSL reported an error", "Check the tls settings on both ends."],
];

/** Names a TLS failure as `ERR_TLS`, which is never retried. Other errors pass through. */
export function explainTlsFailure(error: unknown, peer: string, code = codeOf(error)): unknown {
  if (error instanceof CommError || code === undefined) return error;
  // OpenSSL's reason for a failed write is only in the message.
  const reason =
    code === "EPROTO" ? /SSL routines:[^:]*:([^:]+)/.exec(String(error))?.[1] : undefined;
  const name = reason === undefined ? code : `ERR_SSL_${reason.toUpperCase().replaceAll(" ", "_")}`;
  const failure = FAILURES.find(([pattern]) => pattern.test(name));
  if (failure === undefined) return error;
  const [, why, fix] = failure;
  const message = `TLS with ${peer} failed: ${why} (${name}). ${fix}`;
  return new CommError("ERR_TLS", message, { cause: error });
}

/**
 * For a connection that ends after the TLS handshake and before the listener's first byte. That is
 * all a dialler sees when a Node listener refuses its certificate, since Node sends no alert.
 */
export function explainSilentEnd(error: unknown, peer: string): unknown {
  const named = explainTlsFailure(error, peer);
  if (named instanceof CommError) return named;
  return new CommError(
    "ERR_TLS",
    `TLS with ${peer} failed: the peer hung up once it had this side's certificate, so it most ` +
      `likely refused it as expired or from another authority. ${USE_ONE_AUTHORITY}`,
    { cause: error },
  );
}
