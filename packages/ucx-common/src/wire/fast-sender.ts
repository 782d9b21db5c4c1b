import { BurstFlusher, type Frame } from "@commyard/core/backend";
import { Credits } from "@commyard/core/internal";
import { type Endpoint, LANE } from "../native/endpoint.ts";
import { BulkSender } from "./bulk-sender.ts";
import {
  BATCH_BYTES,
  BATCH_COST,
  BATCH_HEADER_BYTES,
  BATCH_NUMBER_AT,
  bulkCost,
  Bytes,
  type FastWireOptions,
  type FramesRecord,
  INDIRECT_RECORD_BYTES,
  piecesOf,
  planRecord,
  RECORD,
  WINDOW_COST,
  writeRecord,
} from "./fast-format.ts";
import { Bell, plannedBytes } from "./wire.ts";

const RECORD_SPACE = BATCH_BYTES - BATCH_HEADER_BYTES;

/** The sending half of the fast wire. One batch fills while at most one other is with UCX. */
export class FastSender {
  readonly burst: BurstFlusher = new BurstFlusher(() => {
    this.#flush();
    this.#endpoint.expectReply();
  });
  readonly #endpoint: Endpoint;
  readonly #onError: (error: unknown) => void;
  readonly #bulk: BulkSender;
  readonly #credits = new Credits(WINDOW_COST, WINDOW_COST / 2);
  readonly #changed = new Bell();
  #batch = newBatch();
  #spare: Bytes | undefined;
  #used = BATCH_HEADER_BYTES;
  #batchesSent = 0;
  #inFlight = false;
  #failure: Error | undefined;

  constructor(endpoint: Endpoint, options: FastWireOptions, onError: (error: unknown) => void) {
    this.#endpoint = endpoint;
    this.#onError = onError;
    this.#bulk = new BulkSender(endpoint, options.sharesMemory);
  }

  send(frames: readonly Frame[]): Promise<void> | undefined {
    const only = frames[0]!;
    const length = only.byteLength;
    if (frames.length === 1 && ArrayBuffer.isView(only) && this.#hasRoom(4 + length)) {
      this.#batch.view.setUint32(this.#used, length, true);
      this.#batch.array.set(only, this.#used + 4);
      this.#used += 4 + length;
      this.burst.sent();
      return undefined;
    }
    const record = planRecord(frames);
    const bytes = record.byteLength > RECORD_SPACE ? INDIRECT_RECORD_BYTES : record.byteLength;
    if (this.#hasRoom(bytes)) return this.#sendRecord(record);
    return this.#waitUntil(() => this.#hasRoom(bytes)).then(() => this.#sendRecord(record));
  }

  /** Sends the last record, and waits until UCX has every batch. */
  async end(): Promise<void> {
    await this.#sendWord(RECORD.end);
    await this.#waitUntil(() => !this.#inFlight);
  }

  /** A batch from the peer says how much it has taken in. */
  credit(peerTook: number): void {
    const amount = peerTook - this.#credits.credited;
    if (!(amount > 0)) return;
    this.#credits.credit(amount);
    this.#changed.ring();
  }

  /** This side has taken in more. The next batch says so; a batch is made for it only when due. */
  took(cost: number): void {
    this.#credits.take(cost);
    if (this.#credits.isGrantDue) this.#flush();
  }

  stop(error: Error): void {
    this.#failure ??= error;
    this.#changed.ring();
  }

  #hasRoom(bytes: number): boolean {
    return this.#credits.available > 0 && bytes <= RECORD_SPACE && this.#fits(bytes);
  }

  #fits(bytes: number): boolean {
    if (this.#used + bytes > BATCH_BYTES) this.#flush();
    return this.#used + bytes <= BATCH_BYTES && this.#failure === undefined;
  }

  async #waitUntil(ready: () => boolean): Promise<void> {
    while (!ready()) {
      if (this.#failure !== undefined) throw this.#failure;
      await this.#changed.wait();
    }
  }

  #sendRecord(record: FramesRecord): Promise<void> | undefined {
    let { bulk } = record;
    if (record.byteLength <= RECORD_SPACE) {
      writeRecord(record, this.#batch, this.#used);
      this.#used += record.byteLength;
    } else {
      const indirect = new Bytes(Buffer.allocUnsafeSlow(record.byteLength));
      writeRecord(record, indirect, 0);
      bulk = [...piecesOf(indirect.array), ...bulk];
      this.#batch.view.setUint32(this.#used, RECORD.indirect, true);
      this.#batch.view.setFloat64(this.#used + 4, record.byteLength, true);
      this.#used += INDIRECT_RECORD_BYTES;
    }
    if (bulk.length === 0 && !record.needsCommit) {
      this.burst.sent();
      return undefined;
    }
    this.#credits.spend(bulkCost(plannedBytes(bulk)));
    this.#flush();
    const sent = this.#bulk.send(bulk);
    if (!record.needsCommit) return sent;
    return Promise.resolve(sent).then(() => this.#sendWord(RECORD.commit));
  }

  #sendWord(record: number): Promise<void> | undefined {
    if (!this.#fits(4))
      return this.#waitUntil(() => this.#fits(4)).then(() => this.#sendWord(record));
    this.#batch.view.setUint32(this.#used, record, true);
    this.#used += 4;
    this.#flush();
    return undefined;
  }

  #flush(): void {
    const used = this.#used;
    const hasRecords = used > BATCH_HEADER_BYTES;
    if (this.#inFlight || this.#failure !== undefined || !(hasRecords || this.#credits.isGrantDue))
      return;
    const batch = this.#batch;
    this.#credits.grant();
    batch.view.setFloat64(0, this.#credits.granted, true);
    batch.view.setUint32(BATCH_NUMBER_AT, this.#batchesSent++, true);
    if (hasRecords) this.#credits.spend(used + BATCH_COST);
    this.#used = BATCH_HEADER_BYTES;
    const sending = this.#endpoint.send(LANE.batch, batch.array, used);
    if (sending === undefined) return;
    this.#inFlight = true;
    this.#batch = this.#spare ?? newBatch();
    this.#spare = batch;
    sending.then(() => {
      this.#inFlight = false;
      this.#flush();
      this.#changed.ring();
    }, this.#onError);
  }
}

function newBatch(): Bytes {
  return new Bytes(new Uint8Array(BATCH_BYTES));
}
