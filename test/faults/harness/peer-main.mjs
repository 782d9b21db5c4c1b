// The other process of a trial. peer.mjs starts it and sends the commands.
import { writeSync } from "node:fs";
import { anyAddress, openRegistry, watchPhases } from "./backends.mjs";
import { now } from "./clock.mjs";
import { obey } from "./commands.mjs";
import { conducts } from "./conducts.mjs";
import { cpuMilliseconds, descriptors } from "./resources.mjs";

const { backend, config } = JSON.parse(process.argv[2]);
let registry;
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

function behave(comm, { conduct, ...parameters }) {
  reach("transfer");
  return conducts[conduct](comm, parameters);
}

obey({
  async ready() {
    registry = await openRegistry(backend, { config, wrap: (real) => watchPhases(real, reach) });
  },
  saveCodeCache: () => globalThis.saveCodeCache(),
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
});
