// The Node server of the scenario `model`. Its handlers do what each call's plan says.
import { existsSync } from "node:fs";
import { serve, serveParent } from "@commyard/rpc";
import { openRegistry } from "../harness/backends.mjs";
import { sleep } from "../harness/clock.mjs";
import { recorder } from "./history.mjs";
import { flawed, Inspector, Scratch } from "./values.mjs";

const settings = JSON.parse(process.argv[2]);
const { backend, config, address, caller, maxConcurrent, drainMs } = settings;
const record = recorder(settings.history);
const inspector = new Inspector(record);
const scratch = new Scratch();

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const isHeld = (plan, context) =>
  plan.held && !context.signal.aborted && !existsSync(`${settings.history}.${plan.id}`);

function begin({ plan, data }) {
  record("started", plan.id);
  inspector.check(data, plan.id, "argument", plan.size);
}

function valueOf(plan, context, part, size) {
  if (!plan.transfers) return scratch.holding(`${plan.id} ${part}`, size);
  return context.reply(inspector.allocated(context, plan.id, part, size), { transfer: true });
}

function resultOf(plan, context) {
  if (plan.flaw?.answer) return flawed(plan.flaw.answer, caller);
  return valueOf(plan, context, "result", plan.reply);
}

/** Checks one input at each step. */
async function* inputsOf({ plan, inputs }) {
  if (inputs === undefined || plan.takes === 0) return;
  let count = 0;
  for await (const input of inputs) {
    inspector.check(input, plan.id, `input ${count}`, plan.inputs[count]);
    if (++count === plan.takes) return;
    yield;
  }
  if (count < plan.inputs.length) record("wrong", plan.id, { part: "inputs", count });
}

const handlers = {
  plain(args, context) {
    begin(args);
    try {
      if (args.plan.delayMs) block(args.plan.delayMs);
      while (isHeld(args.plan, context)) block(5);
      const result = resultOf(args.plan, context);
      scratch.overwriteSoon();
      return result;
    } finally {
      record("ended", args.plan.id);
    }
  },

  async async(args, context) {
    const { plan } = args;
    begin(args);
    try {
      if (plan.delayMs) await sleep(plan.delayMs);
      while (isHeld(plan, context)) await sleep(5);
      if (args.inputs) for await (const _ of inputsOf(args));
      setImmediate(scratch.overwrite);
      return resultOf(plan, context);
    } finally {
      record("ended", plan.id);
    }
  },

  *plainItems(args, context) {
    const { plan } = args;
    let yielded = 0;
    begin(args);
    try {
      if (plan.delayMs) block(plan.delayMs);
      for (const size of plan.items) {
        const item = valueOf(plan, context, `item ${yielded++}`, size);
        scratch.overwriteSoon();
        yield item;
      }
      if (plan.flaw?.answer) yield flawed(plan.flaw.answer, caller);
    } finally {
      record("ended", plan.id, { yielded });
    }
  },

  async *asyncItems(args, context) {
    const { plan } = args;
    const inputs = inputsOf(args);
    let yielded = 0;
    begin(args);
    try {
      if (plan.delayMs) await sleep(plan.delayMs);
      for (const size of plan.items) {
        await inputs.next();
        setImmediate(scratch.overwrite);
        yield valueOf(plan, context, `item ${yielded++}`, size);
      }
      for await (const _ of inputs);
      if (plan.flaw?.answer) yield flawed(plan.flaw.answer, caller);
    } finally {
      record("ended", plan.id, { yielded });
    }
  },
};

process.removeAllListeners("warning");
if (settings.server.child) {
  record("serving");
  await serveParent(handlers, { config, maxConcurrent });
} else {
  const registry = await openRegistry(backend, { config });
  const server = await serve(address, handlers, { registry, maxConcurrent });
  process.once("SIGUSR2", () => {
    server.close({ drainMs }).then(
      () => record("server closed"),
      ({ code, message }) => record("server closed", undefined, { error: { code, message } }),
    );
  });
  record("serving", undefined, { address: server.contactAddress });
}
