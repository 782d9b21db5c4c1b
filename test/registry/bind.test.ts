import dgram from "node:dgram";
import dns from "node:dns/promises";
import fs from "node:fs";
import os from "node:os";
import type { ConfigOptions, ListenOptions } from "@commyard/core";
import { afterEach, describe, expect, test, vi } from "vitest";
import {
  addSpy,
  bareRegistry,
  closedAfterTest,
  coded,
  echo,
  pretendToBind,
  rawServer,
  watchWarnings,
} from "./support.ts";

afterEach(() => void vi.restoreAllMocks());

/** Makes up this machine's interfaces, beside loopback, and its default route. */
function mockMachine(interfaces: Record<string, string[]>, gatewayInterface?: string) {
  const table = Object.entries({ lo: ["127.0.0.1", "::1"], ...interfaces }).map(
    ([name, addresses]) => [
      name,
      addresses.map((address) => ({ address, internal: name === "lo" })),
    ],
  );
  vi.spyOn(os, "networkInterfaces").mockReturnValue(Object.fromEntries(table));
  const { readFileSync } = fs;
  const routes = `Iface\tDestination\t\n${gatewayInterface ? `${gatewayInterface}\t00000000\t\n` : ""}`;
  vi.spyOn(fs, "readFileSync").mockImplementation((file, options) =>
    file === "/proc/net/route" ? routes : readFileSync(file, options),
  );
}

/** The listen and contact addresses that core settles on. Nothing is really bound. */
async function addressesOf(address: string, options?: ListenOptions, config?: ConfigOptions) {
  const registry = bareRegistry(config);
  addSpy(registry, { name: "tcp" }, pretendToBind);
  await using listener = await registry.listen(address, echo, options);
  return [listener.listenAddress, listener.contactAddress];
}

describe("a wildcard listener's contact address", () => {
  test("is IPv6 on a machine that has only that", async () => {
    mockMachine({ eth0: ["fe80::1", "2001:db8::7"] });
    expect(await addressesOf("tcp://:0")).toEqual(["tcp://[::]:4000", "tcp://[2001:db8::7]:4000"]);
  });

  test("comes from the interface table when there is no default route", async () => {
    mockMachine({ docker0: ["172.17.0.1"], eth0: ["10.0.0.5"] });
    const lookup = vi.spyOn(dns, "lookup").mockResolvedValue([{ address: "127.0.1.1" }] as never);
    const socket = vi.spyOn(dgram, "createSocket");
    expect(await addressesOf("tcp://:0")).toEqual(["tcp://0.0.0.0:4000", "tcp://10.0.0.5:4000"]);
    expect([lookup.mock.calls, socket.mock.calls]).toEqual([[], []]);
  });

  test("prefers the setting, then the route to the peer, then the default route", async () => {
    mockMachine({ eth0: ["10.0.0.5"], eth1: ["10.1.0.5"], ib0: ["10.2.0.5"] }, "eth1");
    // The route that is really looked up leads to loopback.
    vi.spyOn(dgram.Socket.prototype, "address").mockReturnValue({ address: "10.2.0.5" } as never);
    const peerAddress = "tcp://127.0.0.1:8786";
    const contactOf = async (options: ListenOptions) =>
      (await addressesOf("tcp://0.0.0.0:0", options))[1];
    expect(await contactOf({ peerAddress, contactAddress: "node.example" })).toBe(
      "tcp://node.example:4000",
    );
    expect(await contactOf({ peerAddress, interface: "eth0" })).toBe("tcp://10.0.0.5:4000");
    expect(await contactOf({ peerAddress })).toBe("tcp://10.2.0.5:4000");
    expect(await contactOf({})).toBe("tcp://10.1.0.5:4000");
  });

  test("warns when it is loopback and nobody asked for that", async () => {
    const warnings = watchWarnings();
    mockMachine({});
    await addressesOf("tcp://127.0.0.1:0");
    await addressesOf("tcp://localhost:0");
    expect(warnings).toEqual([]);
    await addressesOf("tcp://:0");
    vi.spyOn(dns, "lookup").mockResolvedValue([{ address: "127.0.1.1" }] as never);
    await addressesOf("tcp://node.example:0");
    expect(warnings).toEqual(
      ["127.0.0.1", "127.0.1.1"].map((ip) => coded("COMMYARD_LOOPBACK_CONTACT", ip)),
    );
  });

  test("is no concern of inproc://, which touches no network", async () => {
    const interfaces = vi.spyOn(os, "networkInterfaces");
    const registry = bareRegistry({ interface: "ib0", contactAddress: "node.example" });
    const listener = await closedAfterTest(registry.listen("inproc://", echo));
    await (await registry.connect(listener.contactAddress)).close();
    expect(interfaces).not.toHaveBeenCalled();
    await expect(registry.listen("inproc://", echo, { portRange: "1-2" })).rejects.toEqual(
      coded("ERR_BAD_CONFIG", "no hosts or ports"),
    );
  });
});

