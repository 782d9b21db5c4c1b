import {
  type Comm,
  CommError,
  type CommInfo,
  connect,
  type ConnectOptions,
  type Registry,
  release,
  type WaitOptions,
} from "@commyard/core";
import { quote } from "@commyard/core/backend";
import {
  checkOptions,
  clock,
  Fifo,
  isRecord,
  RULES,
  sleep,
  throwIfAborted,
  waitFor,
  warn,
} from "@commyard/core/internal";
import {
  areTopics,
  type Entry,
  ignore,
  isPosition,
  MAX_TOPICS,
  mismatchOf,
  offering,
  type Position,
  type Refusal,
  type Request,
  violation,
} from "./protocol.ts";

export interface SubscribeOptions extends ConnectOptions {
  /** Connects through this registry and not the default one. */
  readonly registry?: Registry | undefined;
  /** `all`, the default, gets every message and can slow the publisher. `latest` gets the newest. */
  readonly keep?: "all" | "latest" | undefined;
  /** Starts with the last message that each topic had before. */
  readonly last?: boolean | undefined;
  /** Dials again when the publisher is lost: for `timeoutMs` if that is given, or else for ever. */
  readonly reconnect?: boolean | undefined;
  /** Runs after each reconnection, and the next message waits for it. Without it there is a warning. */
  readonly onGap?: ((gap: Gap) => unknown) | undefined;
}

export interface Gap {
  /** How many messages were not received. Undefined if that is unknown, as after a restart. */
  readonly missed: number | undefined;
  /** How the publisher was lost. */
  readonly cause: CommError;
}

/** Its loop ends when either end closes, and throws when the publisher is lost. */
export interface Subscription<Message = unknown> extends AsyncIterable<Message>, AsyncDisposable {
  /** The topic of the message that was read last. */
  readonly topic: string | undefined;
  /** How many messages it has passed over, for newer ones or in a gap. */
  readonly skipped: number;
  /** Of the comm with the publisher. */
  readonly info: CommInfo;
  /** The next message. A cancelled read takes none. After the end it gives `ERR_COMM_CLOSED`. */
  read(options?: WaitOptions): Promise<Message>;
  /** Drops what is unread. Leaving a `for await` loop closes it too. */
  close(): Promise<void>;
}

const OPTIONS = {
  registry: RULES.object,
  keep: ['"all" or "latest"', (value: unknown) => value === "all" || value === "latest"],
  last: RULES.flag,
  reconnect: RULES.flag,
  onGap: RULES.function,
} as const;
const LOSSES = ["ERR_COMM_CLOSED", "ERR_PEER_TIMEOUT", "ERR_HANDSHAKE_TIMEOUT"];
const REDIAL_DELAY_MS = 100;
const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

/** Dials a publisher. Whatever that publishes to these topics after this resolves will arrive. */
export async function subscribe<Message = unknown>(
  address: string | readonly string[],
  topics: string | readonly string[],
  options: SubscribeOptions = {},
): Promise<Subscription<Message>> {
  const names = typeof topics === "string" ? [topics] : topics;
  if (!areTopics(names)) {
    const wanted = `a topic's name, or a list of 1 to ${MAX_TOPICS} names`;
    throw new CommError("ERR_BAD_ARGUMENT", `subscribe() takes an address, and then ${wanted}.`);
  }
  if (!isRecord(options)) checkOptions("subscribe()", options, {});
  const { registry, keep, last, reconnect, onGap, ...rest } = options as SubscribeOptions;
  checkOptions("subscribe()", { registry, keep, last, reconnect, onGap }, OPTIONS);
  if (onGap !== undefined && reconnect !== true) {
    throw new CommError("ERR_BAD_ARGUMENT", "subscribe() has no use for onGap without reconnect.");
  }
  const request = { topics: [...new Set(names)], keep: keep ?? "all", last: last ?? false };
  const dial = (signal: AbortSignal | undefined): Promise<Comm> =>
    (registry ?? { connect }).connect(address, offering({ ...rest, signal }));
  const subscription = new DialledSubscription(dial, request, options);
  await subscription.open(rest.signal);
  return subscription as Subscription<Message>;
}

class DialledSubscription implements Subscription {
  topic: string | undefined = undefined;
  skipped = 0;
  readonly #dial: (signal: AbortSignal | undefined) => Promise<Comm>;
  readonly #request: Request;
  readonly #options: SubscribeOptions;
  readonly #unread = new Fifo<Entry>();
  /** The number of the latest message of each topic that has arrived or was skipped. */
  readonly #numbers = new Map<string, number>();
  readonly #closed = new AbortController();
  #epoch: string | undefined;
  #comm!: Comm;
  /** It belongs to no read, so that cancelling one loses nothing. */
  #fetching: Promise<void> | undefined;
  #ending: { readonly error: unknown; readonly isClean: boolean } | undefined;

  constructor(
    dial: (signal: AbortSignal | undefined) => Promise<Comm>,
    request: Request,
    options: SubscribeOptions,
  ) {
    this.#dial = dial;
    this.#request = request;
    this.#options = options;
  }

  get info(): CommInfo {
    return this.#comm.info;
  }

