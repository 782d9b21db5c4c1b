// The process that runs short of a resource. It echoes on every comm, and keeps every error.
import assert from "node:assert/strict";
import { release } from "@commyard/core";
import { anyAddress, openRegistry, unstartedRegistry, watchPhases } from "./backends.mjs";
import { sleep } from "./clock.mjs";
import { obey } from "./commands.mjs";
import { cpuMilliseconds } from "./resources.mjs";
import { connectBriefly, RESOURCES } from "./shortages.mjs";

const { backend } = JSON.parse(process.argv[2]);
let registry;
let listener;
let plan;
let isShort = false;
const errors = [];

function reach(phase) {
  if (isShort || phase !== plan?.phase) return;
  RESOURCES[plan.resource].exhaust(plan.spare);
  isShort = true;
}

const keep = (error) => void errors.push(`${error.code} ${error.message}`);

async function echo(comm) {
  try {
    for await (const message of comm) {
      if (message.midStream) reach("mid-stream");
      await comm.write(message);
      release(message);
    }
  } catch (error) {
    keep(error);
    comm.abort();
  }
}

obey({
  ready() {},
  async startBackend() {
    registry = await openRegistry(backend, { wrap: (real) => watchPhases(real, reach) });
  },
  plan(next) {
    plan = next;
    errors.length = 0;
    reach("first use");
    reach("before");
  },
  restore() {
    assert.ok(isShort, "the shortage never began");
    RESOURCES[plan.resource].restore();
    [plan, isShort] = [undefined, false];
  },
  /** These two give nothing when they fail. */
  async listen(config) {
    try {
      registry ??= unstartedRegistry(backend);
      listener = await registry.listen(anyAddress(backend), echo, { config, onError: keep });
      return listener.contactAddress;
    } catch (error) {
      return keep(error);
    }
  },
  async dial({ address, config }) {
    try {
      registry ??= unstartedRegistry(backend);
      void echo(await connectBriefly(registry, address, config));
      return true;
    } catch (error) {
      return keep(error);
    }
  },
  closeListener: () => listener?.close(),
  errors: () => errors,
  async busyShare(milliseconds) {
    const before = cpuMilliseconds();
    await sleep(milliseconds);
    return (cpuMilliseconds() - before) / milliseconds;
  },
});
