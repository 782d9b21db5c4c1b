export interface FirstPartyBackend {
  readonly name: string;
  readonly package: string;
  readonly protocols: readonly string[];
}

/** Lets a message name the package to install. The installed manifests decide everything else. */
export const FIRST_PARTY_BACKENDS: readonly FirstPartyBackend[] = [
  { name: "tcp", package: "@commyard/tcp", protocols: ["tcp", "tls", "unix"] },
  { name: "ws", package: "@commyard/ws", protocols: ["ws", "wss"] },
  { name: "ucxx", package: "@commyard/ucxx", protocols: ["ucx", "ucxx"] },
  { name: "ucx-legacy", package: "@commyard/ucx-legacy", protocols: ["ucx", "ucx-old"] },
];

/**
 * The built-in config sections that are for certain protocols only, installed or not. A manifest's
 * `config` adds protocols to these.
 */
export const FIRST_PARTY_SECTIONS: Readonly<Record<string, readonly string[]>> = {
  tls: ["tls", "wss"],
  ucx: ["ucx", "ucx-old", "ucxx"],
  ws: ["ws", "wss"],
};
