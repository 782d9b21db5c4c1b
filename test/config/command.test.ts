import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { fullApplication } from "../support/node-process.ts";

const BIN = fileURLToPath(new URL("../../packages/cli/bin/commyard.js", import.meta.url));
const KEY = "-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n-----END PRIVATE KEY-----\n";

function config(args: string[], env: Record<string, string> = {}) {
  const application = fullApplication();
  application.write("commyard.yaml", "ucx:\n  nvlink: true\n  environment: {rndv-thresh: 8k}");
  const apart = { HOME: application.directory, DASK_ROOT_CONFIG: `${application.directory}/etc` };
  return application.run(process.execPath, [BIN, "config", ...args], { ...apart, ...env });
}

test("shows each value with its source and the UCX variables that beat it", async () => {
  const { status, stdout } = await config([], {
    DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT: "5",
    COMMYARD_TLS__KEY: KEY,
    UCX_TLS: "tcp",
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^timeouts.connect +5s +DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT$/m);
  expect(stdout).toMatch(/^ucx.nvlink +true +.*commyard.yaml:2, overridden by UCX_TLS$/m);
  expect(stdout).toMatch(/^protocol +\[tcp\] +default$/m);
  expect(stdout).toMatch(/^tls.key +\(hidden\) +COMMYARD_TLS__KEY$/m);
  expect(stdout).toContain("UCX_TLS=tcp");
  expect(stdout).not.toContain("c2VjcmV0");
});

test("narrows to a section and to what is set, as JSON", async () => {
  const args = ["ucx", "--changed", "--json", "--set", "ucx.spin=1ms", "--set", "shard=1MB"];
  const report = JSON.parse((await config(args, { UCX_RNDV_THRESH: "1k" })).stdout);
  expect(report.settings).toMatchObject([
    { key: "ucx.nvlink", value: true },
    { key: "ucx.environment.rndv-thresh", value: "8k" },
    { key: "ucx.spin", value: "1ms", source: "--set ucx.spin" },
  ]);
  expect(report.ucxVariables).toContainEqual({
    name: "UCX_RNDV_THRESH",
    value: "1k",
    overrides: ["ucx.environment.rndv-thresh"],
  });
});

test.each([
  [["timeout"], {}, /Did you mean timeouts\?/],
  [[], { COMMYARD_SHARD: "big" }, /"big" for shard, from COMMYARD_SHARD.*ERR_BAD_CONFIG/],
])("fails with the cause for %j and %j", async (args, env, message) => {
  expect(await config(args, env)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  });
});

test("lists each file that was read, and each that was passed over", async () => {
  const elsewhere = new Application();
  const env = {
    COMMYARD_SITE_CONFIG: elsewhere.write("site.yaml", "shard: 1MB"),
    COMMYARD_CONFIG: elsewhere.write("job.yaml", "interface: lo"),
  };
  const { stdout, stderr } = await config(["--changed"], env);
  expect(stdout).toMatch(
    /read +\S+site.yaml +the site's\n +read +\S+job.yaml .*\n +passed over +\S+commyard.yaml +\S+job.yaml/,
  );
  expect(stderr).toMatch(/commyard.yaml is not read.*ucx.nvlink, ucx.environment.rndv-thresh/);
});

test.each([
  [["doctor", "--interface", "nope0"], '"nope0" (from --interface)'],
  [["rendezvous", "--interface", "nope0"], '"nope0" (from --interface)'],
  [["launch", "-n", "1", "--set", "interface=nope0"], '"nope0" (from --set interface)'],
  [["rendezvous", "--protocol", "tpc"], '"tpc" (from --protocol)'],
  [["launch", "-n", "1", "--rmm-pool-size", "big"], "cuda.pool-size, from --rmm-pool-size"],
  [["rendezvous", "--protocol", "tcp", "--enable-rdmacm"], "from --enable-rdmacm)"],
])("the error for %j names the flag", async (args, words) => {
  const { status, stdout, stderr } = await fullApplication().run(process.execPath, [BIN, ...args]);
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(words)]);
});

test("a variable that has changed since a flag set it is named itself", async () => {
  const env = {
    COMMYARD_SHARD: "2MB",
    COMMYARD_WORKER_SOURCE_OF_COMMYARD_SHARD: "--set shard\n1MB",
  };
  expect((await config(["shard"], env)).stdout).toMatch(/^shard .* COMMYARD_SHARD$/m);
});

test("the error for a misspelt protocol names the file", async () => {
  const application = fullApplication();
  application.write("commyard.yaml", "protocol: tpc");
  const { stderr } = await application.run(process.execPath, [BIN, "rendezvous"]);
  expect(stderr).toMatch(/the protocol "tpc" \(from \S+commyard.yaml:1\)/);
});
