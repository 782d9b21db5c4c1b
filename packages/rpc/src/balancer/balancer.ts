import { setTimeout } from "node:timers";
import { type Comm, CommError, type WaitOptions } from "@commyard/core";
import type { Ledger } from "../caller/ledger.ts";
import type { Carrier, Holder, OutgoingCall } from "../caller/outgoing-call.ts";
import { describeCall } from "../caller/request.ts";
import { now } from "../protocol.ts";
import { Backlog } from "./backlog.ts";
import type { Member, Owner } from "./member.ts";

/** How long a call lets other servers pass it, for the one that can read its memory in place. */
const PATIENCE_MS = 50;
/**
 * Equally free servers take turns, except once so many calls have come in such quick succession:
 * waking another server would then take longer than a call does.
 */
const HASTE = { calls: 256, withinMs: 0.3 };
/** A server with a batch gets no more while the others have finished their calls this many times. */
const LAG_ROUNDS = 4;

export interface BalancerOptions {
  readonly maxQueued?: number | undefined;
  /** There is one server at a time, which gets all calls in their order. */
  readonly isSole?: boolean;
  /** A call waits, and no server is there to take it. */
  onStarved(): void;
  /** Why no server is there. */
  obstacle(): unknown;
}

/** Holds calls in one queue, and gives each to the server with most room. */
export class Balancer implements Carrier, Holder, Owner {
  readonly usable = true;
  readonly ledger: Ledger;
  finished = 0;
  /** Counts the calls that were made. */
  turns = 0;
  readonly #options: BalancerOptions;
  readonly #backlog = new Backlog();
  /** The server that shares the memory of a waiting call, and since when others have passed it. */
  readonly #homes = new Map<OutgoingCall, { readonly member: Member; passedAt?: number }>();
  /** Also those that drain. */
  #members: Member[] = [];
  #cursor = 0;
  #allocations = 0;
  #pickedAt = 0;
  #haste = 0;
  #isPumping = false;

  constructor(ledger: Ledger, options: BalancerOptions) {
    this.ledger = ledger;
    this.#options = options;
  }

  get waiting(): number {
    return this.#backlog.size;
  }

  get hasServer(): boolean {
    return this.#members.some(({ caller }) => caller.usable);
  }

  get obstacle(): unknown {
    return this.hasServer ? undefined : this.#options.obstacle();
  }

  /** The comm to allocate on: that of the server which is likely to have room first. */
  get comm(): Comm | undefined {
    const members = this.#members;
    const first = this.#allocations++;
    let best: Member | undefined;
    for (let step = 0; step < members.length; step++) {
      const member = members[(first + step) % members.length]!;
      if (member.isResponsive && (best === undefined || demandOn(member) < demandOn(best))) {
        best = member;
      }
    }
    return best?.caller.comm;
  }

  add(members: readonly Member[]): void {
    this.#members = [...this.#members, ...members];
    for (const member of members) {
      void member.caller.ended.then(() => {
        this.#members = this.#members.filter((other) => other !== member);
        this.pump();
      });
    }
    this.pump();
  }

