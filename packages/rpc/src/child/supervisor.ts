import { clearTimeout, setTimeout } from "node:timers";
import { CommError } from "@commyard/core";
import { linkSignals, onAbort, throwIfAborted, waitFor } from "@commyard/core/internal";
import { Balancer } from "../balancer/balancer.ts";
import type { Ledger } from "../caller/ledger.ts";
import type { ServerStats } from "../caller/stats.ts";
import { drain, type DrainOptions } from "../options.ts";
import { ignore, now } from "../protocol.ts";
import { Worker, type WorkerSettings } from "./worker.ts";

/** The pause before a start doubles from the first to the longest. It is shorter if calls wait. */
const PAUSE_MS = { first: 100, starved: 2000, longest: 30_000 };
/** A worker that ends sooner, and has finished no call, counts as one that failed to start. */
const SETTLED_MS = 10_000;
const RECYCLED: readonly Worker["retiredFor"][] = ["calls", "memory"];
/** How long `reload` waits for the old workers, which may have streams with no end. */
const RELOAD_WAIT_MS = 2000;

/** The place of one worker, which outlasts the processes that fill it. */
interface Slot {
  readonly index: number;
  /** Aborts when a reload has replaced the slot, or the peer is closed. */
  readonly life: AbortController;
  /** Starts in a row that came to nothing, and why the last did if it never served. */
  failures: number;
  error?: Error | undefined;
  /** Ends or shortens its pause, for a call that has no server. */
  hurry: () => void;
}

/** Keeps a worker in each slot. */
export class Supervisor {
  readonly balancer: Balancer;
  /** Of the child that was last started. */
  pid = 0;
  readonly #count: number;
  readonly #settings: WorkerSettings;
  readonly #stopped = new AbortController();
  /** Every child that has not exited. */
  readonly #workers = new Set<Worker>();
  readonly #starts = new Map<Promise<unknown>, ServerStats>();
  #slots: Slot[] = [];
  #reloading: Promise<unknown> = Promise.resolve();

  constructor(count: number, settings: WorkerSettings, ledger: Ledger, maxQueued?: number) {
    this.#count = count;
    this.#settings = settings;
    this.balancer = new Balancer(ledger, {
      maxQueued,
      isSole: settings.isSole,
      onStarved: () => this.#slots.forEach((slot) => slot.hurry()),
      obstacle: () => this.#slots.find(({ error }) => error)?.error,
    });
  }

