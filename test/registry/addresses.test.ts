// Settings that would give a listener which no peer can use.
import { existsSync } from "node:fs";
import { connect, type ConfigOptions, createRegistry, listen } from "@commyard/core";
import { describe, expect, test } from "vitest";
import { coded, echo, watchWarnings } from "./support.ts";

describe("a host and a port never become a path", () => {
  test("a list of protocols goes on to one that has ports", async () => {
    watchWarnings();
    const registry = createRegistry({ config: { protocol: ["shm", "unix", "tcp"] } });
    await using listener = await registry.listen("127.0.0.1:0", echo);
    expect(listener.contactAddress).toMatch(/^tcp:\/\/127\.0\.0\.1:[1-9]/);
    await using comm = await registry.connect(listener.contactAddress.replace("tcp://", ""));
    expect(comm.info.backend).toBe("tcp");
    expect(existsSync("127.0.0.1:0")).toBe(false);
  });

  test.each(["127.0.0.1:1", "localhost", "[::1]:1", "1", "shm://127.0.0.1:1", "unix://:1"])(
    "%s is refused, with a pointer to auto://",
    async (address) => {
      const refusal = coded("ERR_BAD_ADDRESS", "Use auto://");
      const options = { config: { protocol: "shm" } };
      await expect(listen(address, echo, options)).rejects.toEqual(refusal);
      await expect(connect(address, options)).rejects.toEqual(refusal);
    },
  );
});

describe("listen checks require", () => {
  const listening = (address: string, config: ConfigOptions) => listen(address, echo, { config });

  test.each([
    ["tcp://127.0.0.1:0", "shared-memory"],
    ["ws://127.0.0.1:0", "tcp"],
    ["inproc://", "shared-memory"],
    ["shm://", "shared-memroy"],
    ["ucx://127.0.0.1:0", "shared-memroy"],
    ["auto://127.0.0.1:0", "shared-memroy"],
  ])("%s refuses %s", async (address, require) => {
    const refusal = coded("ERR_TRANSPORT_REQUIRED", `asks for ${require}`);
    await expect(listening(address, { require })).rejects.toEqual(refusal);
  });

  test("auto:// refuses what only an excluded candidate has", async () => {
    const config = { require: "shm", auto: { exclude: ["shm", "ucx"] } };
    const refusal = coded("ERR_TRANSPORT_REQUIRED", "shm: auto.exclude names it");
    await expect(listening("auto://127.0.0.1:0", config)).rejects.toEqual(refusal);
  });

  test.each([
    ["tcp://127.0.0.1:0", "tcp"],
    ["tcp://127.0.0.1:0", "no-staging"],
    ["shm://", "shared-memory"],
    ["ucx://127.0.0.1:0", "shared-memory"],
    ["auto://127.0.0.1:0", "shared-memory"],
  ])("%s serves with %s", async (address, require) => {
    await using listener = await listening(address, { require });
    await using comm = await connect(listener.contactAddress);
    await comm.write("hello");
    expect(await comm.read()).toBe("hello");
  });
});
