// Random calls, streams and notifications, made as a user makes them, amid pauses, kills and
// closes. ../model has the plans, the programs and the checks.
import { resolve } from "node:path";
import { wiresOf } from "../harness/backends.mjs";
import { seeded } from "../harness/random.mjs";
import { brokenPromises } from "../model/checks.mjs";
import { CallPlanner, planSession } from "../model/plan.mjs";
import { ENDINGS, ROUNDS } from "../model/rounds.mjs";
import { endsOf, Session } from "../model/session.mjs";

const ROUNDS_IN_A_SESSION = 4;

/** Deals the names in random order, and all of them before any comes again. */
function* deck(random, names) {
  for (;;) {
    for (const left = [...names]; left.length > 0;)
      yield* left.splice(random.below(left.length), 1);
  }
}

function configOf(random, backend, { arenaBytes }) {
  if (backend !== "shm") return random.pick(wiresOf(backend));
  return arenaBytes === undefined ? {} : { plugins: { shm: { arenaSize: arenaBytes } } };
}

/** Gives what went wrong. */
async function play(session, steps, random) {
  const planner = new CallPlanner(random, session.settings);
  const problems = [];
  let step = "start";
  try {
    await session.start();
    for (step of steps) {
      await (ROUNDS[step] ?? ENDINGS[step])(session, planner, random);
      if (step !== "desert") await session.settle();
      await session.quiesce();
    }
  } catch (error) {
    problems.push(`Stopped in ${step}: ${error.message}`);
  }
  await session.end();
  return [...problems, ...brokenPromises(session)];
}

export async function run({ backend, variant, random, scaled }) {
  const { caller, server } = endsOf(variant);
  const rounds = deck(random, Object.keys(ROUNDS));
  const endings = deck(
    random,
    Object.keys(ENDINGS).filter((name) => !(server.child && name === "retire")),
  );
  const figures = { sessions: scaled(60, 2), calls: 0, outcomes: {} };
  for (let number = 1; number <= figures.sessions; number++) {
    const steps = Array.from({ length: ROUNDS_IN_A_SESSION }, () => rounds.next().value);
    steps.push(endings.next().value);
    const plan = planSession(random, { caller, server });
    const config = configOf(random, backend, plan);
    const history = resolve(`history-${number}`);
    const session = new Session({ ...plan, backend, config, caller, server, history });
    const problems = await play(session, steps, seeded(random.below(2 ** 31)));
    if (problems.length > 0) {
      process.exitCode = 1;
      const title = `Session ${number} (${steps.join(", ")}) ${JSON.stringify({ ...plan, config })}`;
      console.error([title, ...problems].join("\n  "));
    }
    figures.calls += session.calls.size;
    for (const { error } of session.history.all("settled")) {
      const outcome = error?.code ?? "answered";
      figures.outcomes[outcome] = (figures.outcomes[outcome] ?? 0) + 1;
    }
  }
  return figures;
}
