// A peer runs out of a resource. Its comm delivers everything, or an error names the resource.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { anyAddress, openRegistry, wiresOf } from "../harness/backends.mjs";
import { settles, within } from "../harness/clock.mjs";
import { startPeer } from "../harness/peer.mjs";
import { connectBriefly, RESOURCES } from "../harness/shortages.mjs";
import { checkEcho, checkMessage, messageAt } from "../harness/traffic.mjs";

const MAIN = fileURLToPath(new URL("../harness/short-peer-main.mjs", import.meta.url));
const FLOW = { seed: 1, maxBytes: 120_000 };
/** More than any window or pool of receive buffers holds. */
const MESSAGES = 150;
/** What the short peer does in each phase. It `accepts` at a listener that it opened earlier. */
const ROLES = {
  "first use": ["dials", "listens"],
  before: ["dials", "listens", "accepts"],
  handshake: ["dials", "accepts"],
  "mid-stream": ["dials", "accepts"],
};
/** The end that lacks nothing may only see the other one go. */
const CODES =
  /^ERR_(RESOURCE_EXHAUSTED|OUT_OF_MEMORY|MESSAGE_TOO_LARGE|COMM_CLOSED|CONNECT_TIMEOUT) /;

/** Every case of a phase, in a random order. */
function casesOf(phase, { backend, spares, random }) {
  const cases = ROLES[phase].flatMap((role) =>
    spares.flatMap((spare) => wiresOf(backend).map((config) => ({ phase, role, spare, config }))),
  );
  const rest = cases.slice(1).map((one) => [random.below(1e6), one]);
  return [cases[0], ...rest.sort(([a], [b]) => a - b).map(([, one]) => one)];
}

/** Sends a stream with the heavy value near its end, and checks all that comes back. */
async function exchange(comm, heavy) {
  const extras = { 20: { midStream: true }, [MESSAGES - 5]: { heavy } };
  async function write() {
    for (let index = 0; index < MESSAGES; index++) {
      await comm.write({ ...messageAt(FLOW, index), ...extras[index] });
    }
  }
  async function read() {
    let count = 0;
    for await (const message of comm) {
      checkMessage(message, FLOW, count);
      assert.ok(isDeepStrictEqual(message.heavy, extras[count]?.heavy), "the heavy value changed");
      if (++count === MESSAGES) return;
    }
    assert.fail(`the comm ended cleanly after ${count} of ${MESSAGES} messages`);
  }
  try {
    await Promise.all([read(), write()]);
    await comm.close();
  } finally {
    comm.abort();
  }
}

/** One case: a shortage, a conversation in it, and another once it is over. */
class Episode {
  #ownErrors = [];
  #address;

  constructor(parties, plan) {
    Object.assign(this, parties, { plan });
  }

  /** Gives "delivered", or the code of the error that names the resource. */
  async run() {
    const { peer, plan, resource } = this;
    const bystander = plan.phase === "first use" ? undefined : await this.#acceptFromPeer();
    if (plan.role === "accepts") this.#address = await peer.call("listen", plan.config);
    await peer.call("plan", { ...plan, resource });
    const outcome = (await this.#converse()) ? "delivered" : await this.#namedCode();
    for (const error of await this.errors()) assert.match(error, CODES);
    if (bystander) await checkEcho(bystander, { seed: 2, maxBytes: 2000 });
    await settles(async () => assert.ok((await peer.call("busyShare", 60)) < 0.1, "it spins"), 20);

    await peer.call("restore");
    const recovered = await this.#converse();
    assert.ok(recovered, "it did not recover");
    await Promise.all([bystander?.close(), peer.call("closeListener")]);
    return outcome;
  }

  /** Gives whether everything was delivered. */
  async #converse() {
    try {
      const comm = await (this.plan.role === "dials" ? this.#acceptFromPeer() : this.#dialPeer());
      if (comm !== undefined) await exchange(comm, this.heavy);
      return comm !== undefined;
    } catch (error) {
      if (error.name !== "CommError") throw error;
      this.#ownErrors.push(`${error.code} ${error.message}`);
      return false;
    }
  }

  async #acceptFromPeer() {
    const { config } = this.plan;
    let accept, onError;
    const accepted = new Promise((...settlers) => ([accept, onError] = settlers));
    accepted.catch((error) => this.#ownErrors.push(`${error.code} ${error.message}`));
    const at = anyAddress(this.backend);
    const listener = await this.registry.listen(at, accept, { config, onError });
    try {
      const dialled = await this.peer.call("dial", { address: listener.contactAddress, config });
      return dialled ? await accepted : undefined;
    } finally {
      await listener.close();
    }
  }

  async #dialPeer() {
    const { config } = this.plan;
    this.#address ??= await this.peer.call("listen", config);
    return this.#address && connectBriefly(this.registry, this.#address, config);
  }

  async errors() {
    return [...this.#ownErrors, ...(await this.peer.call("errors"))];
  }

  #namedCode() {
    return settles(async () => {
      const errors = await this.errors();
      const named = errors.find((error) => RESOURCES[this.resource].named.test(error));
      assert.ok(named, "no error names the resource");
      return named.split(" ")[0];
    }, 30);
  }
}

export async function run({ backend, variant: resource, random, scaled }) {
  const { spares, start, heavy } = RESOURCES[resource];
  const parties = { backend, resource, registry: await openRegistry(backend), heavy: heavy?.() };
  const options = { ...start, main: MAIN, flags: ["--expose-gc", ...(start?.flags ?? [])] };
  const outcomes = {};
  const failures = [];
  let peer;
  for (const phase of Object.keys(ROLES)) {
    const cases = casesOf(phase, { backend, spares, random });
    const counts = (outcomes[phase] = {});
    // A case with a heavy value takes seconds, so the smallest run has only one.
    const least = heavy && phase !== "mid-stream" ? 0 : 1;
    for (const plan of cases.slice(0, scaled(cases.length, least))) {
      const isCold = phase === "first use";
      if (peer === undefined) {
        peer = await startPeer(backend, options);
        if (!isCold) await peer.call("startBackend");
      }
      console.log(`The last case was ${JSON.stringify(plan)}.`);
      const failed = failures.length;
      const episode = new Episode({ ...parties, peer }, plan);
      try {
        const outcome = await within(20_000, "a hang", episode.run());
        counts[outcome] = (counts[outcome] ?? 0) + 1;
      } catch (error) {
        const errors = await within(1000, "asking", episode.errors()).catch(() => "unknown");
        failures.push(
          `${JSON.stringify(plan)}: ${error.message}. Errors: ${JSON.stringify(errors)}`,
        );
      }
      // A peer that has had the heavy value keeps memory for the next one.
      if (isCold || heavy || failures.length > failed) {
        await peer.kill();
        // What belongs to the host stays short after the peer has gone.
        RESOURCES[resource].restore();
        peer = undefined;
      }
    }
  }
  if (failures.length > 0) throw new Error([JSON.stringify(outcomes), ...failures].join("\n"));
  return outcomes;
}