  servers(): ServerStats[] {
    const servers = [...Array.from(this.#workers, ({ stats }) => stats), ...this.#starts.values()];
    for (const { index, error } of this.#slots) {
      if (servers.some((server) => server.index === index)) continue;
      servers.push({ address: undefined, pid: undefined, index, state: "down", running: 0, error });
    }
    return servers.sort((first, second) => first.index! - second.index!);
  }

  /** Starts a new worker for each slot. Only if all of them serve do they take the old ones' place. */
  async reload({ signal, drainMs = Infinity }: DrainOptions): Promise<void> {
    const swapping = this.#reloading.then(() => this.#swap(signal, drainMs));
    this.#reloading = swapping.catch(ignore);
    const old = await waitFor(swapping, "Reloading", undefined);
    await drain(() => Promise.all(old.map(({ gone }) => gone)), {
      drainMs: RELOAD_WAIT_MS,
      signal,
    });
  }

  /** Starts no more workers. */
  freeze(): void {
    this.#stopped.abort();
    for (const { life } of this.#slots) life.abort();
  }

  async stop(signal: AbortSignal | undefined): Promise<void> {
    this.freeze();
    await waitFor(
      Promise.allSettled([this.#reloading, ...this.#starts.keys()]),
      "Closing",
      undefined,
    );
    await Promise.all(Array.from(this.#workers, (worker) => worker.end(signal)));
  }

  async #swap(signal: AbortSignal | undefined, drainMs: number): Promise<Worker[]> {
    const attempt = linkSignals(signal, this.#stopped.signal);
    let failure: unknown;
    const started = await Promise.all(
      Array.from({ length: this.#count }, (_, index) =>
        this.#start(index, attempt.signal).catch((error: unknown) => {
          failure ??= error;
          attempt.abort();
        }),
      ),
    );
    attempt.release();
    const fresh = started.filter((worker) => worker !== undefined);
    if (this.#stopped.signal.aborted) {
      failure = new CommError(
        "ERR_COMM_CLOSED",
        "The workers were not reloaded: the peer is closed.",
      );
    } else if (!this.#settings.isSole && fresh.some(({ member }) => !member.caller.usable)) {
      failure ??= new CommError("ERR_SPAWN_FAILED", "A worker ended before the others served.");
    }
    if (failure !== undefined) {
      await Promise.all(fresh.map((worker) => worker.end()));
      throw failure;
    }
    const old = [...this.#workers].filter((worker) => !fresh.includes(worker));
    for (const { life } of this.#slots) life.abort();
    this.#slots = fresh.map((worker) => {
      const slot = { index: worker.index, life: new AbortController(), failures: 0, hurry: ignore };
      void this.#keepFilled(slot, worker);
      return slot;
    });
    // The new ones take no call until the old ones take none, so that a sole child's keep their order.
    for (const worker of old) worker.retire("reload", drainMs);
    this.#admit(fresh);
    return old;
  }

  #admit(workers: readonly Worker[]): void {
    this.pid = workers.at(-1)!.group.pid!;
    this.balancer.add(workers.map(({ member }) => member));
  }

  async #keepFilled(slot: Slot, first: Worker): Promise<void> {
    const { signal } = slot.life;
    for (let worker: Worker | undefined = first; worker !== undefined;) {
      await worker.member.caller.retired;
      // One that has died may hold a GPU or a lock until it has exited.
      const exit = worker.retiredFor === undefined ? await worker.gone : undefined;
      // One that is recycled may still be running its first call.
      const hasServed = worker.member.caller.hasAnswered || RECYCLED.includes(worker.retiredFor);
      const hasSettled = hasServed || now() - worker.startedAt > SETTLED_MS;
      slot.failures = hasSettled ? 0 : slot.failures + 1;
      // A sole child that has left by choice is started again only when it is needed.
      if (this.#settings.isSole && exit?.exitCode === 0) await this.#pause(slot, Infinity, 0);
      worker = await this.#refill(slot, signal);
    }
  }

  /** Gives nothing if the slot ends first. */
  async #refill(slot: Slot, signal: AbortSignal): Promise<Worker | undefined> {
    for (; !signal.aborted; slot.failures++) {
      const pauseMs = Math.min(PAUSE_MS.first * 2 ** (slot.failures - 2), PAUSE_MS.longest);
      if (slot.failures > 1) await this.#pause(slot, pauseMs, Math.min(pauseMs, PAUSE_MS.starved));
      // A later call gets a start of its own, since the cause may have been mended meanwhile.
      const { turns } = this.balancer;
      try {
        const worker = await this.#start(slot.index, signal);
        if (signal.aborted) return void worker.end();
        slot.error = undefined;
        this.#admit([worker]);
        return worker;
      } catch (error) {
        if (signal.aborted) break;
        slot.error = error as Error;
        if (this.#slots.every((each) => each.error)) this.balancer.fail(error, turns);
      }
    }
    return undefined;
  }

  /** Waits for `ms`, or only `starvedMs` if calls have no server. It holds no process alive. */
  #pause(slot: Slot, ms: number, starvedMs: number): Promise<void> {
    const since = now();
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      let unwatch = ignore;
      const finish = (): void => {
        clearTimeout(timer);
        unwatch();
        slot.hurry = ignore;
        resolve();
      };
      if (ms < Infinity) timer = setTimeout(finish, ms).unref();
      slot.hurry = () => {
        slot.hurry = ignore;
        clearTimeout(timer);
        timer = setTimeout(finish, Math.max(0, since + starvedMs - now())).unref();
      };
      if (this.balancer.waiting > 0 && !this.balancer.hasServer) slot.hurry();
      unwatch = onAbort(slot.life.signal, finish);
    });
  }

  async #start(index: number, signal: AbortSignal): Promise<Worker> {
    throwIfAborted("Starting the child", signal);
    const stats = { address: undefined, index, state: "starting", running: 0 } as const;
    let pid: number | undefined;
    const starting = Worker.start(index, this.#settings, this.balancer, signal, (started) => {
      this.#starts.set(starting, { ...stats, pid: (pid = started) });
    });
    this.#starts.set(starting, { ...stats, pid });
    try {
      const worker = await starting;
      this.#workers.add(worker);
      void worker.gone.then(() => this.#workers.delete(worker));
      return worker;
    } catch (error) {
      if (!signal.aborted) this.#settings.emit({ type: "fail", index, pid, error: error as Error });
      throw error;
    } finally {
      this.#starts.delete(starting);
    }
  }
}
