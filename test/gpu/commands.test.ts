import { join } from "node:path";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";
import { fakeCudaEnv, fakeUuid } from "../support/fake-cuda.ts";

const twoGpus = fakeCudaEnv({ gpus: [{ gib: 16 }, { gib: 80 }] });

function commyard(args: string[], env) {
  const command = join(repositoryRoot, "packages/cli/bin/commyard.js");
  return new Application(repositoryRoot).run(process.execPath, [command, ...args, "--json"], env);
}

async function examine(protocol: string, env) {
  const { status, stdout } = await commyard(["doctor", protocol], env);
  expect(status, stdout).toBe(0);
  return JSON.parse(stdout).findings.filter(({ section }) => section === "GPU");
}

test("the doctor covers the driver, devices, contexts and UCX", async () => {
  expect(await examine("ucx", { ...twoGpus, CUDA_VISIBLE_DEVICES: "1" })).toMatchObject([
    { subject: "driver", status: "ok", summary: "999.1, for CUDA up to 13.0" },
    { subject: "GPU 0", status: "note", summary: expect.stringContaining("hidden") },
    { subject: "GPU 1", status: "ok", summary: "Fake 80GB, 80 GiB" },
    { subject: "context", facts: { contexts: [`${fakeUuid(1)} by commyard`] } },
    { subject: "ucx://", status: "ok", summary: expect.stringMatching(/directly.*cuda_ipc/) },
  ]);
});

test("the doctor sends GPU memory over shm:// too", async () => {
  expect((await examine("shm", twoGpus)).at(-1)).toMatchObject({
    subject: "shm://",
    summary: "echoed GPU memory directly, over shm, cuda_ipc",
  });
});

test("the doctor warns when UCX cannot move GPU memory directly", async () => {
  const findings = await examine("ucx", { ...twoGpus, UCX_TLS: "tcp" });
  expect(findings.at(-1)).toMatchObject({ status: "warning", fix: expect.stringMatching(/CUDA/) });
});

test("having no GPU is not a failure", async () => {
  const findings = await examine("inproc", { LD_LIBRARY_PATH: "", CUDA_VISIBLE_DEVICES: "" });
  expect(findings.at(-1)).toMatchObject({ status: "note" });
});

test("bench --memory cuda measures GPU messages, and marks the staged ones", async () => {
  const bench = ["bench", "--memory", "cuda", "--quick", "--sizes", "1MiB", "--rounds", "1"];
  const { status, stdout, stderr } = await commyard(bench, twoGpus);
  expect(status, stderr).toBe(0);
  const [tcp, ucx] = JSON.parse(stdout).results;
  expect(tcp.transports).toEqual(["tcp", "staged"]);
  expect(ucx.transports).toContain("cuda_ipc");
  expect(ucx.figures["gbPerSecond@1048576"].median).toBeGreaterThan(0);

  const refused = await commyard(bench, { ...twoGpus, CUDA_VISIBLE_DEVICES: "" });
  expect(refused).toMatchObject({ status: 1, stdout: expect.stringContaining("found no GPU") });
});
