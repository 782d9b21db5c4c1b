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

test("a package adds a key to a shared section, which only warns where it is absent", async () => {
  const warnings = watchWarnings();
  const env = { COMMYARD_UCX__RAIL_COUNT: "2", COMMYARD_UCX__SPIN: "1ms" };
  await bareRegistry({}, env).initialize({ protocol: "inproc" });
  expect(warnings).toEqual([coded("COMMYARD_UNKNOWN_SETTING", "No installed backend reads ucx")]);

  const registry = bareRegistry({}, env);
  const { contexts } = addSpy(registry, {
    name: "fast",
    config: ["ucx"],
    settings: {
      "rail-count": { type: "integer", section: "ucx" },
      spin: { type: "string", section: "ucx" },
    },
  });
  await registry.initialize({ protocol: "fast" });
  expect(contexts[0]!.config.ucx).toMatchObject({ railCount: 2, spin: 1 });
});

test("a plugin's flag can ask for its protocol", async () => {
  const registry = bareRegistry({ protocol: "inproc", plugins: { fast: { turbo: true } } });
  addSpy(registry, { name: "fast", settings: { turbo: { type: "boolean", asksFor: "fast" } } });
  await expect(registry.initialize()).rejects.toEqual(coded("ERR_BAD_CONFIG", "asks for fast://"));
});
