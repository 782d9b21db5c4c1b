// The other end of children.mjs: runs one function and reports its result and all warnings.
import assert from "node:assert/strict";
import { on } from "node:events";
import { readFileSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { runInThisContext } from "node:vm";
import { Worker } from "node:worker_threads";
import * as core from "@commyard/core";
import * as cuda from "@commyard/cuda";
import * as other from "./other-addon.mjs";
import * as pattern from "./pattern.mjs";

const warnings = [];
process.on("warning", ({ code, message }) => warnings.push({ code, message }));
const incoming = on(process, "message");
const receive = async () => (await incoming.next()).value[0];

const { source, input } = await receive();
const tools = {
  ...pattern,
  assert,
  core,
  cuda,
  other,
  DeviceBuffer: cuda.DeviceBuffer,
  devicePool: cuda.devicePool,
  sleep: setTimeout,
  receive,
  load: (name) => import(name),
  report: (value) => process.send({ value }),
  isLoaded: (library) => readFileSync("/proc/self/maps", "utf8").includes(library),
  /** Listens, reports the address, and gives the first comm. `user` is what the peer sees. */
  async acceptOne(protocol, user) {
    let accept;
    const accepted = new Promise((resolve) => (accept = resolve));
    const address = `${protocol}://${protocol === "shm" ? "" : "127.0.0.1:0"}`;
    if (user !== undefined) {
      // That user may not be able to read the code that a first listener loads.
      await (await core.listen(address, accept)).close();
      process.seteuid(user);
    }
    const listener = await core.listen(address, accept);
    if (user !== undefined) process.seteuid(0);
    tools.report(listener.contactAddress);
    return accepted.finally(() => listener.close());
  },
  /** Runs `body(cuda)` in a worker thread; its result is the worker's first message. */
  inWorker(body, options) {
    const script = `import("@commyard/cuda").then(${body})
      .then((result) => require("node:worker_threads").parentPort.postMessage(result))`;
    return new Worker(script, { eval: true, ...options });
  },
};
const body = runInThisContext(`(${source})`, { filename: "case" });
const result = await body(tools, input);
await setImmediate();
process.send({ end: { result, warnings, pid: process.pid } }, () => process.disconnect());
