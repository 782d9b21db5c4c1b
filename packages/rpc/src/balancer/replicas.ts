import { clearInterval, setInterval } from "node:timers";
import { CommError } from "@commyard/core";
import { codeOf, messageOf } from "@commyard/core/backend";
import { lastDialFailures, pinnedHosts, untilAborted, warn } from "@commyard/core/internal";
import type { Ledger } from "../caller/ledger.ts";
import { runningOn, type ServerStats } from "../caller/stats.ts";
import { dial, type DialOptions } from "../endpoints.ts";
import { isNative, offering } from "../protocol.ts";
import { Balancer } from "./balancer.ts";
import { guarded, type ReplicaEvent } from "./events.ts";
import { expand, type Target } from "./host-names.ts";
import { Member } from "./member.ts";

const ROUND_MS = 1000;
/** Host names are resolved again after so many rounds, and in each one while a server is down. */
const RESOLVE_ROUNDS = 5;

export interface ReplicasOptions {
  readonly dialOptions: DialOptions;
  readonly maxCalls: number | undefined;
  readonly maxQueued: number | undefined;
  readonly onEvent: ((event: ReplicaEvent) => unknown) | undefined;
}

interface Replica extends Target {
  /** The address of the list that it stands for. */
  readonly source: string;
  member?: Member | undefined;
  dial?: AbortController | undefined;
  /** Why the last dial failed. */
  error?: Error | undefined;
  /** A dial has failed since waiting calls were last rejected. */
  hasFailed?: boolean;
}

/** Keeps a balancer connected to every server of a list, from the first call on. */
export class Replicas {
  readonly balancer: Balancer;
  readonly #sources: readonly string[];
  readonly #options: ReplicasOptions;
  readonly #emit: (event: ReplicaEvent) => void;
  readonly #replicas = new Map<string, Replica>();
  readonly #draining = new Set<Member>();
  readonly #resolving = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #rounds = 0;
  /** The balancer's count of calls at the last round. */
  #turns = 0;
  #isStopped = false;

