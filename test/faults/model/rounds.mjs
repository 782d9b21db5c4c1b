// What a session is put through: some rounds, and then one ending. Each gets the session, a
// planner of calls and a source of choices.
import { sleep } from "../harness/clock.mjs";
import { AMPLE_MS } from "./plan.mjs";
import { bytesOf, hasEnded } from "./session.mjs";

/** Longer than a timer can fire early, and than the clocks' rounding. */
const PAST_DEADLINE_MS = 30;
const PROBES = 100;

const isCall = ({ kind }) => kind !== "notify";

/** Calls until one is answered. The first ones may find a comm that is not yet known to be lost. */
async function reconnect(session, probes) {
  for (const probe of probes) {
    await session.settle(await session.make([probe], { mayBeLost: true }));
    if (session.history.find("settled", probe.id).error === undefined) return;
    await sleep(20);
  }
  throw new Error("Calls do not resume.");
}

const probesOf = (planner) => Array.from({ length: PROBES }, () => planner.simple());

export const ROUNDS = {
  mix: (session, planner) => session.make(planner.mix(60)),
  swarm: (session, planner) => session.make(planner.swarm()),

  async sweep(session, planner) {
    // One at a time, so that a small limit on unsent calls lets each through.
    for (const plan of planner.sweep()) await session.settle(await session.make([plan]));
  },

  /** Deadlines pass while the server is stopped, for calls that it has and calls that it has not. */
  async pause(session, planner, random) {
    const hurry = (call) =>
      isCall(call) && random.below(3) > 0 ? { timeoutMs: 10 + random.below(60) } : {};
    await reconnect(session, probesOf(planner));
    const before = await session.make(planner.mix(15, hurry));
    await session.pause("server");
    // These fill the link, so that cancellations arrive only after the calls.
    const size = random.pick([600_000, 6_220_800]);
    const frames = () => Array.from({ length: 6 }, () => planner.simple({ size, timeoutMs: 20 }));
    const during = await session.make([...planner.mix(10, hurry), ...frames(), ...planner.mix(10)]);
    await session.settle([...before, ...during].filter(({ timeoutMs }) => timeoutMs < AMPLE_MS));
    await sleep(PAST_DEADLINE_MS);
    session.resume("server");
  },

  /** The same for cancellations of small calls on an idle comm. */
  async cancel(session, planner) {
    await reconnect(session, probesOf(planner));
    await session.pause("server");
    const plans = Array.from({ length: 6 }, () => planner.simple({ cancelAfterMs: "told" }));
    const calls = await session.make(plans, { mustNotStart: true });
    await session.tell("wait", 1);
    for (const { id } of calls) await session.tell("cancel", id);
    await session.settle(calls);
    // TCP may hold the last cancellations back until the server reads. After so long, it asks.
    await session.tell("wait", PAST_DEADLINE_MS);
    session.resume("server");
    await session.make([planner.simple()]);
  },

  /** The caller is stopped, so the answers pile up. */
  async stall(session, planner, random) {
    await session.make(planner.mix(30));
    await session.pause("caller");
    await sleep(random.below(80));
    session.resume("caller");
  },

  async kill(session, planner, random) {
    await reconnect(session, probesOf(planner));
    const isPaused = random.below(3) === 0;
    if (isPaused) await session.pause("server");
    await session.make(planner.mix(30), { isUnread: isPaused });
    await sleep(random.below(20));
    await session.kill("server");
    await session.make(planner.mix(10), { mayBeLost: true });
    await session.startServer();
    await session.settle();
    await reconnect(session, probesOf(planner));
  },

  /** The caller is far faster than the server, which must still hear of a cancellation. */
  async flood(session, planner, random) {
    const { maxConcurrent, server, styles } = session.settings;
    const callsWait = maxConcurrent === 1 || (server.python && !styles.includes("async"));
    const { gate, calls } = planner.flood(random.pick(["notify", callsWait ? "call" : "notify"]));
    await session.make([isCall(gate) ? { ...gate, cancelAfterMs: "told" } : gate]);
    await session.until("a held call starts", () => session.history.find("started", gate.id));
    const resident = () => bytesOf(session.pidOf("server"), "VmRSS");
    const before = resident();
    await session.make(calls);
    await session.tell("wait", 100);
    session.history.record("flooded", gate.id, { grewBy: resident() - before });
    session.floods.push({ gate, calls });
    if (isCall(gate)) await session.tell("cancel", gate.id);
    else session.release(gate);
  },
};

async function closePeer(session, planner, drainMs) {
  session.drainMs = drainMs;
  if (drainMs < AMPLE_MS) session.expose();
  await session.tell("close", { drainMs });
  await session.make([planner.simple()], { mayBeLost: true, isNeverSent: true });
}

async function awaitClose(session) {
  await session.until("close() settles", () => session.history.all("closed").length > 0);
  await session.settle();
  const pid = session.pidOf("server");
  if (session.settings.server.child) await session.until("the child exits", () => hasEnded(pid));
}

/** Calls of every kind, and then notifications that are still running when a close begins. */
const lastCalls = (planner) => [
  ...planner.mix(25),
  ...Array.from({ length: 20 }, () => planner.simple({ kind: "notify", delayMs: 2 })),
];

const closeWith = (drainOf) => async (session, planner, random) => {
  const calls = await session.make(lastCalls(planner));
  await closePeer(session, planner, drainOf(random));
  await awaitClose(session);
  // A close that resolves has delivered its notifications, so they must still run.
  if (session.history.all("closed")[0].error !== undefined) return;
  for (const call of calls) call.mayBeLost &&= isCall(call);
};

export const ENDINGS = {
  drain: closeWith(() => AMPLE_MS),
  close: closeWith((random) => random.pick([0, 0, 1 + random.below(40)])),

  /** The server dies without having read the notifications that a close waits for. */
  async orphan(session, planner, random) {
    await reconnect(session, probesOf(planner));
    await session.pause("server");
    const plans = Array.from({ length: 5 }, () => planner.simple({ kind: "notify" }));
    await session.settle(await session.make(plans, { isUnread: true }));
    const killsFirst = random.below(2) === 0;
    if (killsFirst) await session.kill("server");
    await sleep(random.below(30));
    await closePeer(session, planner, random.pick([0, AMPLE_MS]));
    if (!killsFirst) await session.kill("server");
    await awaitClose(session);
  },

  /** The caller dies, and the server's handlers must end. */
  async desert(session, planner, random) {
    await session.make(planner.mix(30));
    await sleep(random.below(20));
    await session.kill("caller");
  },

  /** The server closes. Calls that it has started may finish, and it starts none afterwards. */
  async retire(session, planner, random) {
    await reconnect(session, probesOf(planner));
    await session.make(lastCalls(planner));
    await sleep(random.below(20));
    session.expose();
    process.kill(session.pidOf("server"), "SIGUSR2");
    await session.until("the server closes", () => session.history.all("server closed").length > 0);
    await session.startServer();
    await session.settle();
    await reconnect(session, probesOf(planner));
    await closePeer(session, planner, AMPLE_MS);
    await awaitClose(session);
  },
};
