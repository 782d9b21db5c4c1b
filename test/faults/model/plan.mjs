// The random choices of the scenario `model`. They depend on the seed alone, never on what happens.
import { MIB } from "../harness/traffic.mjs";

const KIB = 1024;
export const WINDOW_BYTES = 64 * MIB;
export const CALL_OVERHEAD_BYTES = 512;
/** No call may take this long, so it must never time out. */
export const AMPLE_MS = 600_000;
const SMALL_ARENA_BYTES = 8 * MIB;
const SMALL_UNSENT_BYTES = 24 * MIB;

/** The sizes at which a value is treated differently. */
const THRESHOLDS = {
  inline: 16 * KIB,
  pooled: 64 * KIB,
  ring: 256 * KIB,
  piece: MIB,
  credit: 4 * MIB,
  arena: SMALL_ARENA_BYTES,
  report: 16 * MIB,
  window: WINDOW_BYTES,
};
/** One call's share of a round's bytes, on average. */
const BYTES_FOR_A_CALL = MIB;

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A caller, a server and their settings, for a few rounds. */
export function planSession(random, { caller, server }) {
  const driver = server.python && !server.child ? random.pick(["asyncio", "blocking"]) : undefined;
  const oneStyle = [["plain"], ["async"]];
  return {
    driver,
    // Under asyncio, plain functions start on another thread, so no log can order the two styles.
    styles: random.pick(driver === "asyncio" ? oneStyle : [...oneStyle, ["plain", "async"]]),
    maxConcurrent: random.pick([undefined, undefined, 1, 1, 3]),
    maxUnsentBytes: random.pick([undefined, SMALL_UNSENT_BYTES]),
    arenaBytes: random.pick([undefined, SMALL_ARENA_BYTES]),
    drainMs: random.pick([0, AMPLE_MS]),
    // Python can make no value that Python cannot read.
    flaws: ["unsendable", "throws", ...(caller.python && server.python ? [] : ["undecodable"])],
  };
}

/**
 * Makes the plans of calls. The caller and the handler each do what a plan says:
 *
 * - `kind` is call, stream or notify, and `style` says whether the handler is plain or async.
 * - `size` and `reply` are the bytes of the argument and of the result. `inputs` and `items` list
 *   those of the streams to and from the server.
 * - The caller first waits for `gap`: a microtask, a turn of its loop, or milliseconds.
 * - The handler takes `delayMs`, and if it is `held`, waits until it is released or cancelled.
 * - The handler reads at most `takes` inputs. The caller starts to read after `readAfterMs`, and
 *   leaves after `leavesAfter` items.
 * - `flaw` spoils the `argument`, the last `input` or the `answer`.
 */
export class CallPlanner {
  #random;
  #session;
  #lastId = 0;

  constructor(random, session) {
    this.#random = random;
    this.#session = session;
  }

  /** A small call, which nothing gets in the way of. */
  simple(fields) {
    const style = this.#random.pick(this.#session.styles);
    return { id: ++this.#lastId, kind: "call", style, size: 8, reply: 8, ...fields };
  }

  /** Calls of every kind. `adjust` gives the fields that a round wants otherwise. */
  mix(count, adjust = () => ({})) {
    const budget = { bytes: count * BYTES_FOR_A_CALL };
    return Array.from({ length: count }, () => {
      const call = this.#anyCall(budget);
      return { ...call, ...adjust(call) };
    });
  }

  /** An argument and a result on each side of each threshold. */
  sweep() {
    return Object.values(THRESHOLDS).flatMap((threshold) => {
      const [below, above] = [threshold - this.#offset(), threshold + 1 + this.#offset()];
      return [
        this.simple({ size: below, reply: above }),
        this.simple({ size: above, reply: below }),
      ];
    });
  }

  /** Streams of more items, and more notifications, than are allowed without credit. */
  swarm() {
    const tiny = () => Array.from({ length: 1025 + this.#random.below(1200) }, () => 4);
    const leaves = { readAfterMs: 30, leavesAfter: 1 + this.#random.below(50) };
    return [
      this.simple({ kind: "stream", items: tiny(), inputs: tiny(), ...this.#waiting() }),
      this.simple({ kind: "stream", items: [...tiny(), ...tiny()], ...leaves }),
      this.simple({ kind: "stream", items: Array.from({ length: 80 }, () => MIB / 4), ...leaves }),
      ...Array.from({ length: 600 }, () =>
        this.simple({ kind: this.#random.pick(["call", "notify"]) }),
      ),
    ];
  }

  /** Far more than a window, behind a handler that is held. */
  flood(kind) {
    const size = this.#random.pick([600_000, 2 * MIB + 1, 6_220_800]);
    const length = Math.ceil((4 * WINDOW_BYTES) / size);
    return {
      gate: this.simple({ kind, held: true, ...this.#waiting() }),
      calls: Array.from({ length }, () => this.simple({ kind, size, gap: "turn" })),
    };
  }

  #anyCall(budget) {
    const random = this.#random;
    const sizes = () => Array.from({ length: random.below(12) }, () => this.#size(budget));
    const call = this.simple({
      kind: random.pick(["call", "call", "call", "stream", "notify"]),
      size: this.#size(budget),
      gap: this.#oneIn(3, random.pick(["microtask", "turn", 1 + random.below(4)])),
      delayMs: this.#oneIn(4, 1 + random.below(8)),
      transfers: this.#oneIn(6, true),
    });
    if (call.kind === "stream") {
      call.items = sizes();
      call.readAfterMs = this.#oneIn(3, random.below(20));
    }
    if (call.kind === "call") call.reply = this.#size(budget);
    if (call.kind !== "notify") {
      if (random.below(4) === 0) Object.assign(call, { inputs: sizes() }, this.#waiting());
      call.timeoutMs = this.#oneIn(4, random.pick([AMPLE_MS, Math.ceil(random.spread(1, 200))]));
      // A task of Python's cannot be cancelled before it calls.
      const soonest = this.#session.caller.python ? 0 : "before";
      call.cancelAfterMs = this.#oneIn(8, random.pick([soonest, 0, random.below(30)]));
    }
    return { ...call, ...(random.below(8) === 0 ? this.#flaw(call) : this.#earlyEnds(call)) };
  }

  /** In Node, only an async handler can wait for what its caller sends. */
  #waiting() {
    return this.#session.server.python ? {} : { style: "async" };
  }

  #flaw({ inputs }) {
    const kind = this.#random.pick(this.#session.flaws);
    const places = ["answer", ...(kind === "throws" ? [] : ["argument"])];
    return { flaw: { [this.#random.pick(inputs ? [...places, "input"] : places)]: kind } };
  }

  #earlyEnds({ inputs, items }) {
    return {
      takes: inputs && this.#oneIn(4, this.#random.below(inputs.length)),
      leavesAfter: items && this.#oneIn(4, 1 + this.#random.below(items.length)),
    };
  }

  #size(budget) {
    const random = this.#random;
    const thresholds = Object.values(THRESHOLDS);
    // The lesser of two draws favours the cheap ones.
    const near = thresholds[Math.min(...[0, 1].map(() => random.below(thresholds.length)))];
    const size = near + random.pick([-1, 1]) * this.#offset();
    if (random.below(2) === 0 || size > budget.bytes) return random.below(300);
    budget.bytes -= size;
    return size;
  }

  /** Some thresholds count a buffer's bytes, and others those of its message. */
  #offset() {
    return this.#random.pick([0, 1, 8, this.#random.below(300), this.#random.below(1200)]);
  }

  #oneIn(count, value) {
    return this.#random.below(count) === 0 ? value : undefined;
  }
}
