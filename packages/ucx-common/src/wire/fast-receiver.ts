import type { Frame } from "@commyard/core/backend";
import { STATUS, statusOf } from "../native/addon.ts";
import { type Endpoint, LANE } from "../native/endpoint.ts";
import {
  type AwaitedFrame,
  BATCH_COST,
  bulkCost,
  Bytes,
  INDIRECT_RECORD_BYTES,
  MAX_RECORD_BYTES,
  outOfSequence,
  piecesOf,
  readLength,
  readRecord,
  RECORD,
  WINDOW_COST,
} from "./fast-format.ts";
import { badFraming, Bell, plannedBytes, type WireHost } from "./wire.ts";

export interface FastReceiverEvents {
  took(cost: number): void;
  ended(): void;
  failed(error: unknown): void;
}

/** What is left of a batch that could not be read through when it came. */
interface HeldBatch {
  readonly bytes: Bytes;
  at: number;
  readonly cost: number;
}

/** The receiving half of the fast wire. The sender's window bounds what it may have to hold. */
export class FastReceiver {
  readonly #endpoint: Pick<Endpoint, "receive">;
  readonly #host: WireHost;
  readonly #events: FastReceiverEvents;
  readonly #unpaused = new Bell();
  readonly #held: HeldBatch[] = [];
  #heldCost = 0;
  /** A message's bulk frames are on their way, and later records must wait. */
  #awaitingBulk = false;
  /** A message that is complete, and waits for its sender's commit. */
  #uncommitted: Frame[] | undefined;
  #stopped = false;

  constructor(endpoint: Pick<Endpoint, "receive">, host: WireHost, events: FastReceiverEvents) {
    this.#endpoint = endpoint;
    this.#host = host;
    this.#events = events;
  }

  /** Takes the records from `at` to `end` of a batch, which is valid only during the call. */
  take(batch: Bytes, at: number, end: number): void {
    if (end === at || this.#stopped) return;
    const cost = end + BATCH_COST;
    try {
      if (this.#held.length === 0) at = this.#readRecords(batch, at, end);
      if (at === end) return this.#events.took(cost);
      this.#held.push({ bytes: new Bytes(batch.array.slice(at, end)), at: 0, cost });
      this.#heldCost += cost;
      if (this.#heldCost > 2 * WINDOW_COST) throw badFraming("it sends beyond its credit");
    } catch (error) {
      this.#fail(error);
    }
  }

  resume(): void {
    this.#unpaused.ring();
    try {
      for (let batch; (batch = this.#held[0]);) {
        const end = batch.bytes.array.length;
        batch.at = this.#readRecords(batch.bytes, batch.at, end);
        if (batch.at < end) return;
        this.#held.shift();
        this.#heldCost -= batch.cost;
        this.#events.took(batch.cost);
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#unpaused.ring();
  }

  /** Returns where it had to stop. */
  #readRecords(source: Bytes, at: number, end: number): number {
    while (at < end && !this.#host.paused && !this.#awaitingBulk && !this.#stopped) {
      if (at + 4 > end) throw badFraming("a record is cut short");
      const word = source.view.getUint32(at, true);
      if (this.#uncommitted !== undefined) {
        if (word !== RECORD.commit) throw badFraming("a GPU message is not committed");
        const frames = this.#uncommitted;
        this.#uncommitted = undefined;
        at += 4;
        this.#host.receiver.message(frames);
      } else if (word <= end - at - 4) {
        this.#host.receiver.message([source.part(at + 4, word)]);
        at += 4 + word;
      } else if (word === RECORD.frames) {
        at = this.#readFrames(source, at, end);
      } else if (word === RECORD.indirect && at + INDIRECT_RECORD_BYTES <= end) {
        this.#awaitBulk(this.#receiveIndirect(readLength(source, at + 4)));
        at += INDIRECT_RECORD_BYTES;
      } else if (word === RECORD.end) {
        this.#stopped = true;
        this.#events.ended();
        return end;
      } else {
        throw badFraming("a record is of no known kind");
      }
    }
    return at;
  }

  #readFrames(source: Bytes, at: number, end: number): number {
    const { receiver } = this.#host;
    const { parts, next } = readRecord(source, at, end);
    receiver.admit(parts.length, plannedBytes(parts));
    if (this.#host.paused) return at;
    if (parts.every((part) => part instanceof Uint8Array)) {
      receiver.message(parts);
      return next;
    }
    // The batch is about to be overwritten.
    const kept = parts.map((part) => (part instanceof Uint8Array ? Buffer.from(part) : part));
    this.#awaitBulk(this.#receiveFrames(kept, 0));
    return next;
  }

  async #receiveIndirect(byteLength: number): Promise<void> {
    const { receiver } = this.#host;
    if (byteLength > MAX_RECORD_BYTES) throw badFraming("a record is too long");
    receiver.admit(1, 4);
    while (this.#host.paused && !this.#stopped) await this.#unpaused.wait();
    const record = new Bytes(Buffer.allocUnsafeSlow(byteLength));
    for (const piece of piecesOf(record.array)) await this.#endpoint.receive(LANE.bulk, piece);
    const { parts } = readRecord(record, 0, byteLength);
    receiver.admit(parts.length, plannedBytes(parts));
    await this.#receiveFrames(parts, byteLength);
  }

  async #receiveFrames(parts: (Uint8Array | AwaitedFrame)[], bulkBytes: number): Promise<void> {
    const { receiver } = this.#host;
    const frames: Frame[] = [];
    for (const part of parts) {
      if (part instanceof Uint8Array) {
        frames.push(part);
        continue;
      }
      const { byteLength, onDevice } = part;
      const frame = onDevice
        ? await receiver.allocateDevice(byteLength)
        : receiver.allocate(byteLength);
      for (const piece of byteLength > 0 ? piecesOf(frame) : []) {
        await this.#endpoint.receive(LANE.bulk, piece);
        receiver.progress();
      }
      frames.push(frame);
      bulkBytes += byteLength;
    }
    if (this.#stopped) return;
    if (parts.some((part) => "onDevice" in part && part.onDevice)) this.#uncommitted = frames;
    else receiver.message(frames);
    this.#events.took(bulkCost(bulkBytes));
  }

  #awaitBulk(receiving: Promise<void>): void {
    this.#awaitingBulk = true;
    receiving.then(
      () => {
        this.#awaitingBulk = false;
        this.resume();
      },
      (error: unknown) => this.#fail(error),
    );
  }

  #fail(error: unknown): void {
    if (this.#stopped) return;
    this.stop();
    const misplaced = statusOf(error) === STATUS.outOfSequence;
    this.#events.failed(misplaced ? outOfSequence("a large frame came out of turn") : error);
  }
}
