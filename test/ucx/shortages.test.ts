// Kernel limits are changed only inside namespaces and processes that the test has made.
import { describe, expect, test } from "vitest";
import { everyUcx } from "../support/deps.ts";
import { forked, runProgram } from "./programs.ts";

const unshared = (...kinds) => ["unshare", "--map-root-user", ...kinds];

/** Sends short, middling and many-framed messages, all numbered, to a reader that falls behind. */
const flood = (prepare: string, afterConnect: string) => `
  import { once } from "node:events";
  import { writeFileSync } from "node:fs";
  const limitSegments = (count) => writeFileSync("/proc/sys/kernel/shmmni", String(count));
  ${prepare}
  const reader = ${forked(`
    const listener = await listen("ucx://127.0.0.1:0", async (comm) => {
      let count = 0;
      const read = async () => {
        for await (const { index, parts } of comm) {
          assert.equal(index, count++);
          assert.ok(parts.every((part) => part[0] === index % 251 && part.at(-1) === part[0]));
          if (index % 50 === 0) await new Promise((resolve) => setTimeout(resolve, 5));
        }
      };
      const failure = await failureOf(read());
      comm.abort();
      setImmediate(() => process.send({ count, failure }));
    }, { config: { limits: { receiveQueue: "64KiB" } } });
    process.send(listener.contactAddress);
  `)};
  const comm = await connect((await once(reader, "message"))[0]);
  ${afterConnect}
  const outcome = once(reader, "message");
  const written = await failureOf((async () => {
    for (let index = 0; index < 600; index++) {
      const [count, size] = index < 400 ? [1, 3000] : index % 50 === 0 ? [60, 30_000] : [1, 100_000];
      const parts = Array.from({ length: count }, () => new Uint8Array(size).fill(index % 251));
      await comm.write({ index, parts });
    }
    await comm.close();
  })());
  const [read] = await outcome;
  reader.disconnect();
  report({ written, read, exit: await once(reader, "exit"), sharedMemory: comm.info.details.sharedMemory });
`;
const DELIVERED = { written: {}, read: { count: 600, failure: {} }, exit: [0, null] };

