import { defineConfig } from "vitest/config";
import { SlowestFirst } from "./test/support/slowest-first.ts";

export default defineConfig({
  // Node 20 cannot parse `await using`.
  oxc: { target: "node20" },
  test: {
    include: ["packages/*/src/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: "test/support/scratch-root.ts",
    env: {
      UCX_NET_DEVICES: "lo",
      // Extra certificates slow every start of Node, and only package managers need them.
      NODE_EXTRA_CA_CERTS: "",
      REGISTRY_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "",
    },
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Many tests wait for timers and other processes, so two workers leave two cores partly idle.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    // Built packages are loaded by Node itself, as they are in an application.
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
  },
});
