import { type ConfigOptions, createRegistry, listen } from "@commyard/core";
import { afterAll, describe, expect, test } from "vitest";
import { application } from "../cluster/support.ts";
import { coded } from "../registry/support.ts";
import { createAuthority, daskTlsEnvironment } from "../support/certificates.ts";

const authority = createAuthority();
afterAll(authority.remove);
const unnamed = authority.issue("member");
const forOther = authority.issue("other", { altName: "DNS:other.example,IP:127.0.0.9" });
const forName = authority.issue("name", { altName: "DNS:localhost" });
const forIp = authority.issue("ip", { altName: "URI:urn:test:ip,IP:127.0.0.1" });
const WRONG_HOST = coded("ERR_TLS", /does not name the host.*tls.verify-hostname to false/);

type Tls = ConfigOptions["tls"];

describe.each(["tls", "wss", "auto"])("%s://", (scheme) => {
  /** Dials a listener that has `certificate`, at the address that it advertises. */
  async function dial(certificate: Tls, tls: Tls, { host = "127.0.0.1", env = {} } = {}) {
    await using listener = await listen(`${scheme}://${host}:0`, (comm) => comm.write("hello"), {
      config: { tls: certificate },
      onError() {},
    });
    const registry = createRegistry({ env });
    await using comm = await registry.connect(listener.contactAddress, { config: { tls } });
    return await comm.read();
  }

  test("a certificate for another host is refused, with the names that it has", async () => {
    const failure = await dial(forOther, unnamed).catch((error) => error);
    expect(failure).toEqual(WRONG_HOST);
    expect(failure.message).toContain('It names "other.example, 127.0.0.9"');
    await expect(dial(forName, unnamed)).rejects.toEqual(WRONG_HOST);
    await expect(dial(forIp, unnamed, { host: "localhost" })).rejects.toEqual(WRONG_HOST);
  });

  test("a certificate for the dialled name or address is accepted", async () => {
    expect(await dial(forName, forOther, { host: "localhost" })).toBe("hello");
    expect(await dial(forIp, forOther)).toBe("hello");
  });

  test("a certificate that names no host is accepted, unless tls.verify-hostname is on", async () => {
    expect(await dial(unnamed, unnamed)).toBe("hello");
    await expect(dial(unnamed, { ...unnamed, verifyHostname: true })).rejects.toEqual(WRONG_HOST);
  });

  test("tls.verify-hostname turns the check off", async () => {
    expect(await dial(forOther, { ...unnamed, verifyHostname: false })).toBe("hello");
  });

  test("names do not count under Dask's authority, until the program says otherwise", async () => {
    const env = daskTlsEnvironment(unnamed);
    expect(await dial(forOther, {}, { env })).toBe("hello");
    await expect(dial(forOther, { verifyHostname: true }, { env })).rejects.toEqual(WRONG_HOST);
    await expect(dial(forOther, unnamed, { env })).rejects.toEqual(WRONG_HOST);
  });
});

test("doctor's loopback test passes with a certificate for the site's host", async () => {
  const app = application({ "commyard.json": JSON.stringify({ tls: forOther }) });
  expect(await app.commyard(["doctor", "tls"]).done).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/ok +tls:\/\//),
  });
});
