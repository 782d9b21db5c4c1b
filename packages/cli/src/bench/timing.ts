// The one loop that times anything: a trip, again and again.
import { setTimeout as sleep } from "node:timers/promises";

export interface Job {
  /** The name of a function among the subject's `trips`, which gets a connection and `args`. */
  readonly trip: string;
  readonly args?: readonly unknown[];
  /** How many trips are under way at once. */
  readonly atOnce?: number;
  /** How many connections are open. The trips that are under way are spread over them. */
  readonly connections?: number;
  /** The wait before each trip, which its time leaves out. */
  readonly pauseMs?: number;
  /** Exactly this many trips, however long they take. */
  readonly count?: number;
}

export interface Trip {
  /** Checks as much of the reply as costs next to nothing. */
  run(number: number): Promise<void>;
  /** Runs once the clock has stopped: a full check, say. It may add to the outcome. */
  finish?(): Promise<Outcome | void>;
}

/** `timeTrips` gives `trips`, `perSecond`, `p50Us` and `p99Us`. See also `inProcesses`. */
export type Outcome = Readonly<Record<string, number>>;

const FEWEST_TRIPS = 3;
const times = new Float64Array(2 ** 20);

/** Repeats all of `trips` side by side for `ms`. */
export async function timeTrips(
  trips: readonly Trip[],
  { pauseMs, count }: Partial<Job>,
  ms: number,
): Promise<Outcome> {
  const [fewest, most] = [count ?? FEWEST_TRIPS, count ?? times.length];
  let begun = 0;
  const started = performance.now();
  async function repeat(trip: Trip): Promise<void> {
    for (let before = performance.now(); begun < (before - started < ms ? most : fewest);) {
      const number = begun++;
      if (pauseMs) {
        await sleep(pauseMs);
        before = performance.now();
      }
      await trip.run(number);
      const after = performance.now();
      times[number] = after - before;
      before = after;
    }
  }
  await Promise.all(trips.map(repeat));
  const perSecond = (1000 * begun) / (performance.now() - started);
  const more = (await trips[0]!.finish?.()) ?? {};
  const sorted = times.subarray(0, begun).sort();
  const percentile = (share: number): number => 1000 * sorted[Math.floor(share * begun)]!;
  return { trips: begun, perSecond, p50Us: percentile(0.5), p99Us: percentile(0.99), ...more };
}

export function checkReply(intact: boolean): void {
  if (!intact) throw new Error("a message came back different from how it was sent");
}
