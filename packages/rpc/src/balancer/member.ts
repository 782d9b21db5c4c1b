import { clearInterval, setInterval, setTimeout } from "node:timers";
import type { Comm } from "@commyard/core";
import { deferred, isLoopback } from "@commyard/core/internal";
import type { Ledger } from "../caller/ledger.ts";
import { NativeCaller } from "../caller/native-caller.ts";
import type { CallerOptions, OutgoingCall } from "../caller/outgoing-call.ts";
import type { Watcher } from "../caller/watcher.ts";
import { ignore, now, type Profile } from "../protocol.ts";
import { Room } from "./room.ts";

export const PROBE_MS = 500;
/** A server that has said nothing for so many probes' time is silent. */
const SILENT_TICKS = 4;
/** How long a server that has refused a call gets no other. */
const REFUSED_MS = 20;

/** What a member needs of its balancer. */
export interface Owner {
  readonly ledger: Ledger;
  /** How many calls wait. */
  readonly waiting: number;
  /** Counts the calls that all members have finished. */
  finished: number;
  /** A member may have room now. */
  pump(): void;
  /** Takes a call that a member never started. Gives false if it is to fail instead. */
  takeBack(call: OutgoingCall, wasRefused: boolean): boolean;
}

export interface MemberOptions extends CallerOptions {
  readonly address: string;
  /** It is the only server there will be: it gets every call at once, and is not probed. */
  readonly isSole?: boolean;
}

/** One comm of a balancer: the server's room, and whether it answers. */
export class Member implements Watcher {
  readonly address: string;
  readonly caller: NativeCaller;
  readonly room: Room;
  /** What the server last said of itself. */
  profile: Profile | undefined;
  /** How many calls it has been given. */
  served = 0;
  /** The owner's `finished` when this server last finished a call, or had none. */
  finishedMark = 0;
  /** The calls in the queue whose memory this server can read in place. */
  awaited = 0;
  /** Called at each probe's time. */
  onTick = ignore;
  /** Called after each call that it is given. */
  onServed: (count: number) => void = ignore;
  readonly #owner: Owner;
  readonly #options: MemberOptions;
  readonly #greeted = deferred();
  /** When the probe that has no answer yet was sent. */
  #probedAt: number | undefined;
  #quietTicks = 0;
  #isPaused = false;

  constructor(comm: Comm, owner: Owner, options: MemberOptions) {
    this.address = options.address;
    this.#owner = owner;
    this.#options = options;
    this.room = new Room(options.maxCalls);
    const { explainLoss, isSole } = options;
    this.caller = new NativeCaller(comm, { explainLoss }, owner.ledger, isSole ? undefined : this);
    if (isSole) this.#greeted.resolve();
    else {
      const timer = setInterval(() => this.#tick(), PROBE_MS).unref();
      void this.caller.ended.then(() => clearInterval(timer));
      this.#probe();
    }
  }

  /** Resolves once the server has answered its first probe. */
  get greeted(): Promise<void> {
    return this.#greeted.promise;
  }

  /** How long the server has been silent, or 0. This process's own pauses do not count. */
  get silentMs(): number {
    return this.#quietTicks < SILENT_TICKS ? 0 : this.#quietTicks * PROBE_MS;
  }

  get isOccupied(): boolean {
    return this.room.size > 0;
  }

  /** Whether a probe has gone unanswered for a while. */
  get isQuiet(): boolean {
    return this.#quietTicks > 0;
  }

  /** Whether it takes calls, once it has room. */
  get isResponsive(): boolean {
    return !this.isQuiet && !this.#isPaused && this.caller.usable;
  }

  admits(call: OutgoingCall): boolean {
    return this.room.admits(call) && this.isResponsive;
  }

  start(call: OutgoingCall): void {
    if (!this.#options.isSole) call.request.address = this.address;
    this.caller.start(call);
    this.onServed(this.served);
  }

  given(call: OutgoingCall): void {
    if (this.room.size === 0) this.finishedMark = this.#owner.finished;
    this.served++;
    this.room.add(call);
  }

  withdrawn(id: number): void {
    this.room.remove(id, false);
  }

  finished(id: number): void {
    this.#quietTicks = 0;
    this.finishedMark = ++this.#owner.finished;
    this.room.remove(id, this.#owner.waiting > 0);
  }

  free(lastId: number, isNotifying: boolean): void {
    this.#quietTicks = 0;
    this.room.free(lastId, isNotifying, this.#owner.waiting > 0);
  }

  probed(profile: Profile): void {
    if (this.profile === undefined) this.room.learn(profile);
    if (this.#probedAt !== undefined && !isOnThisHost(this.caller.comm)) {
      this.room.noteRoundTrip(now() - this.#probedAt);
    }
    this.profile = profile;
    this.#probedAt = undefined;
    this.#quietTicks = 0;
    this.#greeted.resolve();
  }

  takeBack(call: OutgoingCall, wasRefused: boolean): boolean {
    if (wasRefused && !this.#isPaused) {
      this.#isPaused = true;
      setTimeout(() => {
        this.#isPaused = false;
        this.changed();
      }, REFUSED_MS).unref();
    }
    return this.#owner.takeBack(call, wasRefused);
  }

  changed(): void {
    this.#owner.pump();
  }

  #tick(): void {
    if (this.#probedAt === undefined) this.#probe();
    else this.#quietTicks++;
    if (this.isQuiet) this.caller.cutCloseShort();
    this.onTick();
  }

  #probe(): void {
    this.#probedAt = now();
    this.caller.probe();
  }
}

/** There a round trip is long only when the host is busy, and no call is worth sending ahead. */
function isOnThisHost({ peerAddress }: Comm): boolean {
  const [, v4, v6] = /:\/\/(?:([\d.]+)|\[(.+)\]):\d/.exec(peerAddress) ?? [];
  return isLoopback(v4 ?? v6 ?? "::1");
}
