// What core knows of the project's other packages, so that it can speak of one that is absent.
// The manifests of those that are installed decide everything else.
import { otherRuntime } from "../addon/platform.ts";

export interface FirstPartyBackend {
  readonly name: string;
  readonly package: string;
  readonly protocols: readonly string[];
}

/** The package that holds core, tcp, shm, calls and the command. */
export const ONE_PACKAGE = "commyard";
export const CORE_PACKAGE = "@commyard/core";
export const SHM_PACKAGE = "@commyard/shm";
export const CUDA_PACKAGE = "@commyard/cuda";

export const FIRST_PARTY_BACKENDS: readonly FirstPartyBackend[] = [
  { name: "tcp", package: "@commyard/tcp", protocols: ["tcp", "tls", "unix"] },
  { name: "ws", package: "@commyard/ws", protocols: ["ws", "wss"] },
  { name: "shm", package: "@commyard/shm", protocols: ["shm"] },
  { name: "ucxx", package: "@commyard/ucxx", protocols: ["ucx", "ucxx"] },
  { name: "ucx-legacy", package: "@commyard/ucx-legacy", protocols: ["ucx", "ucx-old"] },
];

/** Those that contribute to a registry. */
export const FIRST_PARTY_PACKAGES: readonly string[] = [
  ...FIRST_PARTY_BACKENDS.map((backend) => backend.package),
  CUDA_PACKAGE,
  "@commyard/arrow",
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

/** Why one of commyard's own packages, or one scheme of it, cannot work on this system or runtime, if it cannot. */
export function whyNotHere(name: string | undefined, scheme?: string): string | undefined {
  const isUcx = name === "@commyard/ucxx" || name === "@commyard/ucx-legacy";
  const hasAddon = isUcx || name === "@commyard/shm" || name === CUDA_PACKAGE;
  if (hasAddon && process.platform !== "linux") {
    return `it runs on Linux only, and this is ${process.platform}`;
  }
  const runtime = otherRuntime();
  const isTls = name === "@commyard/tcp" && scheme === "tls";
  if (runtime === "Bun" && (isTls || name === "@commyard/ws")) {
    return "it runs on Node and Deno, and this is Bun";
  }
  return isUcx && runtime !== undefined
    ? `it runs on Node only, and this is ${runtime}`
    : undefined;
}

export function isBuiltInScheme(scheme: string): boolean {
  return (
    ["inproc", "auto"].includes(scheme) ||
    FIRST_PARTY_BACKENDS.some(({ protocols }) => protocols.includes(scheme))
  );
}
