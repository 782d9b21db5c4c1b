import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeWheel } from "../../scripts/pack/wheel.mjs";
import { Application } from "../support/application.ts";
import { dataPython, peerPython, repositoryRoot } from "../support/deps.ts";
import { env, packageRoot, spawnHandlers } from "./support.ts";

const cache = join(repositoryRoot, "node_modules/.cache/mypy");

test.each([
  ["pytest", "-q", "-p", "no:cacheprovider"],
  ["ruff", "check", "--no-cache"],
  ["ruff", "format", "--check", "--no-cache"],
  ["mypy", "--cache-dir", cache],
])(
  "%s %s passes",
  async (...args) => {
    const outcome = await new Application(packageRoot).run(peerPython(), ["-m", ...args], env);
    expect(outcome.status, outcome.stdout + outcome.stderr).toBe(0);
  },
  300_000,
);

test("the wheel works in an environment that has only msgpack", async () => {
  const home = new Application();
  const wheel = writeWheel(home.directory, peerPython());
  await home.output(dataPython(), ["-m", "venv", "--without-pip", "clean"]);
  const python = join(home.directory, "clean/bin/python");
  const packagesOf = async (interpreter: string) =>
    (
      await home.output(interpreter, ["-c", "import site; print(site.getsitepackages()[0])"])
    ).trim();
  const [from, to] = [await packagesOf(dataPython()), await packagesOf(python)];
  for (const name of readdirSync(from).filter((each) => each.startsWith("msgpack")))
    symlinkSync(join(from, name), join(to, name));
  await home.output(peerPython(), [
    "-m",
    "pip",
    "--python",
    python,
    "install",
    "--no-index",
    "--no-deps",
    wheel,
  ]);
  expect(readdirSync(join(to, "commyard"))).toContain("py.typed");

  const child = await spawnHandlers(python, { env: { PATH: process.env.PATH } });
  try {
    const value = { at: new Date(), bytes: Buffer.alloc(20_000, 1) };
    expect(await child.call("echo", { value })).toEqual(value);
    await expect(child.call("echo", { value: Int8Array.of(1) })).rejects.toThrow("needs numpy");
  } finally {
    await child.close();
  }
});
