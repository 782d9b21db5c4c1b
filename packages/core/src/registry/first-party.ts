// What core knows of the project's other packages, so that it can speak of one that is absent.
// The manifests of those that are installed decide everything else.

interface FirstPartyPackage {
  readonly package: string;
  /** The siblings, other than core, that must be installed with it. */
  readonly needs?: readonly string[];
}

export interface FirstPartyBackend extends FirstPartyPackage {
  readonly name: string;
  readonly protocols: readonly string[];
}

export const CORE_PACKAGE = "@commyard/core";
export const CUDA_PACKAGE = "@commyard/cuda";

const needs = ["@commyard/ucx-common"];

export const FIRST_PARTY_BACKENDS: readonly FirstPartyBackend[] = [
  { name: "tcp", package: "@commyard/tcp", protocols: ["tcp", "tls", "unix"] },
  { name: "ws", package: "@commyard/ws", protocols: ["ws", "wss"], needs: ["@commyard/tcp"] },
  { name: "shm", package: "@commyard/shm", protocols: ["shm"], needs: ["@commyard/tcp"] },
  { name: "ucxx", package: "@commyard/ucxx", protocols: ["ucx", "ucxx"], needs },
  { name: "ucx-legacy", package: "@commyard/ucx-legacy", protocols: ["ucx", "ucx-old"], needs },
];

export const FIRST_PARTY_PACKAGES: readonly FirstPartyPackage[] = [
  ...FIRST_PARTY_BACKENDS,
  { package: CUDA_PACKAGE },
  { package: "@commyard/arrow" },
];

/**
 * The built-in config sections that are for certain protocols only, installed or not. A manifest's
 * `config` adds protocols to these.
 */
export const FIRST_PARTY_SECTIONS: Readonly<Record<string, readonly string[]>> = {
  auto: ["auto"],
  tls: ["tls", "wss"],
  ucx: ["ucx", "ucx-old", "ucxx"],
  ws: ["ws", "wss"],
};

export function isFirstPartyName(name: unknown): boolean {
  return typeof name === "string" && name.startsWith("@commyard/");
}

export function isBuiltInScheme(scheme: string): boolean {
  return (
    ["inproc", "auto"].includes(scheme) ||
    FIRST_PARTY_BACKENDS.some(({ protocols }) => protocols.includes(scheme))
  );
}
