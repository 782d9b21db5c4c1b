import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 cannot parse `await using`.
  oxc: { target: "node20" },
  test: {
    include: ["packages/*/src/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: "test/support/scratch-root.ts",
    env: { UCX_NET_DEVICES: "lo" },
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // Built packages are loaded by Node itself, as they are in an application.
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
  },
});
