// The release's own examples and plugin, unchanged, on the current packages.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startDaskCluster } from "../support/dask-cluster.ts";
import { releaseRoot } from "../support/deps.ts";
import { testPython } from "../support/python.ts";
import { applicationOn, commandOf, startNode } from "../support/release.ts";

function withExample(name: string, target = ".", plugins: string[] = []) {
  const application = applicationOn("current", plugins);
  const source = join(releaseRoot(), "examples", name);
  cpSync(source, join(application.directory, target), { recursive: true });
  return application;
}

const withPlugin = () =>
  withExample("rail-plugin", "node_modules/commyard-rail", ["commyard-rail"]);

test("the README's example prints what it printed", async () => {
  const [, source] = /```js\n(.*?)```/s.exec(
    readFileSync(join(releaseRoot(), "README.md"), "utf8"),
  )!;
  expect(await applicationOn("current").node(source, { FORCE_COLOR: undefined })).toEqual({
    status: 0,
    stdout: "1048576\nucxx [ 'sysv', 'tcp' ]\n",
    stderr: "",
  });
});

test("the ring runs under launch", async () => {
  const launch = [commandOf("current"), "launch", "--workers", "3", "ring.mjs"];
  expect(await withExample("cluster").output(process.execPath, launch)).toContain(
    "3 hops over tcp",
  );
});

test("the tensor goes through a Dask cluster", async ({ onTestFinished }) => {
  const { schedulerFile, stop } = await startDaskCluster();
  onTestFinished(stop);
  const application = withExample("dask");
  const [printed] = await Promise.all([
    application.output(process.execPath, ["tensor.mjs", schedulerFile], {
      FORCE_COLOR: undefined,
    }),
    application.output(testPython(), ["compute.py", schedulerFile]),
  ]);
  expect(printed).toBe("Float32Array(4) [ 1, 4, 9, 16 ]\n");
});

test("the plugin serves tcp:// under its own settings, toward a released peer", async () => {
  await using released = startNode(applicationOn("released"));
  await using current = startNode(withPlugin(), { COMMYARD_PLUGINS__RAIL__SOURCES: "127.0.0.2" });
  const address = await released.run(
    `return (await core.listen("tcp://127.0.0.1:0", echo)).contactAddress`,
  );
  const outcome = await current.run(
    `const comm = await core.connect(address);
     const message = { data: new Float32Array(1 << 20).fill(3) };
     const [reply] = await Promise.all([comm.read(), comm.write(message)]);
     assert.deepEqual(reply, message);
     await comm.close();
     return comm.info.backend + " " + comm.localAddress;`,
    { address },
  );
  expect(outcome).toMatch(/^rail tcp:\/\/127\.0\.0\.2:/);
});

test("the plugin's own test passes the current kit", { timeout: 240_000 }, async () => {
  const application = withPlugin();
  const source = join(releaseRoot(), "examples/rail-plugin/conformance.test.js");
  const file = application.write("conformance.test.js", readFileSync(source, "utf8"));
  const output = await application.output(process.execPath, ["--test-reporter=tap", file]);
  expect(Number(/^# pass (\d+)$/m.exec(output)![1])).toBeGreaterThanOrEqual(40);
});
