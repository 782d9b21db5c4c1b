import { setImmediate } from "node:timers";
import { release } from "@commyard/core";
import { holdEventLoop, type Port, releaseEventLoop } from "@commyard/core/internal";
import { CREDIT, ignore, post, type StreamName, violation, WINDOW_ITEMS } from "./protocol.ts";
import { awaitTurn } from "./turns.ts";

const DONE = { done: true, value: undefined } as const;
/** Credit for so many items leaves at once. Less waits for the end of the event loop's turn. */
const CREDIT_BATCH = WINDOW_ITEMS / 4;

type Step = IteratorResult<unknown, undefined>;

interface Reader {
  readonly resolve: (step: Step | Promise<never>) => void;
  readonly owner: object;
}

/** The reading end of one stream. It gives credit for the items that its reader has taken. */
export class StreamReceiver implements AsyncIterableIterator<unknown>, AsyncDisposable {
  /** Called if the reader leaves before the stream's end. */
  onLeave = ignore;
  /** Called before each read. What it throws ends the stream, and goes to the reader. */
  check = ignore;
  /** The reader is a handler, which may go on to return an array that others share. */
  takesTurns = false;
  /** True once an item has arrived. */
  begun = false;
  readonly #items: unknown[] = [];
  readonly #readers: Reader[] = [];
  #origin: { port: Port; id: number; name: StreamName } | undefined;
  /** Items that the reader has taken since the last credit. */
  #taken = 0;
  #creditScheduled = false;
  ended = false;
  /** What the reader is to get after the last item. */
  #failure: { error: unknown } | undefined;

  /** Says where the items will come from. */
  attach(port: Port, id: number, name: StreamName): void {
    this.#origin = { port, id, name };
  }

  push(item: unknown): void {
    if (this.ended) return release(item);
    if (this.#items.length + this.#taken >= WINDOW_ITEMS) {
      throw violation(this.#origin!.port, "more items than the stream had credit for");
    }
    this.begun = true;
    this.#items.push(item);
    if (this.#readers.length > 0) serve(this.#readers.shift()!, this.#take());
  }

  /** The reader gets the items that have arrived, and then the end or the failure. */
  end(failure?: { error: unknown }): void {
    if (this.ended) return;
    this.ended = true;
    this.#failure = failure;
    for (const reader of this.#readers.splice(0)) serve(reader, this.#ending());
  }

  dropUnread(): void {
    release(this.#items.splice(0));
  }

  /** As `end`, but the reader gets no more items. */
  discard(failure?: { error: unknown }): void {
    this.dropUnread();
    this.#failure = failure;
    this.end(failure);
  }

  next(): Promise<Step> {
    return this.read(this);
  }

  /** As `next`. While the read waits, `owner` is kept from the garbage collector. */
  read(owner: object): Promise<Step> {
    if (this.#items.length > 0) {
      try {
        this.check();
        return Promise.resolve(this.#take());
      } catch (error) {
        this.discard({ error });
      }
    }
    if (this.ended) return Promise.resolve(this.#ending());
    holdEventLoop();
    const step = new Promise<Step>((resolve) => this.#readers.push({ resolve, owner }));
    return this.takesTurns ? step.finally(() => new Promise<void>(awaitTurn)) : step;
  }

  return(): Promise<Step> {
    const early = !this.ended;
    this.discard();
    if (early) this.onLeave();
    return Promise.resolve(DONE);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.return();
  }

  /** A failure is thrown once, as a generator's is. */
  #ending(): Step | Promise<never> {
    const failure = this.#failure;
    this.#failure = undefined;
    return failure === undefined ? DONE : Promise.reject(failure.error);
  }

  #take(): Step {
    if (++this.#taken >= CREDIT_BATCH) this.#sendCredit();
    else if (!this.#creditScheduled) {
      this.#creditScheduled = true;
      setImmediate(() => {
        this.#creditScheduled = false;
        this.#sendCredit();
      });
    }
    return { done: false, value: this.#items.shift() };
  }

  #sendCredit(): void {
    const { port, id, name } = this.#origin!;
    const count = this.#taken;
    this.#taken = 0;
    if (count > 0 && !this.ended) post(port, [CREDIT, id, name, count]);
  }
}

function serve({ resolve }: Reader, step: Step | Promise<never>): void {
  releaseEventLoop();
  resolve(step);
}