describe("the interface setting picks the address to bind", () => {
  test.each([
    [["ib0", "ib1"], "10.3.0.9"],
    ["10.3.0.0/16", "10.3.0.9"],
    [["192.0.2.0/24", "eth0"], "10.0.0.5"],
    ["2001:db8::/32", "[2001:db8::7]"],
    ["ib2", "[fe80::2%ib2]"],
  ])("%j binds %s", async (choice, host) => {
    mockMachine({ eth0: ["2001:db8::7", "10.0.0.5"], ib1: ["10.3.0.9"], ib2: ["fe80::2"] });
    const address = `tcp://${host}:4000`;
    expect(await addressesOf("tcp://", {}, { interface: choice })).toEqual([address, address]);
  });

  test("is resolved on the node that binds, and a miss lists what is there", async () => {
    mockMachine({ ib0: ["10.2.0.5"] });
    expect(await addressesOf("tcp://", { interface: "ib0" })).toContain("tcp://10.2.0.5:4000");
    vi.restoreAllMocks();
    mockMachine({ ib1: ["10.3.0.9"] });
    await expect(addressesOf("tcp://", { interface: "ib0" })).rejects.toEqual(
      coded("ERR_BAD_CONFIG", /"ib0".*ib1 10\.3\.0\.9/),
    );
    await expect(addressesOf("tcp://", { interface: "10.3.0.0/33" })).rejects.toEqual(
      coded("ERR_BAD_CONFIG", "not a subnet"),
    );
  });

  test("gives way to a host in the address, but never in silence", async () => {
    const warnings = watchWarnings();
    mockMachine({ ib0: ["10.2.0.5"] });
    expect(await addressesOf("tcp://127.0.0.1:0", {}, { interface: "ib0" })).toContain(
      "tcp://127.0.0.1:4000",
    );
    expect(warnings).toEqual([coded("COMMYARD_SETTING_UNUSED", "interface")]);
    await expect(addressesOf("tcp://127.0.0.1:0", { interface: "ib0" })).rejects.toEqual(
      coded("ERR_BAD_CONFIG", "not on it"),
    );
  });
});

describe("ports", () => {
  test("listeners share a range by binding, and each advertises its own port", async () => {
    const { port: taken } = await rawServer();
    const registry = bareRegistry({
      portRange: `${taken - 9}-${taken}`,
      contactAddress: "node.example",
    });
    const { listens } = addSpy(registry, { name: "tcp" });
    // Each listener starts at the port that is taken.
    vi.spyOn(Math, "random").mockReturnValue(0.85);
    const listeners = await Promise.all(
      [1, 2, 3, 4].map(() => closedAfterTest(registry.listen("tcp://127.0.0.1", echo))),
    );

    const ports = listeners.map(({ listenAddress }) =>
      Number(listenAddress.replace("tcp://127.0.0.1:", "")),
    );
    expect(listens[0]!.location).toBe(`127.0.0.1:${taken}`);
    expect(new Set(ports).size).toBe(4);
    expect(ports.filter((port) => port >= taken - 9 && port < taken)).toEqual(ports);
    expect(listeners.map(({ contactAddress }) => contactAddress)).toEqual(
      ports.map((port) => `tcp://node.example:${port}`),
    );
  });

  test("a port in use and a full range are named", async () => {
    const { port } = await rawServer();
    const [real, full] = [bareRegistry(), bareRegistry({ portRange: "9000-9002" })];
    addSpy(real, { name: "tcp" });
    const inUse = Object.assign(new Error("in use"), { code: "EADDRINUSE" });
    const { listens } = addSpy(full, { name: "tcp" }, () => ({
      listen: () => Promise.reject(inUse),
    }));

    await expect(real.listen(`tcp://127.0.0.1:${port}`, echo)).rejects.toEqual(
      coded("ERR_ADDRESS_IN_USE", `${port}`),
    );
    await expect(full.listen("tcp://127.0.0.1:0", echo)).rejects.toEqual(
      coded("ERR_ADDRESS_IN_USE", "from 9000 to 9002"),
    );
    expect(new Set(listens.map(({ location }) => location)).size).toBe(3);
  });

  test("a contact address keeps a port of its own, and must agree with the scheme", async () => {
    const contactOf = async (contactAddress: string) =>
      (await addressesOf("tcp://127.0.0.1:0", { contactAddress }))[1];
    expect(await contactOf("tcp://gateway.example:443")).toBe("tcp://gateway.example:443");
    expect(await contactOf("2001:db8::7")).toBe("tcp://[2001:db8::7]:4000");
    for (const bad of ["ucx://node.example", "0.0.0.0", "node.example:http"]) {
      await expect(contactOf(bad)).rejects.toEqual(coded("ERR_BAD_CONFIG", "contact-address"));
    }
  });
});

test("a listener that is bound after its call was cancelled is closed", async () => {
  const registry = bareRegistry();
  const controller = new AbortController();
  const close = vi.fn(async () => {});
  addSpy(registry, { name: "tcp" }, () => ({
    async listen() {
      controller.abort();
      return { location: "127.0.0.1:4000", close };
    },
  }));
  await expect(
    registry.listen("tcp://127.0.0.1:0", echo, { signal: controller.signal }),
  ).rejects.toEqual(coded("ERR_ABORTED"));
  await vi.waitFor(() => expect(close).toHaveBeenCalledOnce());
});

test("onError hears of a handler that throws", async () => {
  const registry = bareRegistry();
  const onError = vi.fn();
  const listener = await closedAfterTest(
    registry.listen("inproc://", () => Promise.reject(new Error("oops")), { onError }),
  );
  await registry
    .connect(listener.contactAddress)
    .then((comm) => comm.read())
    .catch(() => {});
  await vi.waitFor(() => expect(onError.mock.calls[0]?.[0].message).toContain("oops"));
});
