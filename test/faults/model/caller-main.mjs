// The Node caller of the scenario `model`. It makes the calls that it is told to, and records them.
import { setImmediate as turn } from "node:timers/promises";
import { rpc, spawnServer } from "@commyard/rpc";
import { openRegistry } from "../harness/backends.mjs";
import { sleep } from "../harness/clock.mjs";
import { obey } from "../harness/commands.mjs";
import { recorder } from "./history.mjs";
import { flawed, Inspector, Scratch } from "./values.mjs";

const settings = JSON.parse(process.argv[2]);
const { backend, config, server, maxUnsentBytes } = settings;
const record = recorder(settings.history);
const inspector = new Inspector(record);
const scratch = new Scratch();
const inputScratch = new Scratch();
const cancellers = new Map();
let peer;

const failureOf = ({ code, cause, message, mayHaveRun }) => ({
  code: code === "ERR_REMOTE" ? `${code} ${cause.code}` : code,
  message,
  mayHaveRun,
});

async function* inputsOf({ id, inputs, flaw, transfers }) {
  for (const [index, size] of inputs.entries()) {
    const part = `input ${index}`;
    setImmediate(inputScratch.overwrite);
    yield transfers
      ? inspector.allocated(peer, id, part, size)
      : inputScratch.holding(`${id} ${part}`, size);
  }
  if (flaw?.input) yield flawed(flaw.input, server);
}

function argumentsOf(plan) {
  const { id, size, flaw } = plan;
  return {
    plan,
    data: plan.transfers
      ? inspector.allocated(peer, id, "argument", size)
      : scratch.holding(`${id} argument`, size),
    ...(plan.inputs && { inputs: inputsOf(plan) }),
    ...(flaw?.argument && { data: flawed(flaw.argument, server) }),
  };
}

function signalOf({ id, cancelAfterMs }) {
  if (cancelAfterMs === undefined) return undefined;
  if (cancelAfterMs === "before") return AbortSignal.abort();
  const controller = new AbortController();
  if (cancelAfterMs === "told") cancellers.set(id, controller);
  else setTimeout(() => controller.abort(), cancelAfterMs);
  return controller.signal;
}

const opOf = ({ style, kind }) => (kind === "stream" ? `${style}Items` : style);

async function make(plan) {
  const { id, kind, timeoutMs, transfers: transfer } = plan;
  let taken = 0;
  record("made", id);
  try {
    const options = { timeoutMs, transfer, signal: signalOf(plan) };
    const answer = peer[kind](opOf(plan), argumentsOf(plan), options);
    scratch.overwrite();
    if (kind === "notify") await answer;
    else if (kind === "call") inspector.check(await answer, id, "result", plan.reply);
    else {
      if (plan.readAfterMs) await sleep(plan.readAfterMs);
      for await (const item of answer) {
        inspector.check(item, id, `item ${taken}`, plan.items[taken]);
        if (++taken === plan.leavesAfter) break;
      }
    }
    record("settled", id, { taken });
  } catch (error) {
    record("settled", id, { taken, error: failureOf(error) });
  }
}

function pass(gap) {
  if (gap === "microtask") return Promise.resolve();
  return gap === "turn" ? turn() : sleep(gap);
}

obey({
  ready() {},
  async open({ address, command: [program, ...rest] }) {
    const options = maxUnsentBytes === undefined ? {} : { maxUnsentBytes };
    peer = server.child
      ? await spawnServer(program, rest, { config, ...options })
      : rpc(address, { registry: await openRegistry(backend, { config }), ...options });
  },
  async make(plans) {
    for (const plan of plans) {
      if (plan.gap) await pass(plan.gap);
      void make(plan);
    }
  },
  cancel: (id) => cancellers.get(id).abort(),
  wait: (ms) => sleep(ms),
  close({ drainMs }) {
    record("closing");
    peer.close({ drainMs }).then(
      () => record("closed"),
      (error) => record("closed", undefined, { error: failureOf(error) }),
    );
  },
});
