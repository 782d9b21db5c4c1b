import { quote } from "@commyard/core/backend";
import { MAX_SIZE } from "../rules.ts";
import type { Member, Progress } from "../types.ts";
import { describeMember, describeRanks, missingRanks } from "../wording.ts";
import {
  type Departure,
  type JoinRequest,
  type Notice,
  type Request,
  START_UP,
} from "./messages.ts";

export interface GroupOptions<Peer> {
  /** Refuses members that expect another size. */
  readonly size?: number | undefined;
  readonly send: (peer: Peer, notice: Notice) => void;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Every member has gone, or the start-up has failed. The next to join begins a new cluster. */
  readonly onEnd?: (() => void) | undefined;
}

const ANOTHER_NAME = "To run a second cluster here, give it another name.";

/**
 * One cluster's members and barriers. It has no clock and does no I/O, so the same requests in the
 * same order always give the same notices: a rendezvous runs one copy, and on a Dask scheduler
 * every member runs its own.
 */
export class Group<Peer> {
  readonly #options: GroupOptions<Peer>;
  /** The rank of each member that is present, oldest first. */
  readonly #ranks = new Map<Peer, number>();
  readonly #members = new Map<number, Member>();
  readonly #watchers = new Set<Peer>();
  readonly #progressWanted = new Set<Peer>();
  /** The ranks that have arrived at each barrier that is not yet over. */
  readonly #barriers = new Map<number, Set<number>>();
  /** Null while members come and go freely. */
  #size: number | null = null;
  #runId: string | null = null;
  #formed = false;
  #lowestFreeRank = 0;
  #unannounced: Departure[] = [];

  constructor(options: GroupOptions<Peer>) {
    this.#options = options;
  }

