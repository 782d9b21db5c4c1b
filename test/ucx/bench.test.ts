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

test("--json has every figure for tcp, ucx, shm and the Node peers", async () => {
  const { code, stdout } = await bench([...SHORT, "--json"]);
  const { results, unavailable } = JSON.parse(stdout);
  expect([code, unavailable]).toEqual([0, []]);
  expect(results.map(({ name }) => name)).toEqual([
    "node:net",
    "tcp",
    "ucx",
    "shm",
    "node:net+json",
    "fork",
    "node:net+unix",
  ]);
  const mix = ["arrays", "embedding", "page-50", "page-500", "tensor"].map((it) => `p50Us@${it}`);
  for (const { name, figures } of results) {
    const bulk = name === "node:net+json" ? [] : ["gbPerSecond@65536"];
    for (const key of ["p50Us", "p99Us", ...mix, "firstP50Us", "messagesPerSecond", ...bulk]) {
      expect(figures[key].median).toBeGreaterThan(0);
    }
  }
  expect(stdout).not.toContain("hand-over");
});

test("buffers are handed over only on request, and only by commyard", async () => {
  const flags = ["--rounds", "1", "--quick", "--protocol", "shm", "--workloads", "hand-over"];
  const { results } = JSON.parse((await bench([...flags, "--json"])).stdout);
  expect(results.map(({ name }) => name)).toEqual(["shm"]);
  expect(results[0].figures["p50Us@hand-over-8MiB"].median).toBeGreaterThan(0);
});

test("without UCX it measures the others and says how to get UCX", async () => {
  const { code, stdout } = await bench([...SHORT, "--workloads", "bulk"], {
    COMMYARD_UCX__LIBRARY: "/no/such/libucp.so.0",
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(/node:net +fork +node:net\+unix +tcp +shm\n/);
  expect(stdout).toMatch(/ucx was not measured: .*UCX is not installed.*conda install/);
});

test.each([
  [["--sizes", "1MiB,lots"], '"lots"'],
  [["--workloads", "mix,pages"], '"pages", which is none of mix, small'],
  [["--workloads", "mix", "--sizes", "1MiB"], "--sizes needs bulk"],
])("%j is refused by name", async (args, text) => {
  const { code, stderr } = await bench(args);
  expect(code).toBe(1);
  expect(stderr).toContain(text);
});
