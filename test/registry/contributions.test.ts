// What a stranger's package can contribute beside a backend.
import { createRegistry } from "@commyard/core";
import { expect, test } from "vitest";
import { linkedApplication } from "./plugin-package.ts";
import { addSpy, bareRegistry, closedAfterTest, coded, echo, watchWarnings } from "./support.ts";

const ANY_PORT = "127.0.0.1:0";

test("a package without a backend gives value types, and runs only when one is needed", async () => {
  const application = linkedApplication({
    geo: {
      packageJson: { commyard: { types: ["geo.Point"] } },
      source: `
        console.log("loaded");
        export class Point { constructor(x) { this.x = x; } }
        export const types = [
          { name: "geo.Point", test: (v) => v instanceof Point, encode: (p) => p.x, decode: (x) => new Point(x) },
        ];`,
    },
  });
  const { stdout, stderr } = await application.node(`
    import { connect, listen } from "@commyard/core";
    const listener = await listen("tcp://${ANY_PORT}", async (comm) => {
      for await (const message of comm) await comm.write(message);
    });
    const comm = await connect(listener.contactAddress);
    await comm.write("plain");
    console.log(await comm.read());
    const { Point } = await import("geo");
    await comm.write(new Point(3));
    console.log(await comm.read());
    await comm.close();
    await listener.close();`);
  expect(stdout, stderr).toBe("plain\nloaded\nPoint { x: 3 }\n");
});

test("a broken manifest without a backend is warned of", async () => {
  const warnings = watchWarnings();
  const { directory } = linkedApplication({
    geo: { packageJson: { commyard: { types: "geo.Point" } } },
  });
  await createRegistry({ root: directory, env: {} }).resolve("tcp");
  expect(warnings).toEqual([coded("COMMYARD_MANIFEST_BROKEN", /geo@1.2.3.*"types".*a list/)]);
});

test("a memory provider makes the context that the settings ask for", async () => {
  const registry = bareRegistry({ cuda: { createContext: true } });
  let contexts = 0;
  const provider = { ensureContext: async () => contexts++, devicesWithContext: () => [] };
  registry.register({ name: "my-gpu", memory: "cuda" }, { provider });
  await registry.initialize({ protocol: "inproc" });
  expect(contexts).toBe(1);
});

test("packages add to a family of transports, which require can then name", async () => {
  const registry = bareRegistry();
  addSpy(registry, { name: "fast", transports: { sockets: ["unix"], rails: ["t.p", "rail_*"] } });
  registry.register({ name: "more", transports: { sockets: ["t*"] } }, {});
  const { contactAddress } = await closedAfterTest(
    registry.listen(`fast://${ANY_PORT}`, echo, { onError() {} }),
  );
  const requiring = (name: string) =>
    registry.connect(contactAddress, { config: { require: name } });
  await (await requiring("sockets")).close();
  await expect(requiring("rails")).rejects.toEqual(coded("ERR_TRANSPORT_REQUIRED", "rails"));
});

test("a package adds keys to a shared section, and the first declaration of each counts", async () => {
  const registry = bareRegistry({}, { COMMYARD_UCX__RAIL_COUNT: "2", COMMYARD_WS__SHARD: "1kB" });
  const { contexts } = addSpy(registry, {
    name: "fast",
    config: ["ucx", "ws"],
    settings: {
      "rail-count": { type: "count", section: "ucx" },
      shard: { type: "string", section: "ws" },
    },
  });
  await registry.initialize({ protocol: "fast" });
  expect(contexts[0]!.config).toMatchObject({ ucx: { railCount: 2 }, ws: { shard: 1000 } });
});

test("without a UCX backend its keys are kept, and only a switch that is on warns", async () => {
  const warnings = watchWarnings();
  const ucx = { spin: "1ms", environment: { tls: "rc" }, rdmacm: false };
  const registry = bareRegistry({ ucx }, { COMMYARD_UCX__NVLINK: "true" });
  const { contexts } = addSpy(registry, { name: "tcp" });
  await registry.initialize();
  expect(contexts[0]!.config.ucx).toEqual({
    spin: "1ms",
    "environment.tls": "rc",
    rdmacm: false,
    nvlink: true,
  });
  expect(warnings).toEqual([coded("COMMYARD_SETTING_UNUSED", /ucx.nvlink .*only to ucx:/)]);
});

test("a plugin's flag can ask for its protocol", async () => {
  const registry = bareRegistry({ protocol: "inproc", plugins: { fast: { turbo: true } } });
  addSpy(registry, { name: "fast", settings: { turbo: { type: "boolean", asksFor: "fast" } } });
  await expect(registry.initialize()).rejects.toEqual(coded("ERR_BAD_CONFIG", "asks for fast://"));
});
