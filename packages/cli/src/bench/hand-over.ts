// Round trips of a buffer that each end allocates or receives, and then gives away.
import { type Channel, corrupted } from "./subject.ts";

/** `ends` touches a buffer's first and last byte, and `all` writes and reads every byte. */
export type Touch = "ends" | "all";

export interface Parcel {
  readonly op: "hand-over";
  readonly touch: Touch;
  readonly data: Uint8Array;
  readonly [key: string]: unknown;
}

/** What is written is always below this, so a search for it reads every byte. */
const ABSENT = 255;

export function writeBytes(data: Uint8Array, touch: Touch, value: number): void {
  if (touch === "all") data.fill(value % ABSENT);
  else data[0] = data[data.length - 1] = value % ABSENT;
}

/** Gives the value that was written. */
export function readBytes(data: Uint8Array, touch: Touch): number {
  const { buffer, byteOffset, length } = data;
  const stray = touch === "all" && Buffer.from(buffer, byteOffset, length).includes(ABSENT);
  if (stray || data[0] !== data.at(-1)) throw corrupted();
  return data[0]!;
}

export function handBack(channel: Channel, parcel: Parcel): Promise<void> {
  const { data, touch } = parcel;
  writeBytes(data, touch, readBytes(data, touch) + 1);
  return channel.transfer!.write(parcel);
}

/** The p50 in microseconds. Gives nothing on a channel that cannot give a buffer away. */
export async function handOver(
  channel: Channel,
  bytes: number,
  touch: Touch,
  ms: number,
): Promise<number | undefined> {
  const { transfer } = channel;
  if (transfer === undefined) return undefined;
  return medianTrip(ms, async (number) => {
    const data = new Uint8Array(transfer.allocate(bytes));
    writeBytes(data, touch, number);
    await transfer.write({ op: "hand-over", touch, data });
    const reply = (await channel.read()) as Parcel;
    const intact = reply.data.length === bytes;
    if (!intact || readBytes(reply.data, touch) !== (number + 1) % ABSENT) throw corrupted();
    channel.done?.(reply);
  });
}

/** Times trips for `ms`, after one that is not timed, and gives their p50 in microseconds. */
export async function medianTrip(
  ms: number,
  trip: (number: number) => Promise<void> | void,
): Promise<number> {
  await trip(0);
  const times: number[] = [];
  const started = performance.now();
  for (let before = started; times.length === 0 || before - started < ms;) {
    await trip(times.length + 1);
    const after = performance.now();
    times.push(after - before);
    before = after;
  }
  return 1000 * Float64Array.from(times).sort()[times.length >> 1]!;
}
