// One end of a benchmark, which does what its parent asks.
import { handOver, type Touch } from "./hand-over.ts";
import type { MixName } from "./mix.ts";
import type { Channel, Subject, SubjectModule } from "./subject.ts";
import { bandwidth, oneWayRate, roundTrips, sendOnce, serve, type TripLimit } from "./traffic.ts";

let subject: Subject;
const channels: Channel[] = [];

const actions = {
  async open(moduleUrl: string, options: unknown): Promise<void> {
    subject = await ((await import(moduleUrl)) as SubjectModule).open(options as never);
    Object.assign(actions, subject.actions);
  },
  // A channel fails when its client is stopped, and the client reports any earlier failure.
  listen: () => subject.listen((channel) => void serve(channel).catch(() => {})),
  /** Connects until there are `count` channels, and says what the first one runs on. */
  async connect(address: string, count: number): Promise<readonly string[]> {
    while (channels.length < count) channels.push(await subject.connect(address));
    return channels[0]!.transports ?? [];
  },
  roundTrips: (kind: MixName, limit: TripLimit, count: number) =>
    roundTrips(channels.slice(0, count), kind, limit),
  oneWayRate: (ms: number) => oneWayRate(channels[0]!, ms),
  bandwidth: (bytes: number, ms: number) => bandwidth(channels[0]!, bytes, ms),
  handOver: (bytes: number, touch: Touch, ms: number) => handOver(channels[0]!, bytes, touch, ms),
  sendOnce: (bytes: number) => sendOnce(channels[0]!, bytes),
  usage() {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    return { cpuUs: userCPUTime + systemCPUTime, peakBytes: 1024 * maxRSS };
  },
};

export type Actions = typeof actions;

export type Reply = { result: unknown } | { error: { code?: string | undefined; message: string } };

async function perform(name: keyof Actions, values: unknown[]): Promise<Reply> {
  try {
    return { result: await (actions[name] as (...values: unknown[]) => unknown)(...values) };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return { error: { code, message } };
  }
}

process.on("message", ([name, ...values]: [keyof Actions, ...unknown[]]) => {
  void perform(name, values).then((reply) => process.send?.(reply));
});
process.on("disconnect", () => process.exit());