  start(call: OutgoingCall): void {
    call.turn = ++this.turns;
    let member = this.#pick(call);
    if (this.#options.isSole) {
      if (member !== undefined && this.waiting === 0) member.start(call);
      else if (call.waitIn(this)) this.#enqueue(call, "");
      return;
    }
    // The first call has no server yet, whatever the limit.
    if (!member && call.turn > 1 && this.waiting >= (this.#options.maxQueued ?? Infinity)) {
      if (!this.hasServer) this.#options.onStarved();
      return call.reject(this.#fullError(call));
    }
    if (!call.keep((bytes) => allocateOn(member?.caller.comm ?? this.comm, bytes))) return;
    const home = call.request.transfer ? this.#homeOf(call) : undefined;
    if (home !== undefined) member = home.admits(call) ? home : undefined;
    if (member !== undefined) return member.start(call);
    const { op, kind } = call.request;
    if (home !== undefined) {
      this.#homes.set(call, { member: home });
      home.awaited++;
    }
    this.#enqueue(call, `${home?.address} ${kind === "notify"} ${op}`);
    if (home !== undefined) this.pump();
  }

  takeBack(call: OutgoingCall, wasRefused: boolean): boolean {
    const servers = this.#members.filter(({ isResponsive }) => isResponsive).length;
    if (wasRefused && (servers === 0 || ++call.refusals >= this.#members.length)) return false;
    if (!call.rewind()) return false;
    this.#enqueue(call, `again ${call.request.op}`);
    return true;
  }

  abandon(call: OutgoingCall): void {
    this.#dequeue(call);
  }

  pump(): void {
    if (this.#isPumping || this.#backlog.size === 0) return;
    this.#isPumping = true;
    while (this.#sendOldest());
    this.#isPumping = false;
  }

  /** Rejects the waiting calls that were made by this turn, unless a server is there for them. */
  fail(error: unknown, lastTurn: number): void {
    if (this.hasServer) return;
    for (const call of this.#backlog.all()) if (call.turn <= lastTurn) call.cancel(error);
  }

  calls(): OutgoingCall[] {
    return [...this.#members.flatMap(({ caller }) => caller.calls()), ...this.#backlog.all()];
  }

  async close(options: WaitOptions): Promise<void> {
    await Promise.all(this.#members.map(({ caller }) => caller.close(options)));
  }

  #enqueue(call: OutgoingCall, lane: string): void {
    call.holder = this;
    this.#backlog.add(call, lane);
    if (!this.hasServer) this.#options.onStarved();
  }

  #dequeue(call: OutgoingCall): void {
    this.#backlog.delete(call);
    const home = this.#homes.get(call);
    if (this.#homes.delete(call)) home!.member.awaited--;
  }

  #sendOldest(): boolean {
    for (const call of this.#backlog.heads()) {
      const member = this.#pickFor(call);
      if (member === undefined) continue;
      this.#dequeue(call);
      member.start(call);
      return true;
    }
    return false;
  }

  /** As `#pick`, for a waiting call, which may have a home. */
  #pickFor(call: OutgoingCall): Member | undefined {
    const home = this.#homes.get(call);
    if (home?.member.admits(call) === true) return home.member;
    const other = this.#pick(call);
    if (other === undefined || home?.member.isResponsive !== true) return other;
    if (home.passedAt === undefined) {
      home.passedAt = now();
      setTimeout(() => this.pump(), PATIENCE_MS + 2).unref();
    }
    return now() - home.passedAt >= PATIENCE_MS ? other : undefined;
  }

  #pick(call: OutgoingCall): Member | undefined {
    const members = this.#members;
    let best: Member | undefined;
    for (let step = 0; step < members.length; step++) {
      const member = members[(this.#cursor + step) % members.length]!;
      if (best !== undefined && member.room.size >= best.room.size) continue;
      if (member.admits(call) && !this.#lags(member)) best = member;
    }
    if (best !== undefined && members.length > 1) this.#passTurn();
    return best;
  }

  #passTurn(): void {
    const time = now();
    const step = time - this.#pickedAt < HASTE.withinMs ? 1 : -8;
    this.#pickedAt = time;
    this.#haste = Math.max(0, Math.min(this.#haste + step, 2 * HASTE.calls));
    if (this.#haste < HASTE.calls) this.#cursor = (this.#cursor + 1) % this.#members.length;
  }

  #lags({ room, finishedMark }: Member): boolean {
    if (room.batched === 0) return false;
    let held = 0;
    for (const member of this.#members) held += member.room.size;
    return this.finished - finishedMark > LAG_ROUNDS * held;
  }

  #homeOf({ kept }: OutgoingCall): Member | undefined {
    return this.#members.find(({ caller }) => caller.usable && kept!.liesIn(caller.memory));
  }

  #fullError({ request }: OutgoingCall): CommError {
    return new CommError(
      "ERR_RESOURCE_EXHAUSTED",
      `${describeCall(request)} was refused, unsent: no server has room, and maxQueued is ` +
        `${this.#options.maxQueued}. Try again later.`,
    );
  }
}

function demandOn({ room, awaited }: Member): number {
  return room.size + awaited;
}

function allocateOn(comm: Comm | undefined, byteLength: number): ArrayBuffer | undefined {
  return comm?.allocate(byteLength, { zero: false });
}