  /** Gives how many messages there were since the comm before this one, if that is known. */
  async open(signal: AbortSignal | undefined): Promise<number | undefined> {
    const { topics } = this.#request;
    const epoch = this.#epoch;
    const from = epoch === undefined ? undefined : { epoch, numbers: [...this.#numbers.values()] };
    const comm = await this.#dial(signal);
    let position: Position;
    try {
      const mismatch = mismatchOf(comm, "publisher");
      if (mismatch !== undefined) throw mismatch;
      await comm.write({ ...this.#request, from } satisfies Request, { signal });
      const answer = await comm.read({ signal });
      throwIfAborted("Subscribing", signal);
      if (!isPosition(answer, topics.length)) throw errorFor(answer);
      position = answer;
    } catch (error) {
      comm.abort();
      throw error;
    }
    this.#comm = comm;
    this.#epoch = position.epoch;
    topics.forEach((topic, index) => this.#numbers.set(topic, position.numbers[index]!));
    return position.epoch === from?.epoch ? sum(position.numbers) - sum(from.numbers) : undefined;
  }

  async read(options: WaitOptions = {}): Promise<unknown> {
    checkOptions("read()", options, { signal: RULES.signal });
    throwIfAborted("The read", options.signal);
    const result = await this.#next(options.signal);
    if (result.done === true) throw this.#ending!.error;
    return result.value;
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    const takesAll = this.#request.keep === "all";
    return {
      next: () =>
        takesAll && this.#unread.length > 0 ? Promise.resolve(this.#take()) : this.#next(undefined),
      return: () => this.close().then(() => DONE),
    };
  }

  async close(): Promise<void> {
    this.#ending = { error: closedError("subscription"), isClean: true };
    this.#closed.abort();
    this.#comm.abort();
    for (let entry; (entry = this.#unread.shift());) release(entry[2]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #next(signal: AbortSignal | undefined): Promise<IteratorResult<unknown>> {
    const takesAll = this.#request.keep === "all";
    // What an earlier read asked for may be old by now.
    for (let isFresh = takesAll; ;) {
      const ending = this.#ending;
      if (this.#unread.length > 0 && (isFresh || ending !== undefined)) return this.#take();
      if (ending?.isClean === true) return DONE;
      if (ending !== undefined) throw ending.error;
      isFresh = takesAll || this.#fetching === undefined;
      await waitFor((this.#fetching ??= this.#fetch()), "The read", signal);
    }
  }

  #take(): IteratorResult<unknown> {
    const [topic, , value] = this.#unread.shift()!;
    this.topic = topic;
    return { done: false, value };
  }

  /** Takes in the publisher's next list of entries, or else the end. It never rejects. */
  async #fetch(): Promise<void> {
    const comm = this.#comm;
    if (this.#request.keep === "latest") comm.write(this.#unread.peek()?.[0] ?? null).catch(ignore);
    try {
      await comm.read({ ref: false }).then(
        (entries) => this.#takeIn(entries),
        (error: unknown) => this.#onEnd(error),
      );
    } catch (error) {
      this.#ending ??= { error, isClean: false };
      this.#comm.abort();
    }
    this.#fetching = undefined;
  }

  #takeIn(entries: unknown): void {
    if (this.#ending !== undefined) return release(entries);
    if (!Array.isArray(entries)) throw errorFor(entries);
    const takesAll = this.#request.keep === "all";
    for (const entry of entries as unknown[]) {
      if (!Array.isArray(entry) || entry.length !== 3) throw violation("an entry is malformed");
      const [topic, number] = entry as unknown as Entry;
      const skipped = number - this.#numbers.get(topic)! - 1;
      if (!(takesAll ? skipped === 0 : skipped >= 0)) throw violation("an entry is out of order");
      this.#numbers.set(topic, number);
      this.skipped += skipped;
      if (!takesAll && this.#unread.peek()?.[0] === topic) {
        release(this.#unread.shift()![2]);
        this.skipped++;
      }
      this.#unread.push(entry as unknown as Entry);
    }
  }

  async #onEnd(cause: unknown): Promise<void> {
    if (this.#ending !== undefined) return;
    if (!isLoss(cause)) throw cause;
    if (cause.code === "ERR_COMM_CLOSED" && cause.cause === undefined) {
      return void (this.#ending = { error: closedError("publisher"), isClean: true });
    }
    if (this.#options.reconnect !== true) throw cause;
    // What came before the gap is read before it is reported. The next fetch ends up here again.
    if (this.#unread.length > 0) return;
    const missed = await this.#reopen();
    this.skipped += missed ?? 0;
    await (this.#options.onGap ?? warnOfGap)({ missed, cause });
  }

  async #reopen(): Promise<number | undefined> {
    const { signal } = this.#closed;
    const deadline = clock().now() + (this.#options.timeoutMs ?? Infinity);
    for (;;) {
      try {
        return await this.open(signal);
      } catch (error) {
        const isAway = error instanceof CommError && error.code === "ERR_CONNECT_TIMEOUT";
        if (!(isAway || isLoss(error)) || clock().now() + REDIAL_DELAY_MS > deadline) throw error;
      }
      await sleep(REDIAL_DELAY_MS, "Reconnecting", signal);
    }
  }
}

function isLoss(error: unknown): error is CommError {
  return error instanceof CommError && LOSSES.includes(error.code);
}

/** For a message that is not what should have come. */
function errorFor(message: unknown): CommError {
  if (!isRecord(message) || typeof message.code !== "string") {
    return violation("a message is malformed");
  }
  const { code, message: reason } = message as unknown as Refusal;
  return new CommError(code, `The publisher ended the subscription: ${quote(String(reason))}`);
}

function closedError(what: string): CommError {
  return new CommError("ERR_COMM_CLOSED", `The ${what} was closed. Subscribe again for more.`);
}

function warnOfGap({ missed, cause }: Gap): void {
  warn({
    code: "COMMYARD_SUBSCRIPTION_GAP",
    // Every gap is news.
    subject: String(clock().now()),
    message:
      `A subscription has reconnected, and missed ${missed ?? "an unknown number of"} messages ` +
      `after it lost its publisher (${cause.code}). Pass onGap to subscribe() to handle this.`,
  });
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
