import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { type CommHandler, listen } from "@commyard/core";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Application } from "../support/application.ts";
import { createAuthority } from "../support/certificates.ts";
import { python } from "../support/deps.ts";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { linkedApplication, overTcp } from "./plugin-package.ts";
import { closedAfterTest, coded, echo, justClosedPort, rawServer } from "./support.ts";

const BIN = fileURLToPath(new URL("../../packages/cli/bin/commyard.js", import.meta.url));

const commyard = (application: Application, ...args: string[]) =>
  application.run(process.execPath, [BIN, ...args]);

async function json(application: Application, ...args: string[]) {
  const { status, stdout } = await commyard(application, ...args, "--json");
  return { status, ...JSON.parse(stdout) };
}

test.each(["resolve", "ping", "doctor"])("%s --help has an example", async (command) => {
  const { stdout } = await commyard(linkedApplication(), command, "--help");
  expect(stdout).toMatch(new RegExp(`Examples?:\\n  commyard ${command}`));
});

describe("resolve", () => {
  const rivals = () =>
    linkedApplication({
      one: { manifest: { protocols: ["fast"], priority: 2 } },
      two: { manifest: { protocols: ["fast"], priority: 1 } },
    });

  test("shows the choice and why the others lost, under --set and --config", async () => {
    const application = rivals();
    const { stdout } = await commyard(application, "resolve", "fast");
    expect(stdout).toMatch(/served by one[^]*two .* outranked +priority 1 is below 2/);

    const file = application.write("site.json", { protocol: "fast" });
    expect(
      await json(application, "resolve", "--config", file, "--set", "backends.fast=two"),
    ).toMatchObject({
      status: 0,
      backend: "two",
      candidates: [{ status: "not-pinned" }, { status: "chosen" }],
    });
  });

  test("fails with the code and the candidates", async () => {
    expect(await json(rivals(), "resolve", "ucx")).toMatchObject({
      status: 1,
      error: coded("ERR_BACKEND_UNAVAILABLE", "commyard-ucxx-"),
      candidates: [
        { backend: "ucxx", status: "absent" },
        { backend: "ucx-legacy", status: "absent" },
      ],
    });
  });
});

describe("ping", () => {
  async function ping(handler: CommHandler, ...flags: string[]) {
    const { contactAddress } = await closedAfterTest(listen("tcp://127.0.0.1:0", handler));
    return json(linkedApplication(), "ping", contactAddress, ...flags);
  }

  test("times a listener that answers", async () => {
    const report = await ping(echo, "--count", "3");
    expect(report).toMatchObject({ status: 0, peer: "commyard", transports: ["tcp"], replies: 3 });
    expect(report.roundTripMs.min).toBeGreaterThan(0);
  });

  test("does not hang on a listener that never answers", async () => {
    expect(await ping(() => {}, "--timeout", "1.5s")).toMatchObject({
      status: 0,
      roundTripMs: null,
      stopped: expect.stringContaining("did not answer"),
    });
  });

  test("fails on a closed port, and on a server that does not shake hands", async () => {
    const at = (port: number) =>
      json(linkedApplication(), "ping", `127.0.0.1:${port}`, "--timeout", "1s");
    const silent = await rawServer();
    const closed = await justClosedPort();
    expect(await Promise.all([at(closed), at(silent.port)])).toEqual([
      { status: 1, error: coded("ERR_CONNECT_TIMEOUT", "ECONNREFUSED") },
      { status: 1, error: coded("ERR_HANDSHAKE_TIMEOUT") },
    ]);
  });

  test("recognises a Dask scheduler", async () => {
    const source = `
import asyncio, sys, distributed
async def main():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)
asyncio.run(main())`;
    const scheduler = spawn(python(), ["-c", source], { stdio: ["pipe", "pipe", "ignore"] });
    onTestFinished(() => void scheduler.kill("SIGKILL"));
    const address = String(await once(scheduler.stdout, "data")).trim();
    expect(await json(linkedApplication(), "ping", address)).toMatchObject({
      status: 0,
      peer: "dask",
      type: "Scheduler",
      replies: 5,
    });
  });
});

