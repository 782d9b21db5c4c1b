import { execFile } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repositoryRoot } from "../support/deps.ts";

const bench = (args, env = {}) =>
  new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(
      process.execPath,
      [join(repositoryRoot, "packages/cli/bin/commyard.js"), "bench", ...args],
      { cwd: repositoryRoot, env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
const SHORT = ["--quick", "--rounds", "1", "--sizes", "64KiB"];

test("--json has every figure for node:net, tcp and ucx", async () => {
  const { code, stdout } = await bench([...SHORT, "--json"]);
  const { results, unavailable } = JSON.parse(stdout);
  expect([code, unavailable]).toEqual([0, []]);
  expect(results.map(({ name }) => name)).toEqual(["node:net", "tcp", "ucx"]);
  for (const { figures } of results) {
    for (const key of ["p50Us", "p99Us", "messagesPerSecond", "gbPerSecond@65536"]) {
      expect(figures[key].median).toBeGreaterThan(0);
    }
  }
});

test("without UCX it measures tcp and says how to get UCX", async () => {
  const { code, stdout } = await bench(SHORT, { COMMYARD_UCX__LIBRARY: "/no/such/libucp.so.0" });
  expect(code).toBe(0);
  expect(stdout).toMatch(/node:net +tcp\n/);
  expect(stdout).toMatch(/ucx was not measured: .*UCX is not installed.*conda install/);
});

test("a size that is not one is refused by name", async () => {
  const { code, stderr } = await bench(["--sizes", "1MiB,lots"]);
  expect(code).toBe(1);
  expect(stderr).toContain('"lots"');
});
