import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import nodeTls from "node:tls";
import { type ConfigOptions, connect, createRegistry, listen } from "@commyard/core";
import { streamLink } from "@commyard/core/backend";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createAuthority, daskTlsEnvironment } from "../support/certificates.ts";
import { echo } from "./echo.ts";

const [authority, otherAuthority] = [createAuthority(), createAuthority("Other CA")];
afterAll(() => [authority, otherAuthority].forEach((each) => each.remove()));
const server = authority.issue("server");
const client = authority.issue("client");
const expired = authority.issue("expired", { days: 0 });
beforeAll(() => sleep(1100));
const stranger = { ...otherAuthority.issue("stranger"), caFile: authority.caFile };
type Tls = ConfigOptions["tls"];

async function echoListener(scheme: string, tls: Tls = server, config: ConfigOptions = {}) {
  const errors: Error[] = [];
  const listener = await listen(`${scheme}://127.0.0.1:0`, echo, {
    config: { ...config, tls },
    onError: (error) => void errors.push(error),
  });
  onTestFinished(() => listener.close());
  const address = listener.contactAddress;
  const firstError = () => vi.waitUntil(() => errors[0], 20_000);
  return { listener, address, port: Number(new URL(address).port), firstError };
}

/** The error of a connect, which must not have been retried. */
async function finalError(connecting: () => Promise<unknown>) {
  const onRetry = vi.fn();
  subscribe("commyard:connect:retry", onRetry);
  const error = await connecting().catch((failure) => failure);
  unsubscribe("commyard:connect:retry", onRetry);
  expect(onRetry).not.toHaveBeenCalled();
  return error;
}

describe.each(["tls", "wss"])("%s://", (scheme) => {
  test("both sides authenticate, and the comm says who the peer is", async () => {
    const { address } = await echoListener(scheme);
    await using comm = await connect(address, { config: { tls: client, requireEncryption: true } });
    await comm.write({ x: Float32Array.of(1, 2) });
    expect(await comm.read()).toEqual({ x: Float32Array.of(1, 2) });
    expect(comm.info.transports).toEqual([scheme]);
    expect(comm.info.details).toMatchObject({ peerSubject: "CN=server", tlsVersion: "TLSv1.3" });
  });

  test.for([
    ["a listener from another authority", stranger, client, "does not come from the authority"],
    ["an expired listener", expired, client, "has expired"],
    [
      "a dialler from another authority",
      server,
      stranger,
      "refused it",
      "does not come from the authority",
    ],
    ["an expired dialler", server, expired, "refused it", "has expired"],
    [
      "no common version",
      { ...server, minVersion: 1.3 },
      { ...client, maxVersion: 1.2 },
      "no TLS version",
    ],
    [
      "no common cipher",
      { ...server, maxVersion: 1.2, ciphers: "ECDHE-ECDSA-AES128-GCM-SHA256" },
      { ...client, maxVersion: 1.2, ciphers: "ECDHE-ECDSA-AES256-GCM-SHA384" },
      "or cipher",
    ],
  ] as [string, Tls, Tls, string, string?][])(
    "%s is named and not retried",
    async ([, listenerTls, tls, why, listenerWhy]) => {
      const { address, firstError } = await echoListener(scheme, listenerTls);
      const error = await finalError(() => connect(address, { config: { tls } }));
      expect(error).toMatchObject({ code: "ERR_TLS", message: expect.stringContaining(why) });
      if (listenerWhy) expect((await firstError()).message).toContain(listenerWhy);
    },
  );

  test("a dialler without a certificate gets nothing", async () => {
    const { port, firstError } = await echoListener(scheme);
    const ca = readFileSync(authority.caFile);
    const socket = nodeTls.connect({ host: "127.0.0.1", port, ca, servername: "server" });
    await expect(once(socket, "data")).rejects.toThrow(/certificate required/);
    expect((await firstError()).message).toContain("showed no certificate");
  });

  test("a silent connection expires, or ends with the listener", async () => {
    const hasty = await echoListener(scheme, server, { timeouts: { handshake: 50 } });
    await once(net.connect(hasty.port, "127.0.0.1").resume(), "close");
    expect(await hasty.firstError()).toMatchObject({ code: "ERR_HANDSHAKE_TIMEOUT" });

    const { address, listener, port } = await echoListener(scheme);
    const closed = once(net.connect(port, "127.0.0.1").resume(), "close");
    await using comm = await connect(address, { config: { tls: client } });
    await comm.write("accepted");
    await comm.read();
    await listener.close();
    await closed;
    await comm.write("still open");
    expect(await comm.read()).toBe("still open");
  });

  test("a large message goes out in slices, one after the other", async () => {
    const { address } = await echoListener(scheme);
    await using comm = await connect(address, { config: { tls: client } });
    let mostQueued = 0;
    const write = Reflect.get(net.Socket.prototype, "write");
    const spy = vi.spyOn(nodeTls.TLSSocket.prototype, "write");
    onTestFinished(() => spy.mockRestore());
    spy.mockImplementation(function (this: net.Socket, chunk, ...rest) {
      mostQueued = Math.max(mostQueued, this.writableLength + chunk.length);
      return write.call(this, chunk, ...rest);
    });
    const frames = [0, 1, 2].map(() => randomBytes(12 * 2 ** 20));
    await comm.write(frames);
    const echoed = await comm.read<Buffer[]>();
    expect(echoed.map((frame, index) => frame.equals(frames[index]))).toEqual([true, true, true]);
    expect(mostQueued).toBeGreaterThan(0);
    expect(mostQueued).toBeLessThan(9 * 2 ** 20);
  });
});

