import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { spawnServer } from "@commyard/rpc";
import { expect, onTestFinished, test } from "vitest";
import { Application } from "../support/application.ts";
import { peerPython, repositoryRoot } from "../support/deps.ts";
import { env, program } from "./support.ts";

function newRecord() {
  const path = join(new Application().directory, "record");
  const saved = () =>
    expect.poll(() => existsSync(path) && readFileSync(path, "utf8"), { timeout: 30_000 });
  return { path, saved };
}

/** A Node program that has the Python child as `child`, and whose stdout is a pipe. */
function startParent(record: string, body: string) {
  const source = `import { spawnServer } from "@commyard/rpc";
    const child = await spawnServer(process.argv[1], process.argv.slice(2));
    ${body}`;
  const parent = spawn(
    process.execPath,
    ["--input-type=module", "--eval", source, peerPython(), program("child.py"), record],
    { cwd: repositoryRoot, env, stdio: ["ignore", "pipe", "inherit"] },
  );
  onTestFinished(() => void parent.kill("SIGKILL"));
  return { parent, lines: createInterface(parent.stdout)[Symbol.asyncIterator]() };
}

test("a child runs its notifications, on the script's own thread, before it exits", async () => {
  const { path, saved } = newRecord();
  const child = await spawnServer(peerPython(), [program("child.py"), path], { env });
  for (let number = 0; number < 200; number++) void child.notify("note", { number });
  await child.close({ drainMs: 60_000 });
  await saved().toBe("200");
});

test("a crash loses no printed line, and the calls behind it have not run", async () => {
  const { lines } = startParent(
    newRecord().path,
    `const calls = ["crash", "note", "note"].map((op) => child.call(op).catch((e) => e.mayHaveRun));
     console.log(String(await Promise.all(calls)));`,
  );
  const printed: string[] = [];
  for await (const line of lines) printed.push(line);
  expect(printed).toEqual(["loading", "last words", "true,false,false"]);
});

test.each([
  ["drains", `process.on("SIGTERM", () => child.close({ drainMs: 60_000 }));`, "answered 1"],
  ["dies", "", undefined],
])("SIGTERM to both lets a call finish and atexit run, when Node %s", async (_, setUp, answer) => {
  const { path, saved } = newRecord();
  const { parent, lines } = startParent(
    path,
    `${setUp} console.log("answered", await child.call("note", { number: 1, seconds: 0.5 }));`,
  );
  const exited = once(parent, "exit");
  await lines.next();
  process.kill(Number((await lines.next()).value.split(" ")[1]), "SIGTERM");
  parent.kill("SIGTERM");
  expect((await lines.next()).value).toBe(answer);
  await exited;
  await saved().toBe("1");
});
