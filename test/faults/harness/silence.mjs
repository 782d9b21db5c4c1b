// What must happen to a comm whose peer falls silent, whatever the reason.
import assert from "node:assert/strict";
import { wiresOf } from "./backends.mjs";
import { now, rejectionOf, within } from "./clock.mjs";
import { checkEcho, MIB, payload, writeFlow } from "./traffic.mjs";

export const TIMEOUT_MS = 1500;
const INTERVAL_MS = 100;
/** Heartbeats are checked once an interval, and timers drift. */
export const BOUND_MS = TIMEOUT_MS + 500;

export const IMPATIENT = {
  heartbeat: { interval: INTERVAL_MS, timeout: TIMEOUT_MS },
  timeouts: { connect: TIMEOUT_MS, handshake: TIMEOUT_MS, close: TIMEOUT_MS },
};

const WAITS = {
  read: ["ERR_PEER_TIMEOUT", (comm) => comm.read()],
  "small writes": ["ERR_PEER_TIMEOUT", (comm) => writeFlow(comm, { seed: 1, maxBytes: 8000 })],
  "large write": ["ERR_PEER_TIMEOUT", (comm) => comm.write(payload(0, 32 * MIB))],
  close: ["ERR_CLOSE_TIMEOUT", (comm) => comm.close()],
  "close behind a write": [
    "ERR_CLOSE_TIMEOUT",
    (comm) => Promise.all([comm.write(payload(0, 32 * MIB)), comm.close()]),
  ],
};

/** Opens a comm for each kind of wait on each wire, calls `cut`, and gives the longest wait. */
export async function checkSilence({ backend, registry, address, cut }) {
  payload(0, 32 * MIB);
  const cases = [];
  for (const wire of wiresOf(backend)) {
    for (const [name, [code, wait]] of Object.entries(WAITS)) {
      const config = { ...IMPATIENT, ...wire, timeouts: { close: TIMEOUT_MS } };
      const comm = await registry.connect(address, { config });
      await checkEcho(comm, { seed: 1, maxBytes: 100 });
      cases.push({ title: `${name} ${JSON.stringify(wire)}`, code, wait: () => wait(comm) });
    }
  }
  await cut();
  cases.push({
    title: "connect",
    code: /^ERR_(CONNECT|HANDSHAKE)_TIMEOUT$/,
    wait: () => registry.connect(address, { config: IMPATIENT }),
  });
  const started = now();
  const waits = cases.map(async ({ title, code, wait }) => {
    const error = await within(BOUND_MS, title, rejectionOf(wait()));
    assert.match(error.code, new RegExp(code), `${title}: ${error.message}`);
    return now() - started;
  });
  const slowestMs = Math.round(Math.max(...(await Promise.all(waits))));
  return { waits: cases.length, timeoutMs: TIMEOUT_MS, slowestMs };
}
