import { execFile, execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { spawnServer } from "@commyard/rpc";
import { describe, expect, test } from "vitest";
import { failureOf, until } from "../rpc/support.ts";
import { repositoryRoot } from "../support/deps.ts";
import {
  fileGate,
  LANGUAGES,
  NODE_WORKER,
  pidsOf,
  scratchPath,
  startPool,
  statesOf,
  times,
} from "./support.ts";

const NO_THREAD_COUNTS = { OPENBLAS_NUM_THREADS: undefined, OMP_NUM_THREADS: undefined };

function versioned(first: string) {
  const path = scratchPath();
  const set = (version: string) => writeFileSync(path, version);
  set(first);
  return { env: { VERSION_FILE: path }, set, onOutput: () => {} };
}

const typesOf = (events, pid) => events.filter((it) => it.pid === pid).map(({ type }) => type);

describe.concurrent("what takes seconds", () => {
  test("a stopped worker is left out and taken back, and a busy one is not silent", async (context) => {
    const { pool, events } = await startPool(context, { workers: 3 }, "Python");
    const { gate, entered } = fileGate();
    execFileSync("mkfifo", [gate]);
    const long = pool.call("holdTheGil", { gate });
    const [busy] = await entered();
    await sleep(600);
    const [stopped, healthy] = pidsOf(pool).filter((pid) => pid !== busy);
    process.kill(stopped!, "SIGSTOP");
    await until(() => typesOf(events, stopped).includes("silent"));
    const stateOf = (pid) => pool.stats.servers.find((server) => server.pid === pid)!.state;
    expect([busy, stopped, healthy].map(stateOf)).toEqual(["ready", "silent", "ready"]);
    expect(new Set(await times(20, () => pool.call("pid")))).toEqual(new Set([healthy]));
    process.kill(stopped!, "SIGCONT");
    await until(() => typesOf(events, stopped).join() === "start,ready,silent,ready");
    expect(await times(2, () => pool.call("pid"))).toContain(stopped);
    writeFileSync(gate, "");
    expect(await long).toBe(busy);
  });

  test("a worker that stays stopped is replaced, and a call that it never started moves", async (context) => {
    const { pool, events } = await startPool(context, { workers: 1, stuckMs: 100 });
    const [first] = pidsOf(pool);
    process.kill(first!, "SIGSTOP");
    expect(await pool.call("pid")).not.toBe(first);
    expect(events).toContainEqual({ type: "retire", index: 0, pid: first, reason: "silent" });
  });

  test.for(LANGUAGES.flatMap((language) => ["block", "wait"].map((op) => ({ language, op }))))(
    "a worker in $language that cannot end a $op after its deadline is replaced",
    async ({ language, op }, context) => {
      const { pool, events } = await startPool(context, { workers: 1, stuckMs: 100 }, language);
      const [first] = pidsOf(pool);
      const { gate, entered } = fileGate();
      const late = failureOf(pool.call(op, { gate }, { timeoutMs: 1000 }));
      await entered();
      expect((await late).code).toBe("ERR_CALL_TIMEOUT");
      // Python cancels a coroutine.
      if (language === "Python" && op === "wait") {
        await sleep(1500);
        return expect(await pool.call("pid")).toBe(first);
      }
      await until(() => typesOf(events, first).includes("exit"));
      expect(events).toContainEqual({ type: "retire", index: 0, pid: first, reason: "overdue" });
      expect(await pool.call("pid")).not.toBe(first);
    },
  );

  test.for(LANGUAGES)("a worker in %s is recycled above a size", async (language, context) => {
    const { pool, events } = await startPool(
      context,
      { workers: 1, recycleAboveBytes: 200e6 },
      language,
    );
    const first = await pool.call("pid");
    await pool.call("grow", { bytes: 200e6 });
    await until(() => typesOf(events, first).includes("exit"));
    expect(events).toContainEqual({ type: "retire", index: 0, pid: first, reason: "memory" });
    expect(await pool.call("pid")).not.toBe(first);
  });
});

test.for([undefined, 2])(
  "with workers: %s, a dead one is replaced with no call made",
  async (workers, context) => {
    const { pool, events } = await startPool(context, { workers });
    const [pid] = pidsOf(pool);
    process.kill(pid!, "SIGSEGV");
    await until(() => !pidsOf(pool).includes(pid!) && /^(ready,?)+$/.test(statesOf(pool)));
    expect(typesOf(events, pid)).toEqual(["start", "ready", "exit"]);
    expect(events).toContainEqual({
      type: "exit",
      index: 0,
      pid,
      exitCode: null,
      signal: "SIGSEGV",
    });
    expect(pool.pid).toBe(pidsOf(pool)[0]);
  },
);

test("a sole child that exits by choice waits for the next call", async (context) => {
  const { pool } = await startPool(context, {});
  await failureOf(pool.call("exit", { status: 0 }));
  await until(() => statesOf(pool) === "down");
  expect(await pool.call("pid")).toBe(pool.pid);
});

test("a worker that fails to start is tried after ever longer pauses, and calls say why", async (context) => {
  const { set, ...options } = versioned("1");
  const moments: Record<string, number[]> = { start: [], fail: [] };
  const onEvent = ({ type }) => moments[type]?.push(performance.now());
  const { pool } = await startPool(context, { workers: 1, ...options, onEvent });
  set("broken");
  await failureOf(pool.call("exit", { status: 1 }));
  while (moments.fail!.length < 3) {
    const failure = await failureOf(pool.call("pid"));
    expect(failure).toMatchObject({ code: "ERR_SPAWN_FAILED", mayHaveRun: false });
    expect(failure.message).toContain("no model here");
  }
  expect(moments.start![3]! - moments.fail![1]!).toBeGreaterThan(150);
  expect(pool.stats.servers).toMatchObject([
    { state: "down", error: { code: "ERR_SPAWN_FAILED" } },
  ]);
  set("2");
  expect(await pool.call("about")).toMatchObject({ version: "2" });
});

test.for([undefined, 2])(
  "with workers: %s, a reload drops no call, or else changes nothing",
  async (workers, context) => {
    const { set, ...options } = versioned("1");
    const { pool, events } = await startPool(context, { workers, ...options });
    const old = pidsOf(pool);
    let isOver = false;
    const load = times(4, async () => {
      while (!isOver) await pool.call("pid").then(() => sleep(1));
    });
    set(workers ? "broken 1" : "broken");
    await expect(pool.reload()).rejects.toMatchObject({ code: "ERR_SPAWN_FAILED" });
    await until(() => pidsOf(pool).join() === old.join());

    const { gate, entered, open } = fileGate();
    const long = pool.call("wait", { gate });
    await entered();
    set("2");
    const reloading = pool.reload();
    await until(() => statesOf(pool).includes("draining"));
    expect(await pool.call("about")).toMatchObject({ version: "2" });
    open();
    expect(old).toContain(await long);
    await reloading;
    isOver = true;
    await load;
    for (const pid of old)
      await until(() => typesOf(events, pid).join() === "start,ready,retire,exit");
  },
);

test("a reload's drainMs ends the calls that outlast it, and close ends a reload", async (context) => {
  const { pool, events } = await startPool(context, { workers: 1 });
  const endless = failureOf(pool.call("wait", { gate: fileGate().gate }));
  await pool.reload({ drainMs: 10 });
  expect((await endless).message).toContain("outlasted drainMs");
  const reloading = failureOf(pool.reload());
  await until(() => events.filter(({ type }) => type === "start").length === 3);
  await pool.close();
  expect((await reloading).code).toBe("ERR_COMM_CLOSED");
  expect(events.filter(({ type }) => type === "exit")).toHaveLength(3);
});

test("a worker is recycled after exactly so many calls", async (context) => {
  const { pool } = await startPool(context, { workers: 1, recycleAfterCalls: 3 });
  const pids = await times(7, () => pool.call("pid"));
  expect(pids.map((pid) => pids.indexOf(pid))).toEqual([0, 0, 0, 3, 3, 3, 6]);
});

test("a worker that is recycled before its first answer has not failed to start", async (context) => {
  const { pool } = await startPool(context, { workers: 1, recycleAfterCalls: 1 });
  // The pause after ten failed starts would outlast this wait.
  for (let count = 0; count < 10; count++) {
    await pool.call("pid");
    await until(() => statesOf(pool).includes("ready"));
  }
});

test("each worker has its index, its own variables, its GPU and its share of threads", async (context) => {
  const { pool } = await startPool(context, {
    workers: "gpus",
    env: { ...NO_THREAD_COUNTS, CUDA_VISIBLE_DEVICES: "5,2" },
    workerEnv: (index) => (index === 1 ? { OMP_NUM_THREADS: "7" } : {}),
  });
  const answers = (await times(2, () => pool.call("about"))) as { pid; env }[];
  const [first, second] = pidsOf(pool).map((pid) => answers.find((it) => it.pid === pid)!.env);
  const share = `${Math.max(1, availableParallelism() >> 1)}`;
  expect(first).toMatchObject({
    COMMYARD_WORKER_INDEX: "0",
    COMMYARD_WORKER_COUNT: "2",
    CUDA_VISIBLE_DEVICES: "5",
    OMP_NUM_THREADS: share,
    OPENBLAS_NUM_THREADS: share,
  });
  expect(second).toMatchObject({
    COMMYARD_WORKER_INDEX: "1",
    CUDA_VISIBLE_DEVICES: "2",
    OMP_NUM_THREADS: "7",
  });
  expect(second.OPENBLAS_NUM_THREADS).toBeUndefined();
});

test("a worker's output goes to onOutput by line", async (context) => {
  const lines: unknown[] = [];
  const { pool } = await startPool(context, {
    workers: 1,
    onOutput: (...line) => lines.push(line),
  });
  await pool.call("print", { text: "é" });
  await until(() => lines.length === 2);
  expect(lines).toContainEqual(["out é", { index: 0, pid: pool.pid, stream: "stdout" }]);
  expect(lines).toContainEqual(["err é", { index: 0, pid: pool.pid, stream: "stderr" }]);
});

test("stats name the process that serves behind a wrapper", async (context) => {
  const args = ["-c", '"$@"; exit', "sh", process.execPath, NODE_WORKER];
  const pool = await spawnServer("sh", args, { workers: 1 });
  context.onTestFinished(() => pool.close());
  expect(pidsOf(pool)).toEqual([await pool.call("pid")]);
});

test("an idle pool does not keep its parent alive, nor does a worker that it is starting", async () => {
  const script = '[ -e "$0" ] && exec sleep 600; touch "$0"; exec "$@"';
  const args = ["-c", script, scratchPath(), process.execPath, NODE_WORKER];
  const source = `import { spawnServer } from "@commyard/rpc";
    let starts = 0, restarted;
    const onEvent = ({ type }) => type === "start" && ++starts === 2 && clearInterval(restarted);
    const pool = await spawnServer("sh", ${JSON.stringify(args)}, { workers: 1, onEvent, onOutput() {} });
    restarted = setInterval(() => {}, 1000);
    await pool.call("exit", { status: 1 }).catch(({ code }) => console.log(code));`;
  const flags = ["--input-type=module", "--eval", source];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { cwd: repositoryRoot });
  expect(stdout).toBe("ERR_COMM_CLOSED\n");
});

test.for([
  [{ workers: 0 }, "a whole number from 1"],
  [{ stuckMs: 5 }, "only with workers"],
  [{ workers: 1, workerEnv: () => "A=1" }, "workerEnv must give an object"],
  [{ workers: "gpus", env: { CUDA_VISIBLE_DEVICES: "" } }, "found no GPU"],
] as const)("%j is refused", async ([options, text]) => {
  await expect(spawnServer(process.execPath, [NODE_WORKER], options as never)).rejects.toThrow(
    text,
  );
});
