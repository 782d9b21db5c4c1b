// The other process of a trial. peer.mjs starts it and sends the commands.
import { writeSync } from "node:fs";
import { anyAddress, openRegistry } from "./backends.mjs";
import { now } from "./clock.mjs";
import { conducts } from "./conducts.mjs";
import { cpuMilliseconds, descriptors } from "./resources.mjs";

const { backend, config } = JSON.parse(process.argv[2]);
let doom;

/** Tells the trial how far a doomed process has come, and dies there if that is the plan. */
function reach(phase) {
  if (doom === undefined) return;
  writeSync(1, `${phase}\n`);
  if (phase === doom.phase && doom.turns !== undefined) dieAfter(doom.turns);
}

function dieAfter(turns) {
  if (turns > 0) return void setImmediate(dieAfter, turns - 1);
  writeSync(1, `died ${now()}\n`);
  process.kill(process.pid, "SIGKILL");
}

/** Makes a method announce its phase once it has been started. */
function announce(owner, method, phase) {
  const original = owner[method].bind(owner);
  owner[method] = (...parameters) => {
    const result = original(...parameters);
    reach(phase);
    return result;
  };
}

function watchLink(link) {
  announce(link, "start", "handshake");
  if (link.upgrade !== undefined) announce(link.upgrade, "complete", "upgrade");
  return link;
}

const registry = await openRegistry(backend, {
  config,
  wrap: (real) => ({
    dial(request) {
      const dialling = real.dial(request);
      reach("connect");
      return dialling.then(watchLink);
    },
    listen: (request, accept, drop) =>
      real.listen(request, (link) => accept(watchLink(link)), drop),
  }),
});

function behave(comm, { conduct, ...parameters }) {
  reach("transfer");
  return conducts[conduct](comm, parameters);
}

const commands = {
  ready() {},
  doom: (plan) => void (doom = plan),
  async listen({ host, config, address = anyAddress(backend, host), ...orders }) {
    const options = { config, onError() {} };
    const listener = await registry.listen(address, (comm) => behave(comm, orders), options);
    return listener.contactAddress;
  },
  async dial({ address, config, ...orders }) {
    return behave(await registry.connect(address, { config }), orders);
  },
  usage: () => ({ descriptors: descriptors(), cpu: cpuMilliseconds() }),
};

async function obey({ id, name, argument }) {
  try {
    process.send({ id, result: await commands[name](argument) });
  } catch (error) {
    process.send({ id, error: `${error.code}: ${error.message}` });
  }
}

process.on("message", (command) => void obey(command));
process.on("disconnect", () => process.exit());
// Trials assert on warnings in their own process.
process.removeAllListeners("warning");
