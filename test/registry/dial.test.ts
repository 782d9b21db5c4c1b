import dns from "node:dns/promises";
import { getEventListeners } from "node:events";
import { CommError } from "@commyard/core";
import type { Link } from "@commyard/core/backend";
import { afterEach, expect, test, vi } from "vitest";
import {
  addSpy,
  bareRegistry,
  closedAfterTest,
  coded,
  echo,
  justClosedPort,
  rawServer,
  watchChannel,
  watchWarnings,
} from "./support.ts";

afterEach(() => void vi.restoreAllMocks());

const never = () => new Promise<never>(() => {});

async function withListener() {
  const registry = bareRegistry();
  const calls = addSpy(registry, { name: "tcp" });
  const { contactAddress } = await closedAfterTest(registry.listen("tcp://127.0.0.1:0", echo));
  return { registry, calls, contactAddress, port: contactAddress.split(":").at(-1) };
}

test("a refusal is retried with growing, random pauses until the deadline, and stays the cause", async () => {
  const retries = watchChannel<{ attempt: number; delayMs: number }>("commyard:connect:retry");
  vi.spyOn(Math, "random").mockReturnValue(0.5);
  const { registry } = await withListener();
  const address = `tcp://127.0.0.1:${await justClosedPort()}`;

  const started = performance.now();
  const error = await registry.connect(address, { timeoutMs: 1000 }).catch((caught) => caught);
  expect(performance.now() - started).toBeGreaterThanOrEqual(999);
  expect(error).toEqual(coded("ERR_CONNECT_TIMEOUT", /1000 ms.*ECONNREFUSED/));
  expect(error.cause.message).toContain("ECONNREFUSED");
  expect(retries.slice(0, 3).map(({ delayMs }) => delayMs)).toEqual([10, 20, 40]);
});

test("a listener that appears late is reached, and nothing stays on the signal", async () => {
  const { registry, calls } = await withListener();
  const address = `tcp://127.0.0.1:${await justClosedPort()}`;
  const { signal } = new AbortController();
  const connecting = registry.connect(address, { signal, timeoutMs: Infinity });
  await vi.waitUntil(() => calls.dials.length > 2, { timeout: 20_000 });
  await closedAfterTest(registry.listen(address, echo));

  await using comm = await connecting;
  await comm.write("hello");
  expect(await comm.read()).toBe("hello");
  expect(getEventListeners(signal, "abort")).toEqual([]);
  expect(calls.dials.at(-1)!.signal.aborted).toBe(false);
});

test("every address of a name is tried", async () => {
  const { port } = await withListener();
  const registry = bareRegistry();
  const { dials } = addSpy(registry, { name: "tcp" }, (real) => ({
    dial: (request) =>
      request.location.startsWith("[") ? Promise.reject(new Error("refused")) : real.dial(request),
  }));
  const answers = [
    { address: "::1", family: 6 },
    { address: "127.0.0.1", family: 4 },
  ];
  vi.spyOn(dns, "lookup").mockResolvedValue(answers as never);

  await (await registry.connect(`tcp://localhost:${port}`)).close();
  expect(dials).toMatchObject([
    { location: `[::1]:${port}`, hostname: "localhost" },
    { location: `127.0.0.1:${port}`, hostname: "localhost" },
  ]);
});

test("a list moves past what is absent, refused or silent, and says why", async () => {
  const warnings = watchWarnings();
  const { registry, contactAddress } = await withListener();
  const silent = addSpy(registry, { name: "silent" }, () => ({ dial: never }));
  const spare = addSpy(registry, { name: "spare" });
  const refused = `tcp://127.0.0.1:${await justClosedPort()}`;

  await using comm = await registry.connect(
    ["ucx://127.0.0.1:1", refused, "silent://127.0.0.1:1", contactAddress, "spare://127.0.0.1:1"],
    { timeoutMs: 3000 },
  );
  expect(comm.peerAddress).toBe(contactAddress);
  expect(warnings).toEqual(
    ["not installed", "ECONNREFUSED", "no answer within"].map((why) =>
      coded("COMMYARD_CHOICE_PASSED_OVER", why),
    ),
  );
  expect(silent.dials[0]!.signal.aborted).toBe(true);
  expect(spare.contexts).toEqual([]);
});

test("the deadline holds against a backend that ignores its signal, and its late link is freed", async () => {
  const registry = bareRegistry();
  let deliver!: (link: Link) => void;
  addSpy(registry, { name: "deaf" }, () => ({
    dial: () => new Promise((resolve) => (deliver = resolve)),
  }));
  await expect(registry.connect("deaf://127.0.0.1:1", { timeoutMs: 50 })).rejects.toEqual(
    coded("ERR_CONNECT_TIMEOUT", "no answer"),
  );
  const abort = vi.fn();
  deliver({ abort } as never);
  await vi.waitFor(() => expect(abort).toHaveBeenCalledOnce());
});

test("the deadline holds against a name lookup that never answers", async () => {
  const { registry } = await withListener();
  vi.spyOn(dns, "lookup").mockImplementation(never);
  await expect(registry.connect("tcp://localhost:1", { timeoutMs: 50 })).rejects.toEqual(
    coded("ERR_CONNECT_TIMEOUT", "no answer"),
  );
});

test.each([
  ["an attempt", never],
  ["a pause", () => Promise.reject(new Error("refused"))],
])("a signal cancels %s", async (_when, dial) => {
  const registry = bareRegistry();
  const { dials } = addSpy(registry, { name: "tcp" }, () => ({ dial }));
  const controller = new AbortController();
  const connecting = registry.connect("tcp://127.0.0.1:1", {
    signal: controller.signal,
    timeoutMs: 600_000,
  });
  await vi.waitUntil(() => dials.length > 0, { timeout: 20_000 });
  controller.abort(new Error("enough"));
  await expect(connecting).rejects.toEqual(coded("ERR_ABORTED", "enough"));
});

test("a certificate failure is not retried", async () => {
  const registry = bareRegistry();
  const refusal = new CommError("ERR_TLS", "unknown authority");
  const { dials } = addSpy(registry, { name: "tls" }, () => ({
    dial: () => Promise.reject(refusal),
  }));
  await expect(registry.connect("tls://127.0.0.1:1")).rejects.toBe(refusal);
  expect(dials).toHaveLength(1);
});

test("the handshake has its own deadline, and is not retried", async () => {
  const { registry, calls } = await withListener();
  const { port } = await rawServer();
  await expect(
    registry.connect(`tcp://127.0.0.1:${port}`, { handshakeTimeoutMs: 100 }),
  ).rejects.toEqual(coded("ERR_HANDSHAKE_TIMEOUT", "100 ms"));
  expect(calls.dials).toHaveLength(1);
});

test.each(
  [
    "tcp://127.0.0.1",
    "tcp://127.0.0.1:0",
    "tcp://127.0.0.1:99999",
    "tcp://::1:80",
    "tcp://8786:1",
    "tcp:/host",
    "",
    null,
    [],
  ].map((address) => [address]),
)("%j is refused before any dial", async (address) => {
  const { registry, calls } = await withListener();
  await expect(registry.connect(address as never)).rejects.toEqual(coded("ERR_BAD_ADDRESS"));
  expect(calls.dials).toEqual([]);
});
