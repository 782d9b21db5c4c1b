import { join } from "node:path";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";

const SHORT = ["--rounds", "1", "--step-ms", "1", "--warm-up-ms", "1", "--json"];

const run = (...flags: string[]) =>
  new Application(repositoryRoot).run(process.execPath, [
    join(repositoryRoot, "bench/run.mjs"),
    ...flags,
    ...SHORT,
  ]);

test("a baseline gives each of commyard's subjects a twin, in calls and in Python", async () => {
  const { status, stdout, stderr } = await run(
    `--baseline=${repositoryRoot}`,
    "--subjects=shm,def,pipe",
    "--workloads=calls-6MB-result,py-paced-64B",
  );
  expect(status, stderr).toBe(0);
  const [calls, python] = JSON.parse(stdout);
  expect(calls.results.map(({ name }) => name)).toEqual(["shm://", "shm://@baseline"]);
  expect(python.results.map(({ name }) => name)).toEqual(["def", "def@baseline", "pipe"]);
  for (const { figures } of python.results) expect(figures["64 B CPU"].median).toBeGreaterThan(0);
});

test.each([
  [["--subjects", "smh"], '"smh"'],
  [["--subjects", "pipe", "--workloads", "mix"], "None of these subjects"],
  [["--baseline", "docs"], "no built commyard"],
])("%j is refused", async (flags, text) => {
  const { status, stderr } = await run(...flags);
  expect(status).toBe(1);
  expect(stderr).toContain(text);
});
