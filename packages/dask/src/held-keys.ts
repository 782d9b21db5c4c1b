import { onAbort } from "@commyard/core/internal";
import type { ClientStream, StreamMessage } from "./client-stream.ts";
import type { FutureStatus } from "./future.ts";
import { idOf, isKey, type Key } from "./keys.ts";

/** A key that the client wants, and what the scheduler has said of it. */
export class HeldKey {
  readonly key: Key;
  readonly id: string;
  status: FutureStatus = "pending";
  /** The report that gave the status. It has the result's class, or the task's exception. */
  report: StreamMessage | undefined;
  /** Orders keys by when their status last changed. */
  changedAt = 0;
  holders = 0;
  /** This client's unfinished tasks that take it as an input, and the inputs of its own task. */
  readonly dependents = new Set<HeldKey>();
  readonly inputs: HeldKey[] = [];
  /** Each is called when the status changes. */
  readonly watchers = new Set<(held: HeldKey) => void>();

  constructor(key: Key, id: string) {
    this.key = key;
    this.id = id;
  }
}

/** Used in place of the scheduler's report when this client cancels a key itself. */
export const CANCELLED_HERE: StreamMessage = {};

/** The keys of one client. The scheduler reports on each, so nothing here polls. */
export class HeldKeys {
  readonly #stream: ClientStream;
  readonly #byId = new Map<string, HeldKey>();
  #changes = 0;
  #releases = 0;
  #settledReleases = 0;

  constructor(stream: ClientStream) {
    this.#stream = stream;
    stream.onReport = (report) => this.#onReport(report);
    onAbort(stream.ended, () => this.#dropAll());
  }

  /** Resolves once no report on a released key can still come. */
  async settleReleases(signal: AbortSignal | undefined): Promise<void> {
    const releases = this.#releases;
    if (releases === this.#settledReleases) return;
    await this.#stream.flush(signal);
    this.#settledReleases = releases;
  }

  /** Makes a cancellation of `input` reach `dependent`. */
  link(input: HeldKey | undefined, dependent: HeldKey): void {
    if (input === undefined || dependent.status !== "pending") return;
    input.dependents.add(dependent);
    dependent.inputs.push(input);
  }

  /** Counts one more holder of a key that the caller is about to submit or scatter. */
  hold(key: Key): HeldKey {
    const id = idOf(key);
    const held = this.#byId.get(id) ?? new HeldKey(key, id);
    this.#byId.set(id, held);
    held.holders++;
    return held;
  }

  /** As `hold`, for a key that is on the cluster. If it is not, it becomes `cancelled`. */
  claim(key: Key): HeldKey {
    const held = this.hold(key);
    if (held.holders === 1) {
      this.#stream.send({ op: "client-desires-keys", keys: [key] });
      this.#stream.send({ op: "report-key", key });
    }
    return held;
  }

  /** Counts one holder less. The scheduler is told when none is left. */
  release(held: HeldKey): void {
    if (--held.holders > 0) return;
    this.#forget(held);
    if (held.status === "pending") this.#change(held, "cancelled", CANCELLED_HERE);
  }

  /**
   * Releases keys in place of sending `cancel-keys`, whose arguments vary between versions and whose
   * handler fails on a dependent that no client wants.
   */
  cancel(first: HeldKey): void {
    const reached = new Set([first]);
    for (const held of reached) {
      for (const dependent of held.dependents) reached.add(dependent);
      this.#forget(held);
      this.#change(held, "cancelled", CANCELLED_HERE);
    }
  }

  /** Asks for a key's status again. The scheduler reports if it is finished, failed or gone. */
  askAgain(held: HeldKey): void {
    if (held.status === "cancelled") return;
    this.#change(held, "pending");
    this.#stream.send({ op: "report-key", key: held.key });
  }

  markFinished(held: HeldKey): void {
    if (held.status === "pending") this.#change(held, "finished");
  }

  #forget(held: HeldKey): void {
    if (this.#byId.get(held.id) !== held) return;
    this.#byId.delete(held.id);
    this.#releases++;
    this.#stream.sendBatched("release", held.key, (keys) => ({ op: "client-releases-keys", keys }));
  }

  #dropAll(report?: StreamMessage): void {
    const all = [...this.#byId.values()];
    this.#byId.clear();
    for (const held of all) this.#change(held, "cancelled", report);
  }

  #change(held: HeldKey, status: FutureStatus, report?: StreamMessage): void {
    if (held.status === status) return;
    held.status = status;
    held.report = report;
    held.changedAt = ++this.#changes;
    if (status !== "pending") unlink(held);
    for (const watcher of held.watchers) watcher(held);
  }

  #onReport(report: StreamMessage): void {
    const { op } = report;
    if (op === "restart") return this.#dropAll(report);
    const keys =
      Array.isArray(report.keys) || report.keys instanceof Set ? report.keys : [report.key];
    for (const key of keys as Iterable<unknown>) {
      const held = isKey(key) ? this.#byId.get(idOf(key)) : undefined;
      if (held === undefined) continue;
      if (op === "key-in-memory") this.#change(held, "finished", report);
      else if (op === "task-erred") this.#change(held, "error", report);
      else if (op === "lost-data" || op === "task-retried") this.askAgain(held);
      else if (op === "cancelled-keys" || op === "cancelled-key") {
        this.#forget(held);
        this.#change(held, "cancelled", report);
      }
    }
  }
}

/** Unlinks a key, unless a later cancellation may have to reach its dependents through it. */
function unlink(first: HeldKey): void {
  const settled = [first];
  for (const held of settled) {
    if (held.status === "cancelled" && held.dependents.size > 0) continue;
    for (const input of held.inputs.splice(0)) {
      input.dependents.delete(held);
      if (input.status === "cancelled") settled.push(input);
    }
  }
}
