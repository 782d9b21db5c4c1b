import { performance } from "node:perf_hooks";
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { checkOptions, type Deferred, deferred, untilAborted } from "@commyard/core/internal";
import type { Future } from "../future.ts";
import type { HeldKey } from "../held-keys.ts";
import { describeKey } from "../keys.ts";
import { timed, TIMED_RULES, type TimedOptions } from "../polling.ts";
import type { Session } from "../session.ts";
import { prepareRetry, untilFinished } from "./completion.ts";
import type { Outcome } from "./convert.ts";
import { fetchValues } from "./fetch.ts";

/** Keys that are fetched in one request. */
interface Batch {
  readonly keys: Set<HeldKey>;
  readonly outcomes: Deferred<Map<HeldKey, Outcome>>;
  /** Aborts once nobody waits for it any more. */
  readonly unwanted: AbortController;
  waiters: number;
}

/**
 * The longest pause between requests. A request costs the cluster more than a small task, so each
 * waits one millisecond for every result that is still to come.
 */
const LONGEST_SPACING_MS = 500;
/** More than one, so that a large result does not hold up the small ones. */
const MOST_REQUESTS = 4;

/** Serves the `result()` calls of one client. Those that are ready together share a request. */
export class Results {
  readonly #session: Session;
  #next: Batch | undefined;
  #timer: NodeJS.Timeout | undefined;
  #lastStart = -Infinity;
  #isStartQueued = false;
  #requests = 0;
  /** Calls whose tasks have not finished. */
  #unfinished = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  async of(future: Future, options: TimedOptions): Promise<unknown> {
    checkOptions("result()", options, TIMED_RULES);
    return this.#session.holding([future], ([held]) =>
      timed(options, (signal) => this.#valueOf(held!, signal)),
    );
  }

  async #valueOf(held: HeldKey, signal: AbortSignal | undefined): Promise<unknown> {
    for (let failures = 1; ; failures++) {
      this.#unfinished++;
      await untilFinished(this.#session, [held], signal).finally(() => this.#unfinished--);
      const outcome = await this.#fetch(held, signal);
      if (outcome === undefined) await prepareRetry(this.#session, [held], failures, signal);
      else if ("error" in outcome) throw outcome.error;
      else return outcome.value;
    }
  }

  async #fetch(held: HeldKey, signal: AbortSignal | undefined): Promise<Outcome | undefined> {
    if (this.#next === undefined || this.#unfinished === 0) this.#startSoon();
    const batch = (this.#next ??= {
      keys: new Set(),
      outcomes: deferred(),
      unwanted: new AbortController(),
      waiters: 0,
    });
    batch.keys.add(held);
    batch.waiters++;
    try {
      const operation = `Fetching ${describeKey(held.key)}`;
      return (await untilAborted(batch.outcomes.promise, operation, signal)).get(held);
    } finally {
      if (--batch.waiters === 0) {
        if (this.#next === batch) this.#next = undefined;
        batch.unwanted.abort();
      }
    }
  }

  #startSoon(): void {
    if (this.#isStartQueued) return;
    this.#isStartQueued = true;
    setImmediate(() => this.#start());
  }

  #start(): void {
    this.#isStartQueued = false;
    clearTimeout(this.#timer);
    const batch = this.#next;
    if (batch === undefined || this.#requests === MOST_REQUESTS) return;
    const early =
      this.#lastStart + Math.min(this.#unfinished, LONGEST_SPACING_MS) - performance.now();
    if (early > 0) {
      this.#timer = setTimeout(() => this.#startSoon(), early);
      return;
    }
    this.#next = undefined;
    this.#lastStart = performance.now();
    this.#requests++;
    const outcomes = new Map<HeldKey, Outcome>();
    const fetch = {
      session: this.#session,
      converts: true,
      signal: batch.unwanted.signal,
      outcomes,
    };
    void fetchValues([...batch.keys], fetch)
      .then(() => batch.outcomes.resolve(outcomes), batch.outcomes.reject)
      .finally(() => {
        this.#requests--;
        this.#startSoon();
      });
  }
}
