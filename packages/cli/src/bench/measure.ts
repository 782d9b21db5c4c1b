import type { Pair } from "./pair.ts";

/** The median of the rounds, and their range. */
export interface Figure {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

/** One measurement: it gives named figures for a subject. */
export interface Step<Target = Pair> {
  readonly label: string;
  run(target: Target): Promise<Readonly<Record<string, number>>>;
}

export function standardSteps(sizes: readonly number[], ms: number): Step[] {
  return [
    {
      label: "round trip",
      async run(pair) {
        const trips = await pair.withCpu((client) => client.call("roundTrips", ms, 1));
        const { p50Us, p99Us, cpuUsPerMessage } = trips;
        return { p50Us, p99Us, roundTripCpuUs: cpuUsPerMessage };
      },
    },
    {
      label: "message rate",
      async run(pair) {
        const rate = await pair.withCpu((client) => client.call("oneWayRate", ms));
        return { messagesPerSecond: rate.perSecond, messageCpuUs: rate.cpuUsPerMessage };
      },
    },
    ...sizes.map((bytes) => ({
      label: `bandwidth at ${sizeLabel(bytes)}`,
      run: async (pair: Pair) => ({
        [bandwidthKey(bytes)]: (await pair.client.call("bandwidth", bytes, ms)).gbPerSecond,
      }),
    })),
  ];
}

/** Unrecorded work, until V8 has compiled the paths that the steps take: seconds, on busy cores. */
export async function warmUp(pairs: readonly Pair[], ms = 2500): Promise<void> {
  await interleave(pairs, standardSteps([], ms / 2), 1);
  // Large messages are few, so their path takes longest to get hot, and does so on shorter ones.
  const sizes = [2 ** 16, 2 ** 16, 2 ** 20];
  await interleave(pairs, standardSteps(sizes, ms).slice(-sizes.length), 1);
}

export function bandwidthKey(bytes: number): string {
  return `gbPerSecond@${bytes}`;
}

export function sizeLabel(bytes: number): string {
  const power = [3, 2, 1].find((it) => bytes % 1024 ** it === 0) ?? 0;
  return `${bytes / 1024 ** power} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/**
 * Runs each step on each target in turn, round after round, so that a noisy moment hits all alike.
 * Gives each target's figures by name.
 */
export async function interleave<Target extends { readonly name: string }>(
  targets: readonly Target[],
  steps: readonly Step<Target>[],
  rounds: number,
): Promise<Record<string, Figure>[]> {
  const samples = targets.map(() => new Map<string, number[]>());
  const total = steps.length * rounds * targets.length;
  let done = 0;
  try {
    for (const step of steps) {
      for (let round = 0; round < rounds; round++) {
        for (const [index, target] of targets.entries()) {
          showProgress(`${++done}/${total}  ${target.name}: ${step.label}`);
          const own = samples[index]!;
          for (const [key, value] of Object.entries(await step.run(target))) {
            if (Number.isFinite(value)) own.set(key, [...(own.get(key) ?? []), value]);
          }
        }
      }
    }
  } finally {
    showProgress("");
  }
  return samples.map((own) =>
    Object.fromEntries([...own].map(([key, it]) => [key, summarize(it)])),
  );
}

function summarize(values: readonly number[]): Figure {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
  return { median, min: sorted[0]!, max: sorted.at(-1)! };
}

export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
