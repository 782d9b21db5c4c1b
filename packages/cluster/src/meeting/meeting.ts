import { clearTimeout, setTimeout } from "node:timers";
import type { CommError } from "@commyard/core";
import { messageOf, quote } from "@commyard/core/backend";
import { deferred, type Deferred, waitFor } from "@commyard/core/internal";
import { DEFAULT_NAME } from "../rules.ts";
import { type Departure, type Notice, type Request, START_UP } from "../rendezvous/messages.ts";
import type { BarrierOptions, MeetingOptions, Member } from "../types.ts";
import { CLOSE_WAIT_MS } from "../deadline.ts";
import { clusterError, describeDeparture, describeMember } from "../wording.ts";
import type { Channel, ChannelOpener } from "./channel.ts";
import type { Located } from "./locate.ts";
import { channelOpener } from "./open-channel.ts";

/** What one process knows of its cluster, kept current by the notices on its channel. */
export class Meeting {
  readonly address: string;
  /** Each is called after a member comes or goes, and when the meeting ends. */
  readonly observers = new Set<() => void>();
  rank: number | null = null;
  size = 0;
  /** Names the first member that was lost, or else the lost rendezvous. */
  loss: string | undefined;
  /** Why the channel is no longer open. */
  ending: string | undefined;
  readonly #options: MeetingOptions;
  readonly #peerName: string;
  readonly #channel: Channel;
  readonly #finished = deferred();
  /** Barriers that are waited for, and those that failed before this member came to them. */
  readonly #barriers = new Map<number, Deferred<void>>();
  /** The members. They stay JSON until they are first needed. */
  #roster: Uint8Array | readonly Member[] = [];
  #open = false;
  #lastBarrier = START_UP;
  /** Why no barrier can pass any more. */
  #barrierFailure: string | undefined;

  static async at(peer: Located, options: MeetingOptions): Promise<Meeting> {
    return new Meeting(peer, options, await channelOpener(peer, options.name ?? DEFAULT_NAME));
  }

  private constructor(peer: Located, options: MeetingOptions, open: ChannelOpener) {
    this.address = peer.address;
    this.#peerName = describePeer(peer);
    this.#options = options;
    this.#channel = open({
      notice: (notice) => {
        if (this.ending === undefined) this.#onNotice(notice);
      },
      lost: (cause) => this.#end(`${this.#peerName} was lost: ${messageOf(cause)}`, cause),
    });
  }

  get finished(): Promise<void> {
    return this.#finished.promise;
  }

  get members(): readonly Member[] {
    if (this.#roster instanceof Uint8Array) {
      this.#roster = JSON.parse(new TextDecoder().decode(this.#roster)) as Member[];
    }
    return this.#roster;
  }

  /** Joins or watches, and waits until the cluster has formed. */
  enter(request: Request, options: BarrierOptions): Promise<void> {
    return this.#pass(START_UP, request, options);
  }

  async barrier(options: BarrierOptions): Promise<void> {
    if (this.#open) {
      throw clusterError(
        "A barrier needs a cluster of fixed size. Give the workers or the rendezvous a size.",
      );
    }
    const barrier = ++this.#lastBarrier;
    await this.#pass(barrier, { op: "arrive", barrier }, options);
  }

  async leave(): Promise<void> {
    if (this.ending === undefined) this.#channel.send({ op: "leave" });
    this.#end("this process has left the cluster");
    await this.#channel.close();
  }

  async #pass(
    barrier: number,
    request: Request,
    { signal, timeoutMs }: BarrierOptions,
  ): Promise<void> {
    if (this.#barrierFailure !== undefined) throw this.#failure(barrier, this.#barrierFailure);
    const outcome = this.#outcomeOf(barrier);
    let timer: NodeJS.Timeout | undefined;
    const expire = (): void => {
      // Only the group knows who is missing.
      this.#channel.send({ op: "overdue", barrier });
      const silence = `time ran out, and ${this.#peerName} does not answer.`;
      timer = setTimeout(() => outcome.reject(this.#failure(barrier, silence)), CLOSE_WAIT_MS);
    };
    if (timeoutMs !== undefined) timer = setTimeout(expire, timeoutMs);
    this.#channel.send(request);
    try {
      await waitFor(
        outcome.promise,
        barrier === START_UP ? "Joining the cluster" : "The barrier",
        signal,
      );
    } finally {
      clearTimeout(timer);
      this.#barriers.delete(barrier);
    }
  }

  #outcomeOf(barrier: number): Deferred<void> {
    const outcome = this.#barriers.get(barrier) ?? deferred();
    this.#barriers.set(barrier, outcome);
    return outcome;
  }

  #failure(barrier: number, reason: string): CommError {
    const { name = DEFAULT_NAME } = this.#options;
    return clusterError(
      barrier === START_UP
        ? `Cannot join the cluster ${quote(name)} at ${quote(this.address)}: ${reason}`
        : `Barrier ${barrier} failed: ${reason}`,
    );
  }

  #onNotice(notice: Notice): void {
    switch (notice.op) {
      case "progress":
        return notify(this.#options.onProgress, { joined: notice.joined, size: notice.size });
      case "released":
        return this.#barriers.get(notice.barrier)?.resolve();
      case "failed":
        return this.#outcomeOf(notice.barrier).reject(this.#failure(notice.barrier, notice.reason));
      case "closed":
        return this.#end(`${this.#peerName} has closed`);
      case "formed":
        ({ rank: this.rank, size: this.size, open: this.#open, roster: this.#roster } = notice);
        this.#barriers.get(START_UP)?.resolve();
        break;
      case "joined":
        this.#roster = [...this.members, notice.member];
        this.size++;
        break;
      case "departed":
        this.#onDepartures(notice.departures);
    }
    for (const observer of this.observers) observer();
  }

  #onDepartures(departures: readonly Departure[]): void {
    const members = [...this.members];
    const departed = departures.flatMap(([rank, state]) => {
      const member = members[rank];
      return member?.state === "present" ? [(members[rank] = { ...member, state })] : [];
    });
    this.#roster = members;
    for (const member of departed) notify(this.#options.onDeparture, member);
    const lost = departed.find(({ state }) => state === "lost");
    const named = lost ?? departed[0];
    if (this.#open || named === undefined) return;
    if (lost !== undefined) this.loss ??= describeDeparture(lost);
    this.#block(describeDeparture(named));
  }

  #block(reason: string): void {
    this.#barrierFailure ??= reason.endsWith(".") ? reason : `${reason}.`;
    for (const [barrier, { reject }] of this.#barriers)
      reject(this.#failure(barrier, this.#barrierFailure));
  }

  #end(reason: string, cause?: unknown): void {
    if (this.ending !== undefined) return;
    this.ending = reason;
    this.#block(reason);
    if (cause === undefined) this.#finished.resolve();
    else {
      this.loss ??= reason;
      this.#finished.reject(clusterError(`The cluster has ended: ${reason}`, cause));
    }
    for (const observer of this.observers) observer();
  }
}

/** What a user's callback throws is an uncaught exception, and must not end the channel. */
function notify<Value>(callback: ((value: Value) => void) | undefined, value: Value): void {
  if (callback !== undefined) void Promise.resolve(value).then(callback);
}

function describePeer({ address, identity }: Located): string {
  if (identity.type === "Scheduler") return `the Dask scheduler at ${quote(address)}`;
  if (identity.exclusive !== true) return `the rendezvous at ${quote(address)}`;
  const host = describeMember({ rank: 0, pid: Number(identity.pid), host: String(identity.host) });
  return `${host}, which hosts the rendezvous,`;
}