  get members(): Member[] {
    return [...this.#members.values()].sort((a, b) => a.rank - b.rank);
  }

  /** The members that are present, oldest first. */
  get peers(): Peer[] {
    return [...this.#ranks.keys()];
  }

  get idle(): boolean {
    return this.#ranks.size === 0 && this.#watchers.size === 0;
  }

  handle(peer: Peer, request: Request): void {
    switch (request.op) {
      case "join":
        return this.#join(peer, request);
      case "watch":
        return this.#watch(peer);
      case "arrive":
        return this.#arrive(peer, request.barrier);
      case "overdue":
        return this.#expire(peer, request.barrier);
      case "leave":
        return this.remove(peer, "left");
    }
  }

  remove(peer: Peer, state: Departure[1]): void {
    this.#watchers.delete(peer);
    this.#progressWanted.delete(peer);
    const member = this.#members.get(this.#ranks.get(peer) ?? -1);
    if (member === undefined) return;
    this.#ranks.delete(peer);

    if (this.#formed) {
      this.#members.set(member.rank, { ...member, state });
      this.#unannounced.push([member.rank, state]);
    } else if (state === "lost") {
      return this.#failStartUp(
        `${describeMember(member)} died or lost its connection. See its log.`,
      );
    } else {
      this.#members.delete(member.rank);
      this.#lowestFreeRank = Math.min(this.#lowestFreeRank, member.rank);
      this.#reportProgress();
    }
    if (this.#ranks.size === 0) this.#end();
  }

  /** Tells all members of the latest departures. Batching them avoids n² notices when all leave. */
  announceDepartures(): void {
    if (this.#unannounced.length === 0) return;
    this.#broadcast({ op: "departed", departures: this.#unannounced });
    this.#unannounced = [];
  }

  #join(peer: Peer, request: JoinRequest): void {
    if (this.#ranks.has(peer)) return;
    if (this.#ranks.size === 0) {
      this.#size = this.#options.size ?? request.size;
      this.#runId = null;
    }
    while (this.#members.has(this.#lowestFreeRank)) this.#lowestFreeRank++;
    const rank = request.rank ?? this.#lowestFreeRank;
    const reason = this.#describeOtherRun(request, rank);
    if (reason !== undefined) {
      return this.#options.send(peer, { op: "failed", barrier: START_UP, reason });
    }

    const member: Member = { rank, ...request.details, state: "present" };
    this.#runId ??= request.runId;
    this.#members.set(rank, member);
    if (this.#size === null) return this.#admitToOpenGroup(peer, member);
    this.#ranks.set(peer, rank);
    if (request.wantsProgress) this.#progressWanted.add(peer);
    this.#reportProgress();
    if (this.#ranks.size < this.#size) return;
    this.#formed = true;
    this.#sendRoster([...this.#ranks.keys(), ...this.#watchers]);
  }

  #describeOtherRun({ size, runId, rank: asked }: JoinRequest, rank: number): string | undefined {
    if (runId !== null && this.#runId !== null && runId !== this.#runId) {
      return `it belongs to the run ${quote(this.#runId)}, and this process to ${quote(runId)}. ${ANOTHER_NAME}`;
    }
    if (size !== null && size !== this.#size) {
      const actual = this.#size === null ? "no fixed size" : `a size of ${this.#size}`;
      return `it has ${actual}, and this process expects ${size}. Make the two agree. ${ANOTHER_NAME}`;
    }
    const holder = this.#members.get(rank);
    if (holder !== undefined) {
      return `${describeMember(holder)} has already joined, and this process has the same rank. Check that one launcher starts them all. ${ANOTHER_NAME}`;
    }
    const limit = this.#size ?? MAX_SIZE;
    if (rank >= limit) return `all of its ${limit} places are taken. ${ANOTHER_NAME}`;
    if (asked !== null && this.#size === null) return "a rank needs a size. Give both, or neither.";
    return undefined;
  }

  #admitToOpenGroup(peer: Peer, member: Member): void {
    // A watcher may still hold the members of an earlier cluster.
    if (this.#formed) this.#broadcast({ op: "joined", member });
    else this.#sendRoster(this.#watchers);
    this.#formed = true;
    this.#ranks.set(peer, member.rank);
    this.#sendRoster([peer]);
  }

  #watch(peer: Peer): void {
    this.#watchers.add(peer);
    this.#progressWanted.add(peer);
    if (this.#formed || this.#ranks.size === 0) this.#sendRoster([peer]);
    else this.#options.send(peer, { op: "progress", ...this.#progress() });
  }

  #arrive(peer: Peer, barrier: number): void {
    const rank = this.#ranks.get(peer);
    // After a departure no barrier can pass, and each member fails its own.
    if (rank === undefined || !this.#formed || this.#ranks.size !== this.#size) return;
    const arrived = (this.#barriers.get(barrier) ?? new Set()).add(rank);
    this.#barriers.set(barrier, arrived);
    if (arrived.size < this.#size) return;
    this.#barriers.delete(barrier);
    this.#sendTo(this.#ranks.keys(), { op: "released", barrier });
  }

  #expire(peer: Peer, barrier: number): void {
    if (this.#size === null) return;
    const arrived = this.#barriers.get(barrier);
    if (barrier === START_UP && !this.#formed && this.#ranks.size > 0) {
      const reason =
        `only ${this.#ranks.size}/${this.#size} joined in time. Missing: ` +
        `${describeRanks(missingRanks(this.#size, this.#members))}. See their logs, or allow more time.`;
      // A member's timeout fails the start-up for all. A watcher's fails only that watcher.
      if (this.#ranks.has(peer)) this.#failStartUp(reason);
      else this.#options.send(peer, { op: "failed", barrier, reason });
    } else if (arrived !== undefined && this.#ranks.has(peer)) {
      const reason = `${describeRanks(missingRanks(this.#size, arrived))} did not arrive in time.`;
      this.#sendTo(this.#ranks.keys(), { op: "failed", barrier, reason });
    }
  }

  #failStartUp(reason: string): void {
    this.#broadcast({ op: "failed", barrier: START_UP, reason });
    this.#end();
  }

  #end(): void {
    this.announceDepartures();
    for (const peer of this.#ranks.keys()) this.#progressWanted.delete(peer);
    this.#ranks.clear();
    this.#members.clear();
    this.#barriers.clear();
    this.#formed = false;
    this.#lowestFreeRank = 0;
    this.#options.onEnd?.();
  }

  #progress(): Progress {
    return { joined: this.#ranks.size, size: this.#size ?? this.#ranks.size };
  }

  #reportProgress(): void {
    this.#options.onProgress?.(this.#progress());
    this.#sendTo(this.#progressWanted, { op: "progress", ...this.#progress() });
  }

  #sendRoster(peers: Iterable<Peer>): void {
    const roster = Buffer.from(JSON.stringify(this.members));
    const size = this.#members.size;
    const open = size === 0 || this.#size === null;
    for (const peer of peers) {
      this.#options.send(peer, {
        op: "formed",
        rank: this.#ranks.get(peer) ?? null,
        size,
        open,
        roster,
      });
    }
  }

  #broadcast(notice: Notice): void {
    this.#sendTo([...this.#ranks.keys(), ...this.#watchers], notice);
  }

  #sendTo(peers: Iterable<Peer>, notice: Notice): void {
    for (const peer of peers) this.#options.send(peer, notice);
  }
}