  constructor(addresses: readonly string[], ledger: Ledger, options: ReplicasOptions) {
    this.#sources = addresses;
    this.#options = options;
    this.#emit = guarded("onEvent", options.onEvent);
    this.balancer = new Balancer(ledger, {
      maxQueued: options.maxQueued,
      onStarved: () => this.#wake(),
      obstacle: () => [...this.#replicas.values()].map(obstacleOf).find(Boolean),
    });
  }

  servers(): ServerStats[] {
    const replicas = [...this.#replicas.values()];
    const unresolved = this.#sources.filter(
      (text) => !replicas.some(({ source }) => source === text),
    );
    const down = { pid: undefined, state: "down", running: 0 } as const;
    return [
      ...replicas.map((replica) => {
        const { address, member } = replica;
        return member ? statsOf(member) : { address, ...down, error: obstacleOf(replica) };
      }),
      ...unresolved.map((address) => ({ address, ...down })),
      ...Array.from(this.#draining, statsOf),
    ];
  }

  stop(): void {
    this.#isStopped = true;
    clearInterval(this.#timer);
    this.#endDials();
  }

  #wake(): void {
    if (this.#timer !== undefined || this.#isStopped) return this.#dialMissing();
    this.#timer = setInterval(() => this.#round(), ROUND_MS).unref();
    for (const source of this.#sources) void this.#resolve(source);
  }

  /** A dial keeps the process alive, so an idle peer stops dialling in every other round. */
  #round(): void {
    const { turns, waiting } = this.balancer;
    const replicas = [...this.#replicas.values()];
    const isIdle = turns === this.#turns && waiting === 0;
    this.#turns = turns;
    if (isIdle && replicas.some((replica) => replica.dial !== undefined)) return this.#endDials();
    this.#dialMissing();
    if (++this.#rounds % RESOLVE_ROUNDS === 0 || replicas.some(({ member }) => !member)) {
      for (const source of this.#sources) void this.#resolve(source);
    }
  }

  async #resolve(source: string): Promise<void> {
    if (this.#resolving.has(source)) return;
    this.#resolving.add(source);
    const found = await expand(source);
    this.#resolving.delete(source);
    const known = [...this.#replicas.values()].filter((replica) => replica.source === source);
    // A resolver that fails takes no server away.
    if (this.#isStopped || (found === undefined && known.length > 0)) return;
    const targets = found ?? [{ address: source }];
    for (const replica of known) {
      if (targets.some(({ address }) => address === replica.address)) continue;
      this.#replicas.delete(replica.address);
      replica.dial?.abort();
      replica.member?.caller.retire();
    }
    for (const target of targets) {
      if (this.#replicas.has(target.address)) continue;
      const replica = { ...target, source };
      this.#replicas.set(target.address, replica);
      void this.#connect(replica);
    }
  }

  #dialMissing(): void {
    for (const replica of this.#isStopped ? [] : this.#replicas.values()) {
      if (replica.member === undefined && replica.dial === undefined) void this.#connect(replica);
    }
  }

  #endDials(): void {
    for (const replica of this.#replicas.values()) {
      replica.error = obstacleOf(replica);
      replica.dial?.abort();
      replica.dial = undefined;
    }
  }

  async #connect(replica: Replica): Promise<void> {
    const { signal } = (replica.dial = new AbortController());
    try {
      this.#adopt(replica, await this.#greet(replica, signal));
    } catch (error) {
      if (!signal.aborted) this.#noteFailure(replica, error as Error);
    }
  }

  async #greet({ address, source, ip }: Replica, signal: AbortSignal): Promise<Member> {
    const { dialOptions, maxCalls } = this.#options;
    if (ip !== undefined) pinnedHosts.set(signal, ip);
    const comm = await dial(source, { ...offering(dialOptions), signal });
    try {
      if (!isNative(comm)) {
        const why = "speaks only Dask's protocol, which cannot be balanced";
        throw new CommError("ERR_PROTOCOL", `${address} ${why}. Give rpc() its address alone.`);
      }
      const member = new Member(comm, this.balancer, { address, maxCalls });
      await untilAborted(Promise.race([member.greeted, member.caller.ended]), "Dialling", signal);
      if (member.caller.usable && !signal.aborted) return member;
      throw new CommError(
        "ERR_COMM_CLOSED",
        `${address} closed the connection before it took a call.`,
      );
    } catch (error) {
      comm.abort();
      throw error;
    }
  }

  #adopt(replica: Replica, member: Member): void {
    const { address } = replica;
    Object.assign(replica, { member, dial: undefined, error: undefined, hasFailed: false });
    let wasSilent = false;
    member.onTick = () => {
      if (wasSilent === member.silentMs > 0) return;
      wasSilent = !wasSilent;
      this.#emit({ type: wasSilent ? "silent" : "ready", address });
    };
    void member.caller.retired.then(async () => {
      replica.member = undefined;
      if (this.#isStopped) return;
      this.#draining.add(member);
      this.#emit({ type: "lost", address });
      if (this.balancer.waiting > 0) this.#dialMissing();
      await member.caller.ended;
      this.#draining.delete(member);
    });
    this.balancer.add([member]);
    this.#emit({ type: "ready", address });
  }

  #noteFailure(replica: Replica, error: Error): void {
    const { address } = replica;
    const isNews = replica.error?.message !== error.message;
    Object.assign(replica, { dial: undefined, error, hasFailed: true });
    if (isNews) this.#emit({ type: "fail", address, error });
    const replicas = [...this.#replicas.values()];
    const isKnown = (name: string): boolean => replicas.some(({ source }) => source === name);
    if (replicas.every(({ hasFailed }) => hasFailed) && [...this.#resolving].every(isKnown)) {
      for (const each of replicas) each.hasFailed = false;
      this.balancer.fail(error, Infinity);
    }
    // The other servers would hide a mistake that no wait can mend.
    if (replicas.length === 1 || /TIMEOUT|CLOSED|CONNECT/.test(`${codeOf(error)}`)) return;
    const message = `${address} gets no calls. ${messageOf(error)}`;
    warn({ code: "COMMYARD_RPC_SERVER_UNUSABLE", subject: address, message });
  }
}

function obstacleOf(replica: Replica): Error | undefined {
  const current = replica.dial && lastDialFailures.get(replica.dial.signal);
  return (current as Error | undefined) ?? replica.error;
}

function statsOf({ address, caller, profile, silentMs }: Member): ServerStats {
  const state = !caller.usable ? "draining" : silentMs > 0 ? "silent" : "ready";
  return { address, pid: profile?.pid, state, running: runningOn(caller) };
}
