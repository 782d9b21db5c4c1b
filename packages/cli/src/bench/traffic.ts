// The loops that run inside a subject's two processes.
import { randomFillSync } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { handBack, type Parcel } from "./hand-over.ts";
import { messagesOf, type MixName, type Request, TEXT } from "./mix.ts";
import { BULK_MARK, type Channel, corrupted } from "./subject.ts";

const STAMPS = 16;

/** The other end of every workload. Rejects when the channel fails. */
export async function serve(channel: Channel): Promise<void> {
  let counted = 0;
  let swallowNext = false;
  for (;;) {
    const message = await channel.read();
    if (message instanceof Uint8Array) {
      await channel.write(swallowNext ? { op: "ends", id: ends(message), text: TEXT } : message);
      swallowNext = false;
      channel.done?.(message);
    } else if (message.op === "echo") {
      await channel.write(message);
    } else if (message.op === "echo-large") {
      await channel.write(message);
      channel.done?.(message);
    } else if (message.op === "hand-over") {
      await handBack(channel, message as Parcel);
    } else if (message.op === "count") {
      if (message.id === counted && message.text === TEXT) counted += 1;
    } else if (message.op === "total") {
      await channel.write({ op: "total", id: counted, text: TEXT });
      counted = 0;
    } else {
      swallowNext = true;
    }
  }
}

export interface RoundTrips {
  readonly messages: number;
  readonly perSecond: number;
  readonly p50Us: number;
  readonly p99Us: number;
}

/** The trips end at whichever of these comes first. */
export interface TripLimit {
  readonly ms: number;
  readonly trips?: number;
}

const tripTimes = new Float64Array(2 ** 20);

/**
 * Each channel sends a message and waits for it to come back, again and again. The timed trips
 * check the reply's number, and one more trip compares the whole reply.
 */
export async function roundTrips(
  channels: readonly Channel[],
  kind: MixName,
  { ms, trips = tripTimes.length }: TripLimit,
): Promise<RoundTrips> {
  const requests = messagesOf(kind);
  let count = 0;
  const started = performance.now();
  const converse = async (channel: Channel): Promise<void> => {
    for (let before = performance.now(); before - started < ms && count < trips;) {
      const id = count;
      const request = { ...requests[id % requests.length]!, id };
      await channel.write(request);
      const reply = (await channel.read()) as Request;
      if (reply.id !== id) throw corrupted();
      if (reply.op === "echo-large") channel.done?.(reply);
      const after = performance.now();
      tripTimes[count++] = after - before;
      before = after;
    }
  };
  await Promise.all(channels.map(converse));
  const perSecond = (1000 * count) / (performance.now() - started);

  const request = requests[count % requests.length]!;
  await channels[0]!.write(request);
  if (!isDeepStrictEqual(await channels[0]!.read(), request)) throw corrupted();

  const sorted = tripTimes.subarray(0, count).sort();
  const percentile = (share: number): number => 1000 * sorted[Math.floor(share * sorted.length)]!;
  return { messages: count, perSecond, p50Us: percentile(0.5), p99Us: percentile(0.99) };
}

export interface Rate {
  readonly messages: number;
  readonly perSecond: number;
}

/** Small objects one way, timed until the receiver says that it has checked them all. */
export async function oneWayRate(channel: Channel, ms: number): Promise<Rate> {
  const started = performance.now();
  let id = 0;
  while (id % 256 !== 0 || performance.now() - started < ms) {
    await channel.write({ op: "count", id: id++, text: TEXT });
  }
  await channel.write({ op: "total", id, text: TEXT });
  if (((await channel.read()) as Request).id !== id) throw corrupted();
  return { messages: id, perSecond: (1000 * id) / (performance.now() - started) };
}

export interface Bandwidth {
  readonly messages: number;
  /** Payload bytes, both ways, over time. */
  readonly gbPerSecond: number;
}

/**
 * Random bytes there and back, after one untimed trip. Each trip stamps its number all over the
 * payload and checks the stamps. The last reply is compared whole, once the clock has stopped.
 */
export async function bandwidth(channel: Channel, bytes: number, ms: number): Promise<Bandwidth> {
  const payload = bulkPayload(bytes);
  const step = Math.max(1, Math.floor((bytes - 1) / STAMPS));
  const trip = async (number: number): Promise<Uint8Array> => {
    for (let at = bytes - 1; at > 0; at -= step) payload[at] = number;
    await channel.write(payload);
    const reply = await channel.read();
    if (!(reply instanceof Uint8Array) || reply.length !== bytes) throw corrupted();
    for (let at = bytes - 1; at > 0; at -= step) if (reply[at] !== payload[at]) throw corrupted();
    return reply;
  };
  let reply = await trip(0);
  const started = performance.now();
  let trips = 0;
  while (trips < 2 || performance.now() - started < ms) {
    channel.done?.(reply);
    reply = await trip(++trips);
  }
  const seconds = (performance.now() - started) / 1000;
  if (Buffer.compare(reply, payload) !== 0) throw corrupted();
  channel.done?.(reply);
  return { messages: trips, gbPerSecond: (2 * bytes * trips) / seconds / 1e9 };
}

/** One message, which the peer checks at both ends and does not send back. */
export async function sendOnce(channel: Channel, bytes: number): Promise<void> {
  const payload = bulkPayload(bytes);
  await channel.write({ op: "swallow", id: 0, text: TEXT });
  await channel.write(payload);
  if (((await channel.read()) as Request).id !== ends(payload)) throw corrupted();
}

export function bulkPayload(length: number): Uint8Array {
  // The pattern's length is prime, so that no misplaced block matches by chance.
  const pattern = randomFillSync(Buffer.alloc(65_521));
  pattern[0] = BULK_MARK;
  return new Uint8Array(Buffer.allocUnsafeSlow(length).fill(pattern).buffer, 0, length);
}

function ends(bytes: Uint8Array): number {
  return bytes.length + 256 * bytes[0]! + bytes.at(-1)!;
}