test("no write is longer than the slice size, corked ones together", async () => {
  const writes: Buffer[] = [];
  const stream = new Duplex({
    read() {},
    writev(chunks, done) {
      writes.push(Buffer.concat(chunks.map(({ chunk }) => chunk)));
      setImmediate(done);
    },
  });
  const frames = [randomBytes(100), randomBytes(3), randomBytes(50)];
  await streamLink(stream, { describe: vi.fn(), sliceBytes: 7 }).send(frames);
  expect(Math.max(...writes.map((write) => write.length))).toBe(7);
  expect(Buffer.concat(writes).subarray(5 * 8)).toEqual(Buffer.concat(frames));
});

test("NODE_TLS_REJECT_UNAUTHORIZED does not turn verification off", async () => {
  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { address } = await echoListener("tls", stranger);
  await expect(connect(address, { config: { tls: client } })).rejects.toMatchObject({
    code: "ERR_TLS",
  });
});

describe("TLS settings and the scheme", () => {
  test("Dask's certificates make an address without a scheme tls://", async () => {
    const registry = createRegistry({ env: daskTlsEnvironment(server) });
    await using listener = await registry.listen("127.0.0.1:0", echo);
    await using comm = await registry.connect(listener.contactAddress.replace("tls://", ""));
    expect(comm.peerAddress).toMatch(/^tls:/);
  });

  test("a tcp dialler and a tls listener both name the mismatch", async () => {
    const { port, firstError } = await echoListener("tls");
    const error = await finalError(() => connect(`tcp://127.0.0.1:${port}`));
    expect(error.message).toContain("seems to speak TLS");
    expect((await firstError()).message).toContain("does not speak TLS");
  });

  test("a tls dialler names a tcp listener", async () => {
    await using listener = await listen("tcp://127.0.0.1:0", echo, { onError() {} });
    const address = listener.contactAddress.replace("tcp", "tls");
    const error = await finalError(() => connect(address, { config: { tls: client } }));
    expect(error).toMatchObject({
      code: "ERR_TLS",
      message: expect.stringContaining("not speak TLS"),
    });
  });

  test.for(["tcp", "ws", "ucx", "ucxx", "ucx-old"])(
    "require-encryption refuses %s:// before a socket opens",
    async (scheme) => {
      const onConnection = vi.fn();
      const target = net.createServer(onConnection).listen(0, "127.0.0.1");
      onTestFinished(() => void target.close());
      await once(target, "listening");
      const registry = createRegistry({
        env: { DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True" },
      });
      const address = `${scheme}://127.0.0.1:${(target.address() as net.AddressInfo).port}`;
      const refused = { code: "ERR_ENCRYPTION_REQUIRED" };
      await expect(registry.connect(address)).rejects.toMatchObject(refused);
      await expect(registry.listen(address, echo)).rejects.toMatchObject(refused);
      expect(onConnection).not.toHaveBeenCalled();
    },
  );
});

describe("credentials", () => {
  const text = (path: string) => readFileSync(path, "utf8");
  function file(name: string, contents: string | Buffer) {
    writeFileSync(join(authority.folder, name), contents);
    return join(authority.folder, name);
  }

  test("may be PEM text, one file for both parts, or saved with a BOM and CRLF", async () => {
    const both = `\uFEFF${text(client.key)}${text(client.cert)}`.replaceAll("\n", "\r\n");
    const tls = { caFile: text(authority.caFile), cert: file("both.pem", both) };
    await using comm = await connect((await echoListener("tls")).address, { config: { tls } });
    expect(comm.closed).toBe(false);
  });

  const locked = execFileSync("openssl", [
    "pkey",
    "-in",
    client.key,
    "-aes128",
    "-passout",
    "pass:word",
  ]);
  const damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  test.for([
    [{}, "tls.ca-file is not set"],
    [{ caFile: authority.caFile }, "tls.cert or tls.client.cert is not set"],
    [{ ...client, cert: join(authority.folder, "absent.pem") }, "ENOENT"],
    [{ ...client, key: null }, "holds no private key"],
    [{ ...client, cert: client.key }, "holds no certificate"],
    [{ ...client, key: text(server.key) }, "does not belong to the certificate"],
    [{ ...client, key: file("locked.pem", locked) }, "needs a passphrase"],
    [{ ...client, caFile: damaged }, "Check tls.ca-file"],
    [{ ...client, ciphers: "nonsense" }, "tls.ciphers"],
  ] as [Tls, string][])("that are unusable are refused by name: %$", async ([tls, why]) => {
    const error = await listen("tls://127.0.0.1:0", echo, { config: { tls } }).catch(
      (failure) => failure,
    );
    expect(error).toMatchObject({ code: "ERR_BAD_CONFIG", message: expect.stringContaining(why) });
    expect(error.message).not.toContain("BEGIN");
  });
});
