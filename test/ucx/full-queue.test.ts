import { expect, test } from "vitest";
import { fakeCudaEnv } from "../support/fake-cuda.ts";
import { runProgram } from "./programs.ts";

// UCX never ends a send to a dead peer whose shared-memory queue is full.
test.each([
  ["without CUDA", () => ({})],
  ["with CUDA, and so a registration cache", fakeCudaEnv],
])("%s, a peer killed with its queue full leaves no descriptor", async (_name, env) => {
  const { before, after } = await runProgram(
    `
    import { spawn } from "node:child_process";
    import { once } from "node:events";
    import { readdirSync } from "node:fs";
    import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";
    const descriptors = () => readdirSync("/proc/self/fd").length;
    const peer = spawn(process.execPath, ["--input-type=module", "--eval", \`
      import { listen } from "@commyard/core";
      console.log((await listen("ucx://127.0.0.1:0", (comm) => comm.read().then(() => comm.write("hello")))).contactAddress);
    \`], { stdio: ["ignore", "pipe", "inherit"] });
    process.on("exit", () => peer.kill("SIGKILL"));
    const address = String(await once(peer.stdout, "data")).trim();
    await (await connect(address)).close();
    await sleep(200);
    const before = descriptors();

    // One of these counts makes the large message's announcement take the queue's last place.
    const comms = [];
    for (let count = 0; count < 34; count++) comms.push(await connect(address));
    for (const comm of comms) await comm.write(new Uint8Array(1 << 20)).then(() => comm.read());
    peer.kill("SIGSTOP");
    await sleep(100);
    const writes = [];
    for (const [count, comm] of comms.entries()) {
      for (let index = 0; index < count; index++) await comm.write(index).then(() => turn());
      writes.push(comm.write(new Uint8Array(1 << 20)).catch(() => {}));
    }
    await sleep(50);
    peer.kill("SIGKILL");
    await Promise.all(writes);
    for (let tries = 0; tries < 100 && descriptors() > before; tries++) await sleep(50);
    report({ before, after: descriptors() });
  `,
    env(),
  );
  expect(after).toBeLessThanOrEqual(before);
});
