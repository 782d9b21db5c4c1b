import type { Registry } from "@commyard/core";
import { expect, test } from "vitest";
import { addSpy, bareRegistry, closedAfterTest, coded, echo } from "./support.ts";

function addLayer(registry: Registry, name: string, over: string, manifest = {}) {
  registry.register(
    { name, contract: "^1.1.0", addressing: "host-port", protocols: [name], ...manifest },
    { initialize: (context) => context.backend(over) },
  );
}

test("a layer passes its requests to another backend, which starts only once", async () => {
  const registry = bareRegistry();
  const { contexts, dials } = addSpy(registry, { name: "base", protocols: ["other", "base"] });
  addLayer(registry, "slow", "base");
  const listener = await closedAfterTest(registry.listen("slow://127.0.0.1:0", echo));
  await using comm = await registry.connect(listener.contactAddress);
  await comm.write("hello");
  expect([await comm.read(), comm.info.backend]).toEqual(["hello", "slow"]);
  await registry.initialize({ protocol: "base" });
  expect(contexts).toHaveLength(1);
  expect(dials).toMatchObject([{ scheme: "base" }]);
});

test("a layer that asks for a protocol gets that one, and never itself", async () => {
  const registry = bareRegistry();
  const { listens } = addSpy(registry, { name: "base", protocols: ["plain", "safe"] });
  addLayer(registry, "guard", "safe", { protocols: ["plain", "safe"], priority: 1 });
  await closedAfterTest(registry.listen("plain://127.0.0.1:0", echo));
  expect(listens).toMatchObject([{ scheme: "safe" }]);
});

test("a cycle of layers is an error that names it, even when both start at once", async () => {
  const registry = bareRegistry();
  addLayer(registry, "one", "two");
  addLayer(registry, "two", "one");
  addLayer(registry, "self", "self");
  const start = (protocol: string) => registry.initialize({ protocol });
  const cycle = coded("ERR_BACKEND_UNAVAILABLE", /cycle \((one → two → one|two → one → two)\)/);
  expect(await Promise.allSettled([start("one"), start("two"), start("self")])).toMatchObject([
    { reason: cycle },
    { reason: cycle },
    { reason: coded("ERR_BACKEND_UNAVAILABLE", "cycle (self → self)") },
  ]);
});

test.each([
  ["tcp", /built on "tcp", but @commyard\/tcp is not installed.*commyard-tcp-/],
  ["pigeon", /built on "pigeon", but no backend has that name/],
])("a layer over the absent %s names both", async (name, message) => {
  const registry = bareRegistry();
  addLayer(registry, "slow", name);
  await expect(registry.initialize({ protocol: "slow" })).rejects.toEqual(
    coded("ERR_BACKEND_UNAVAILABLE", message),
  );
});
