import { readFileSync } from "node:fs";
import { createRegistry } from "@commyard/core";

const PACKAGES = {
  tcp: () => import("@commyard/tcp"),
  ws: () => import("@commyard/ws"),
  ucxx: () => import("@commyard/ucxx"),
  "ucx-legacy": () => import("@commyard/ucx-legacy"),
};

const ucx = { ucx: true, ip: true };
export const BACKENDS = {
  tcp: { scheme: "tcp", folder: "tcp", ip: true },
  unix: { scheme: "unix", folder: "tcp" },
  tls: { scheme: "tls", folder: "tcp", ip: true },
  ws: { scheme: "ws", folder: "ws", ip: true },
  ucxx: { scheme: "ucxx", folder: "ucxx", ...ucx },
  "ucx-legacy": { scheme: "ucx-old", folder: "ucx-legacy", ...ucx },
};

/** The settings for each way that a backend's comms can run. */
export function wiresOf(name) {
  if (!BACKENDS[name].ucx) return [{}];
  return [{}, { ucx: { sharedMemory: false } }, { ucx: { fastWire: false } }];
}

/** Where a listener takes a free port or path. */
export function anyAddress(name, host = "127.0.0.1") {
  const { scheme, ip } = BACKENDS[name];
  return ip ? `${scheme}://${host}:0` : `${scheme}://`;
}

/** A registry with that backend started. `wrap` may put a spy around it. */
export async function openRegistry(name, { config, wrap = (backend) => backend } = {}) {
  const { scheme, folder } = BACKENDS[name];
  const { tls, library } = JSON.parse(process.env.FAULTS_SETTINGS ?? "{}");
  const registry = createRegistry({
    discover: false,
    env: library === undefined ? {} : { COMMYARD_UCX__LIBRARY: library },
    config: name === "tls" ? { tls, ...config } : config,
  });
  const manifest = new URL(`../../../packages/${folder}/package.json`, import.meta.url);
  const { initialize } = await PACKAGES[folder]();
  registry.register(JSON.parse(readFileSync(manifest, "utf8")), {
    initialize: async (context) => wrap(await initialize(context)),
  });
  await registry.initialize({ protocol: scheme });
  return registry;
}
