// Runs workloads on subjects in turn, so that a change in the host's speed hits all of them alike.
import { describeFailure } from "../output.ts";
import type { Job, Outcome } from "./timing.ts";

/** Something to measure. */
export interface Subject {
  readonly name: string;
  /** Ratios are to the best of the subjects that have this set. */
  readonly nodePeer?: boolean;
  /** The workloads or groups of them that it takes part in. The default is all. */
  readonly workloads?: readonly string[];
  start(): Promise<Running>;
}

export interface Running {
  /** What carries the bytes, for the report. */
  readonly transports?: readonly string[];
  time(job: Job, ms: number): Promise<Outcome>;
  stop?(): Promise<unknown>;
}

export interface Workload {
  readonly name: string;
  /** Workloads of one group take turns. */
  readonly group: string;
  readonly job: Job;
  readonly metrics: readonly Metric[];
  /** It warms up this many times as long, since V8 has more code to optimise. */
  readonly warmUps?: number;
  /** A round takes far longer than a step, so there is no warm-up and there are fewer rounds. */
  readonly slow?: boolean;
  /** Each round starts the subject anew. */
  readonly fresh?: boolean;
  /** A round lasts this many steps. */
  readonly steps?: number;
  /** It only waits, so all subjects do it at once. */
  readonly idle?: boolean;
}

export interface Metric {
  readonly key: string;
  readonly label: string;
  /** More is better where this ends in "/s", and less otherwise. */
  readonly unit: string;
  /** Its table, if that is not its workload's group. */
  readonly table?: string;
  readonly from: (outcome: Outcome) => number | undefined;
}

export interface Schedule {
  /** How many times the subjects are started. The rounds of all runs count together. */
  readonly runs?: number;
  readonly rounds: number;
  readonly slowRounds: number;
  /** How long one subject runs one workload in one round. */
  readonly stepMs: number;
  /** How long it does so before the first round, for V8 to compile that path. */
  readonly warmUpMs: number;
}

/** The median of the rounds, and their range. */
export interface Figure {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

export interface Result {
  readonly name: string;
  readonly transports: readonly string[];
  readonly nodePeer: boolean;
  readonly figures: Readonly<Record<string, Figure>>;
}

export interface Measured {
  readonly results: Result[];
  readonly unavailable: { readonly name: string; readonly reason: string }[];
}

interface Entrant {
  readonly subject: Subject;
  readonly samples: Map<string, number[]>;
  running: Running;
}

/** Whether a list of names and groups covers a workload. No list covers all. */
export function covers(list: readonly string[] | undefined, { name, group }: Workload): boolean {
  return list === undefined || list.includes(name) || list.includes(group);
}

/** A subject that does not start is left out, with its reason. One that fails later ends it all. */
export async function measure(
  subjects: readonly Subject[],
  workloads: readonly Workload[],
  schedule: Schedule,
): Promise<Measured> {
  const entrants: Entrant[] = [];
  const unavailable: Measured["unavailable"] = [];
  try {
    for (const subject of subjects) {
      if (!workloads.some((workload) => covers(subject.workloads, workload))) continue;
      showProgress(`starting ${subject.name}`);
      try {
        entrants.push({ subject, samples: new Map(), running: await subject.start() });
      } catch (error) {
        unavailable.push({ name: subject.name, reason: describeFailure(error).message });
      }
    }
    for (let run = 0; run < (schedule.runs ?? 1); run++) {
      for (const entrant of run > 0 ? entrants : []) await restart(entrant);
      for (const group of new Set(workloads.map((it) => it.group))) {
        const members = workloads.filter((it) => it.group === group);
        await warmUp(entrants, members, schedule);
        await takeRounds(entrants, members, schedule);
      }
    }
  } finally {
    showProgress("");
    await Promise.all(entrants.map(async ({ running }) => running.stop?.()));
  }
  return { results: entrants.map(resultOf), unavailable };
}

async function restart(entrant: Entrant): Promise<void> {
  await entrant.running.stop?.();
  entrant.running = await entrant.subject.start();
}

async function warmUp(
  entrants: readonly Entrant[],
  workloads: readonly Workload[],
  { warmUpMs, stepMs }: Schedule,
): Promise<void> {
  const quick = workloads.filter(({ slow }) => !slow);
  // Each kind of message undoes some of what V8 compiled for the others, so there are two passes.
  for (const workload of [...quick, ...quick]) {
    const unpaced = { ...workload, job: { ...workload.job, pauseMs: 0 } };
    const ms = Math.max((warmUpMs / 2) * (workload.warmUps ?? 1), stepMs * (workload.steps ?? 1));
    for (const entrant of entrants) await step(entrant, unpaced, ms, "warm-up");
  }
}

async function takeRounds(
  entrants: readonly Entrant[],
  workloads: readonly Workload[],
  { rounds, slowRounds, stepMs }: Schedule,
): Promise<void> {
  for (let round = 1; round <= Math.max(rounds, slowRounds); round++) {
    // What a subject leaves behind, such as a collection, must not always fall on the same one.
    const order = round % 2 === 1 ? entrants : entrants.toReversed();
    for (const workload of workloads.filter(({ slow }) => round <= (slow ? slowRounds : rounds))) {
      const ms = stepMs * (workload.steps ?? 1);
      const take = async (entrant: Entrant): Promise<void> =>
        record(entrant, workload, await step(entrant, workload, ms, `round ${round}`));
      if (workload.idle) await Promise.all(order.map(take));
      else for (const entrant of order) await take(entrant);
    }
  }
}

async function step(
  { subject, running }: Entrant,
  workload: Workload,
  ms: number,
  stage: string,
): Promise<Outcome | undefined> {
  if (!covers(subject.workloads, workload)) return undefined;
  showProgress(`${workload.name}, ${stage}: ${subject.name}`);
  const used = workload.fresh ? await subject.start() : running;
  try {
    return await used.time(workload.job, ms);
  } catch (cause) {
    const { code, message } = describeFailure(cause);
    const error = new Error(`${subject.name} failed at ${workload.name}: ${message}`, { cause });
    throw Object.assign(error, { code });
  } finally {
    if (used !== running) await used.stop?.();
  }
}

function record({ samples }: Entrant, { metrics }: Workload, outcome: Outcome | undefined): void {
  for (const { key, from } of metrics) {
    const value = (outcome && from(outcome)) ?? Number.NaN;
    if (Number.isFinite(value)) samples.set(key, [...(samples.get(key) ?? []), value]);
  }
}

function resultOf({ subject, running, samples }: Entrant): Result {
  return {
    name: subject.name,
    transports: running.transports ?? [],
    nodePeer: subject.nodePeer ?? false,
    figures: Object.fromEntries([...samples].map(([key, values]) => [key, summarize(values)])),
  };
}

function summarize(values: readonly number[]): Figure {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
  return { median, min: sorted[0]!, max: sorted.at(-1)! };
}

function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
