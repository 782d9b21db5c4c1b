export interface FirstPartyBackend {
  readonly name: string;
  readonly package: string;
  readonly protocols: readonly string[];
  /** The config sections that only these protocols read. */
  readonly sections: readonly string[];
}

/** Lets a message name the package to install. The installed manifests decide everything else. */
export const FIRST_PARTY_BACKENDS: readonly FirstPartyBackend[] = [
  { name: "tcp", package: "@commyard/tcp", protocols: ["tcp", "tls", "unix"], sections: [] },
  { name: "ws", package: "@commyard/ws", protocols: ["ws", "wss"], sections: [] },
  { name: "ucxx", package: "@commyard/ucxx", protocols: ["ucx", "ucxx"], sections: ["ucx"] },
  {
    name: "ucx-legacy",
    package: "@commyard/ucx-legacy",
    protocols: ["ucx", "ucx-old"],
    sections: ["ucx"],
  },
];
