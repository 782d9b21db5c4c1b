import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Application } from "../support/application.ts";
import { peerPython, repositoryRoot } from "../support/deps.ts";
import { env } from "./support.ts";

const picture = (row: number[]) => Array.from({ length: 8 }, () => row).flat();
const ONE = picture([0, 0, 0, 14, 16, 4, 0, 0]);
const ZERO = picture([0, 4, 14, 0, 0, 10, 8, 0]).with(3, 14).with(4, 12).with(59, 14).with(60, 12);

test("the model server answers, streams, cancels, and survives its model's death", async () => {
  const server = spawn(process.execPath, [join(repositoryRoot, "examples/model/server.mjs"), "0"], {
    env: { ...env, PYTHON: peerPython() },
  });
  onTestFinished(() => void server.kill());
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const [, url, pid] = /(\S+) \D+(\d+)/.exec(String((await once(server.stdout, "data"))[0]))!;
  const post = (pixels) =>
    fetch(`${url}/predict`, { method: "POST", body: JSON.stringify(pixels) });
  const digitOf = async (pixels) => ((await (await post(pixels)).json()) as { digit }).digit;

  const digits = Array.from({ length: 20 }, (_, index) => index % 2);
  expect(await Promise.all(digits.map((digit) => digitOf(digit ? ONE : ZERO)))).toEqual(digits);
  expect(await (await post([1, 2])).text()).toContain("ValueError: cannot reshape");

  const endless = async () => {
    const reader = (await fetch(`${url}/train?epochs=100000000`)).body!.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toMatch(/^{"epoch":1,"accuracy":0/);
    return reader;
  };
  await (await endless()).cancel();
  await expect.poll(() => log, { timeout: 30_000 }).toMatch(/training has stopped\n$/);

  const reader = await endless();
  process.kill(Number(pid), "SIGKILL");
  const drain = async () => {
    while (!(await reader.read()).done);
  };
  await expect(drain()).rejects.toThrow("terminated");
  expect(await digitOf(ONE)).toBe(1);
}, 120_000);

test("the manual's first example prints what its comment says", async () => {
  const page = readFileSync(join(repositoryRoot, "docs/python.md"), "utf8");
  const block = (language) => new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(page)![1]!;
  const application = new Application();
  application.write("model.py", block("python"));
  const source = block("js");
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [
      "--input-type=module",
      "--eval",
      `process.chdir(process.argv[1]);${source}`,
      application.directory,
    ],
    {
      cwd: repositoryRoot,
      env: { ...env, PATH: `${dirname(peerPython())}:${process.env.PATH}`, FORCE_COLOR: undefined },
    },
  );
  expect(stdout.trimEnd()).toBe(/console\.log\(.*\/\/ (.*)/.exec(source)![1]);
});
