// Runs workloads on subjects in turn, so that a change in the host's speed hits all of them alike.
import { describeFailure } from "../output.ts";
import { Pair } from "./pair.ts";
import { type Result, Samples } from "./samples.ts";
import type { SubjectSpec } from "./subject.ts";
import { covers, type Workload } from "./workloads.ts";

export interface Schedule {
  readonly rounds: number;
  /** The rounds of a slow workload. */
  readonly slowRounds: number;
  /** How long one subject runs one workload in one round. */
  readonly stepMs: number;
  /** How long it does so before the first round, for V8 to compile that path. */
  readonly warmUpMs: number;
}

export interface Measured {
  readonly results: Result[];
  readonly unavailable: { readonly name: string; readonly reason: string }[];
}

export async function measure(
  specs: readonly SubjectSpec[],
  workloads: readonly Workload[],
  schedule: Schedule,
): Promise<Measured> {
  const samples = new Samples();
  const needed = specs.filter((spec) => workloads.some((it) => covers(spec.workloads, it)));
  const unavailable = await withPairs(needed, async (pairs) => {
    for (const pair of pairs) samples.add(pair, {});
    for (const group of new Set(workloads.map((it) => it.group))) {
      const members = workloads.filter((it) => it.group === group);
      await interleave(pairs, members, schedule, samples);
    }
  });
  return { results: samples.results(), unavailable };
}

/** Lends `use` a pair for each subject that starts, and gives the reasons of those that do not. */
export async function withPairs(
  specs: readonly SubjectSpec[],
  use: (pairs: readonly Pair[]) => Promise<void>,
): Promise<Measured["unavailable"]> {
  const pairs: Pair[] = [];
  const unavailable: Measured["unavailable"] = [];
  try {
    for (const spec of specs) {
      showProgress(`starting ${spec.name}`);
      try {
        pairs.push(await Pair.start(spec));
      } catch (error) {
        unavailable.push({ name: spec.name, reason: describeFailure(error).message });
      }
    }
    await use(pairs);
    return unavailable;
  } finally {
    showProgress("");
    await Promise.all(pairs.map((pair) => pair.stop()));
  }
}

export async function interleave(
  pairs: readonly Pair[],
  workloads: readonly Workload[],
  { rounds, slowRounds, stepMs, warmUpMs }: Schedule,
  samples: Samples,
): Promise<void> {
  // Each kind of message undoes some of what V8 compiled for the others, so there are two passes.
  const quick = warmUpMs > 0 ? workloads.filter(({ slow }) => !slow) : [];
  for (const workload of [...quick, ...quick]) {
    for (const pair of pairs) await step(pair, workload, warmUpMs / 2, "warm-up");
  }
  for (let round = 0; round < Math.max(rounds, slowRounds); round++) {
    // What a subject leaves behind, such as a collection, must not always fall on the same one.
    const order = round % 2 === 0 ? pairs : pairs.toReversed();
    for (const workload of workloads.filter(({ slow }) => round < (slow ? slowRounds : rounds))) {
      for (const pair of order) {
        samples.add(pair, await step(pair, workload, stepMs, `round ${round + 1}`));
      }
    }
  }
}

async function step(
  pair: Pair,
  workload: Workload,
  ms: number,
  stage: string,
): ReturnType<Workload["run"]> {
  if (!covers(pair.spec.workloads, workload)) return {};
  showProgress(`${workload.name}, ${stage}: ${pair.name}`);
  const used = workload.fresh ? await Pair.start(pair.spec) : pair;
  try {
    return await workload.run(used, ms);
  } catch (cause) {
    const { code, message } = describeFailure(cause);
    const error = new Error(`${pair.name} failed at ${workload.name}: ${message}`, { cause });
    throw Object.assign(error, { code });
  } finally {
    if (used !== pair) await used.stop();
  }
}

export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