describe.each(everyUcx())("UCX $version", ({ library }) => {
  const env = { COMMYARD_UCX__LIBRARY: library };

  test("a comm on shared memory needs no further SysV segment", async () => {
    const outcome = await runProgram(flood("", "limitSegments(0);"), env, unshared("--ipc"));
    expect(outcome).toEqual({ ...DELIVERED, sharedMemory: "on", warnings: [] });
  });

  test("with too few segments a comm uses TCP lanes, and says why", async () => {
    const outcome = await runProgram(flood("limitSegments(3);", ""), env, unshared("--ipc"));
    const why = expect.stringMatching(/run out of SysV shared-memory segments/);
    expect(outcome).toEqual({
      ...DELIVERED,
      sharedMemory: why,
      warnings: [{ code: "COMMYARD_UCX_SHARED_MEMORY_OFF", message: why }],
    });
  });

  test("a listener that is short of descriptors serves a comm or refuses it, and recovers", async () => {
    const { outcomes, heard, cameToRest } = await runProgram(
      `
      import { once } from "node:events";
      const server = ${forked(`
        import { closeSync, openSync } from "node:fs";
        const heard = [], held = [];
        const onError = ({ code, message }) => heard.push(code + " " + message);
        const listener = await listen("ucx://127.0.0.1:0", echo, { onError });
        process.on("message", async (spare) => {
          const before = process.cpuUsage();
          await new Promise((resolve) => setTimeout(resolve, spare === "idle" ? 300 : 30));
          const { user, system } = process.cpuUsage(before);
          try { for (;;) held.push(openSync("/dev/null")); } catch {}
          for (const descriptor of held.splice(0, Number(spare) || 0)) closeSync(descriptor);
          process.send({ heard, idleCpuMs: (user + system) / 1000 });
        });
        process.send(listener.contactAddress);
      `)};
      const [address] = await once(server, "message");
      const ask = async (spare) => (server.send(spare), (await once(server, "message"))[0]);
      const roundTrip = async () => {
        const comm = await connect(address);
        await comm.write(new Uint8Array(300_000));
        assert.equal((await comm.read()).length, 300_000);
        await comm.close();
      };
      const outcomes = [];
      let cameToRest = false;
      for (const spare of [0, 1, 2, 4, 6, 9, 10, 13, 20, 0, 100]) {
        await ask(spare);
        const { code, message } = await failureOf(roundTrip());
        outcomes.push(code === undefined ? "works" : code + " " + message);
        // A listener that spins never has a quiet spell. Any other has one, however slow the machine.
        for (let spell = 0; outcomes.length === 1 && !cameToRest && spell < 30; spell++) {
          cameToRest = (await ask("idle")).idleCpuMs < 15;
        }
      }
      report({ outcomes, heard: (await ask(100)).heard, cameToRest });
      `,
      env,
      ["prlimit", "--nofile=256"],
    );
    const exhausted = /^ERR_RESOURCE_EXHAUSTED .*file descriptors/;
    expect(outcomes[0]).toMatch(exhausted);
    expect(outcomes.at(-1)).toBe("works");
    expect(outcomes.filter((it) => it !== "works" && !exhausted.test(it))).toEqual([]);
    expect(heard[0]).toMatch(exhausted);
    expect(cameToRest).toBe(true);
  });

  test("a comm on TCP lanes needs no further descriptor for its first large message", async () => {
    const { length } = await runProgram(
      `
      import { openSync } from "node:fs";
      const comm = await connect((await listen("ucx://127.0.0.1:0", echo)).contactAddress);
      process.stdout.write("");
      for (const size of [10, 300_000]) {
        await comm.write(new Uint8Array(size));
        var { length } = await comm.read();
        try { for (;;) openSync("/dev/null"); } catch {}
      }
      report({ length });
      `,
      { ...env, COMMYARD_UCX__SHARED_MEMORY: "false" },
      ["prlimit", "--nofile=256"],
    );
    expect(length).toBe(300_000);
  });
});

test("settings that leave too few buffers end the comm with the cause, and never with a gap", async () => {
  const env = { UCX_MM_FIFO_SIZE: "32", UCX_MM_RX_BUFS_GROW: "35" };
  const outcome = await runProgram(flood("", "limitSegments(0);"), env, unshared("--ipc"));
  expect(outcome).toMatchObject({
    written: { code: "ERR_COMM_CLOSED" },
    read: { failure: { code: "ERR_RESOURCE_EXHAUSTED", message: expect.stringContaining("SysV") } },
    exit: [0, null],
  });
});

test("a peer that gives up amid traffic for lack of address space is noticed", async () => {
  const { read } = await runProgram(`
    import { once } from "node:events";
    const server = ${forked(`
      import { execFileSync } from "node:child_process";
      import { readFileSync } from "node:fs";
      const listener = await listen("ucx://127.0.0.1:0", (comm) => {
        const kib = /VmSize:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1];
        execFileSync("prlimit", ["--pid=" + process.pid, "--as=" + (kib * 1024 + 2 ** 27)]);
        return echo(comm);
      }, { onError() {} });
      process.send(listener.contactAddress);
    `)};
    const comm = await connect((await once(server, "message"))[0]);
    for (let index = 0; index < 200; index++) {
      comm.write(new Uint8Array(index === 195 ? 2 ** 28 : (index * 7919) % 300_000)).catch(() => {});
    }
    report({ read: await failureOf((async () => { for await (const message of comm) release(message); })()) });
  `);
  expect(read.code).toBe("ERR_COMM_CLOSED");
});

test("a read-only /dev/shm costs nothing", async () => {
  const mount = ["sh", "-c", 'mount -t tmpfs -o ro none /dev/shm && exec "$@"', "sh"];
  const outcome = await runProgram(flood("", ""), {}, unshared("--mount", ...mount));
  expect(outcome).toEqual({ ...DELIVERED, sharedMemory: "on", warnings: [] });
});
