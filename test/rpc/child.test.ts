import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { serveParent, spawnServer } from "@commyard/rpc";
import { expect, onTestFinished, test } from "vitest";
import { repositoryRoot } from "../support/deps.ts";
import { failureOf, until } from "./support.ts";

const MODEL = fileURLToPath(new URL("children/model.mjs", import.meta.url));
const node = process.execPath;
const scratch = () => realpathSync(mkdtempSync(join(tmpdir(), "child-")));

async function spawned(command = node, args = [MODEL], options = {}) {
  const child = await spawnServer(command, args, options);
  onTestFinished(() => child.close());
  return child;
}

/** A zombie that no init process collects has ended too. */
function isRunning(pid) {
  try {
    return !/^State:\s*Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** A parent process, whose code sees its child as `child`. */
function startParent(code) {
  const source = `import { spawnServer } from "@commyard/rpc";
    const child = await spawnServer(process.execPath, [${JSON.stringify(MODEL)}]);
    ${code}`;
  const parent = spawn(node, ["--input-type=module", "--eval", source], { cwd: repositoryRoot });
  onTestFinished(() => void parent.kill("SIGKILL"));
  return parent;
}

test("a child is given its parent's secret", async () => {
  const child = await spawned(node, [MODEL], { config: { secret: "known to the parent alone" } });
  expect(await child.call("about")).toMatchObject({ pid: child.pid });
});

test("a child serves, takes and returns transferred buffers, and is ended by close", async () => {
  const child = await spawned(node, [MODEL, "$HOME; *"]);
  expect(await child.call("about")).toMatchObject({
    pid: child.pid,
    argv: ["$HOME; *"],
    parentVariable: null,
  });
  const x = new Float32Array(child.allocate(400_000)).fill(2);
  const { y } = await child.call("double", { x }, { transfer: true });
  expect([x.length, y.length, y[0], y.at(-1)]).toEqual([0, 100_000, 4, 4]);

  const path = join(scratch(), "notes");
  for (const letter of "abc") await child.notify("append", { path, text: letter });
  await child.close();
  expect(isRunning(child.pid)).toBe(false);
  expect(readFileSync(path, "utf8")).toBe("abc");
  await expect(child.call("about")).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
});

test("a child that dies is started again, once for all the calls that wait", async () => {
  const child = await spawned();
  const first = child.pid;
  await expect(child.call("die")).rejects.toMatchObject({ code: "ERR_COMM_CLOSED" });
  const impatient = failureOf(child.call("about", {}, { timeoutMs: 1 }));
  expect((await impatient).code).toBe("ERR_CALL_TIMEOUT");
  const answers = await Promise.all([1, 2, 3].map(() => child.call("about")));
  expect(answers.map(({ pid }) => pid)).toEqual([child.pid, child.pid, child.pid]);
  expect(child.pid).not.toBe(first);
});

test("a child behind a wrapper takes the next address when it lacks the first backend", async () => {
  const script = 'export COMMYARD_PARENT="absent://x\n$COMMYARD_PARENT"; "$@"; exit';
  const child = await spawned("sh", ["-c", script, "sh", node, MODEL]);
  expect((await child.call("about")).pid).not.toBe(child.pid);
});

test("a child that fails to start gives its exit status and its last error output", async () => {
  const failure = await failureOf(spawnServer("sh", ["-c", "echo no model here >&2; exit 3"]));
  expect(failure.code).toBe("ERR_SPAWN_FAILED");
  expect(failure.message).toMatch(/"sh" exited with status 3 .*\n {2}\| no model here$/);
  expect(failure.cause).toEqual({ exitCode: 3, signal: null, stderr: "no model here" });
  await expect(spawnServer("no-such-program")).rejects.toMatchObject({
    code: "ERR_SPAWN_FAILED",
    cause: { code: "ENOENT" },
  });
});

test("a restart that fails rejects the calls, and the next call tries again", async () => {
  const flag = join(scratch(), "flag");
  writeFileSync(flag, "true");
  const child = await spawned("sh", ["-c", '. "$0"; exec "$@"', flag, node, MODEL]);
  writeFileSync(flag, "exit 7");
  await failureOf(child.call("die"));
  await expect(child.call("about")).rejects.toMatchObject({ cause: { exitCode: 7 } });
  writeFileSync(flag, "true");
  expect((await child.call("about")).pid).toBe(child.pid);
});

test("a child that never serves is ended when its start times out or is cancelled", async () => {
  const path = join(scratch(), "pid");
  writeFileSync(path, "");
  const controller = new AbortController();
  const args = ["-c", 'echo $$ > "$0"; exec sleep 600', path];
  const cancelled = failureOf(spawnServer("sh", args, { signal: controller.signal }));
  const pid = await until(() => Number(readFileSync(path, "utf8")));
  controller.abort();
  expect((await cancelled).code).toBe("ERR_ABORTED");
  expect(isRunning(pid)).toBe(false);
  await expect(spawnServer("sleep", ["600"], { timeoutMs: 20 })).rejects.toThrow("within 20 ms");
});

test("a child's output is its own, and an idle child does not keep its parent alive", async () => {
  const parent = startParent(`await child.call("print", { text: child.pid });
    await child.call("about");`);
  const [stdout, stderr] = await Promise.all([text(parent.stdout), text(parent.stderr)]);
  const [, pid] = /^out (\d+)\n$/.exec(stdout)!;
  expect(stderr).toBe(`err ${pid}\n`);
  await until(() => !isRunning(pid));
});

test("a blocked child and its own child end when the parent is killed", async () => {
  const parent = startParent(`for await (const pid of child.stream("hang")) {
    console.log(JSON.stringify([child.pid, pid]));
  }`);
  const pids = JSON.parse((await once(parent.stdout, "data")).join());
  expect(pids.map(isRunning)).toEqual([true, true]);
  parent.kill("SIGKILL");
  await until(() => !pids.some(isRunning));
});

test("bad arguments, and a child with no parent, are refused", async () => {
  const refused = { code: "ERR_BAD_ARGUMENT" };
  await expect(spawnServer("python", "model.py")).rejects.toMatchObject(refused);
  await expect(spawnServer("python", [], { shell: true })).rejects.toMatchObject(refused);
  await expect(serveParent({})).rejects.toThrow("COMMYARD_PARENT is not set");
});
