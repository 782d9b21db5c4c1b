import { key, optionalKey } from "../schema.ts";
import { choice, flag, path, text, textOf, type SettingType } from "../setting-types.ts";

function isPemText(raw: unknown): raw is string {
  return typeof raw === "string" && (raw.trim().includes("\n") || raw.includes("-----BEGIN"));
}

const pem: SettingType<string, string> = {
  ...path,
  expects: "a path, or PEM text with its line breaks",
  parse(raw, origin) {
    if (!isPemText(raw)) return path.parse(raw, origin);
    return raw.trim().includes("\n") ? raw : undefined;
  },
  // A certificate's text may hold its key too.
  isSecret: (raw) => typeof raw !== "string" || isPemText(raw),
};

type TlsVersion = "1.2" | "1.3";

const tlsVersion: SettingType<TlsVersion, TlsVersion | `TLSv${TlsVersion}` | 1.2 | 1.3> = {
  expects: "1.2 or 1.3",
  jsonSchema: { enum: [1.2, 1.3, "1.2", "1.3", "TLSv1.2", "TLSv1.3"] },
  parse: (raw) => /^(?:TLSv)?(1\.[23])$/i.exec(textOf(raw))?.[1] as TlsVersion | undefined,
  format: (version) => version,
};

function identityOf(role: string) {
  return {
    cert: optionalKey(pem, {
      description: `The certificate for the ${role} role.`,
      dask: [`distributed.comm.tls.${role}.cert`],
    }),
    key: optionalKey(pem, {
      description: `The private key for the ${role} role.`,
      dask: [`distributed.comm.tls.${role}.key`],
    }),
  };
}

export const securityKeys = {
  requireEncryption: key(flag, {
    default: false,
    description: "Refuses protocols that do not encrypt.",
    dask: ["distributed.comm.require-encryption"],
  }),
  tls: {
    caFile: optionalKey(pem, {
      description: "The authority that peers' certificates must come from: a path or PEM text.",
      dask: ["distributed.comm.tls.ca-file"],
    }),
    cert: optionalKey(pem, { description: "This process's certificate: a path or PEM text." }),
    key: optionalKey(pem, { description: "Its private key, unless that is in `tls.cert`." }),
    role: key(choice(["client", "worker", "scheduler"]), {
      default: "client",
      description: "Whose certificate to use when `tls.cert` is not set.",
    }),
    client: identityOf("client"),
    worker: identityOf("worker"),
    scheduler: identityOf("scheduler"),
    minVersion: key(tlsVersion, {
      default: "1.2",
      description: "The oldest TLS version to accept.",
      dask: ["distributed.comm.tls.min-version"],
    }),
    maxVersion: optionalKey(tlsVersion, {
      description: "The newest TLS version to accept.",
      dask: ["distributed.comm.tls.max-version"],
    }),
    ciphers: optionalKey(text("an OpenSSL cipher list"), {
      description: "The ciphers to allow, as an OpenSSL cipher list.",
      dask: ["distributed.comm.tls.ciphers"],
    }),
    verifyHostname: optionalKey(flag, {
      description:
        "Whether a listener's certificate must name the host that was dialled. Unset, it must if it names any host, unless `tls.ca-file` comes from Dask's settings.",
    }),
  },
};