describe("doctor", () => {
  const finding = (subject: string, fields: object) =>
    expect.objectContaining({ subject, ...fields });

  test("passes a sound installation, with each backend's facts and what is absent", async () => {
    const { status, findings } = await json(linkedApplication({ fast: {} }), "doctor");
    expect(findings).toEqual(
      expect.arrayContaining([
        finding("inproc://", { status: "ok" }),
        finding("tcp://", { status: "ok" }),
        finding("fast://", { status: "ok", facts: { library: "made up" } }),
        finding("ucxx", {
          status: "note",
          fix: expect.stringContaining("commyard-ucxx-"),
        }),
      ]),
    );
    expect(status).toBe(0);
  });

  test("turns a death on a large message into a finding, and goes on", async () => {
    const dieOnLargeWrite = `
      import { Socket } from "node:net";
      const { write } = Socket.prototype;
      Socket.prototype.write = function (chunk, ...rest) {
        if (chunk.length < 100_000) return write.call(this, chunk, ...rest);
        console.error("process_vm_readv: not permitted");
        process.kill(process.pid, "SIGKILL");
      };`;
    const application = linkedApplication({
      frail: {
        source: overTcp(dieOnLargeWrite),
        manifest: { troubleshooting: "Try UCX_TLS=^cma." },
      },
    });
    const { status, stdout } = await commyard(application, "doctor", "frail", "tcp");
    expect(stdout).toMatch(
      /failed +frail:.*killed by SIGKILL while echoing a large message[^]*not permitted\n[^]* +Fix: Try UCX_TLS=\^cma\.\n +ok +tcp:/,
    );
    expect(status).toBe(1);
  });

  test("ends a self-test that hangs", async () => {
    const source = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);";
    const { findings } = await json(
      linkedApplication({ stuck: { source } }),
      "doctor",
      "stuck",
      "--timeout",
      "1s",
    );
    expect(findings.at(-1)).toMatchObject({
      status: "failed",
      summary: expect.stringContaining("hung for 1000 ms"),
    });
  });

  test("reports a bad setting and a missing interface as findings", async () => {
    const failures = async (...flags: string[]) =>
      (await json(linkedApplication(), "doctor", "inproc", ...flags)).findings.filter(
        ({ status }: { status: string }) => status === "failed",
      );
    const file = linkedApplication().write("site.json", { timeouts: { conect: "1s" } });
    expect(await failures("--config", file)).toMatchObject([
      { summary: expect.stringContaining("timeouts.connect") },
    ]);
    expect(await failures("--interface", "nosuch0")).toMatchObject([
      { section: "Interfaces", code: "ERR_BAD_CONFIG" },
    ]);
  });

  test("shows every mistake in a file", async () => {
    const application = linkedApplication();
    application.write("commyard.yaml", "shard: big\ntimeouts:\n  conect: 1s\n");
    const { findings } = await json(application, "doctor", "inproc");
    expect(findings.filter(({ status }) => status === "failed")).toMatchObject([
      { summary: expect.stringMatching(/"big" for shard.*commyard.yaml:1/) },
      { summary: expect.stringMatching(/commyard.yaml:3.*timeouts.connect/) },
    ]);
  });

  test("fails when no protocol has the transports that require asks for", async () => {
    const source = overTcp().replace('library: "made up"', 'transports: ["rail_0"]');
    const application = linkedApplication({
      fast: { source, manifest: { transports: { rails: ["rail_*"] } } },
    });
    const requiring = (name: string) =>
      json(application, "doctor", "fast", "--set", `require=${name}`);
    expect(await requiring("rails")).toMatchObject({ status: 0 });
    const { status, findings } = await requiring("infiniband");
    expect(findings.at(-1)).toMatchObject({ subject: "require", code: "ERR_TRANSPORT_REQUIRED" });
    expect(status).toBe(1);
  });

  test("warns of a certificate that is about to expire", async () => {
    const authority = createAuthority();
    onTestFinished(authority.remove);
    const application = linkedApplication();
    const [soon, late] = [3, 90].map((days) => authority.issue(`for-${days}`, { days }).cert);
    application.write("commyard.json", { tls: { cert: soon, worker: { cert: late } } });
    const { findings } = await json(application, "doctor", "inproc");
    expect(findings.filter(({ section }) => section === "Certificates")).toMatchObject([
      { subject: "tls.cert", status: "warning", summary: expect.stringContaining("in 2 days") },
      { subject: "tls.worker.cert", status: "ok" },
    ]);
  });

  test("shows the CUDA context that a backend made", async () => {
    const env = { ...fakeCudaEnv({ gpus: [{ gib: 16 }] }), COMMYARD_CUDA__CREATE_CONTEXT: "true" };
    const { stdout } = await linkedApplication().run(process.execPath, [BIN, "doctor", "tcp"], env);
    expect(stdout).toMatch(/ok +tcp:\/\/.*\n +CUDA context: made on GPU-/);
  });
});
