import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "@commyard/core/backend";
import { isRecord } from "@commyard/core/internal";
import type { Greeted } from "@commyard/dask/internal";
import type { Network } from "../network.ts";
import { Group } from "../rendezvous/group.ts";
import { parseRequest, type Request, START_UP } from "../rendezvous/messages.ts";
import { CLOSE_WAIT_MS } from "../deadline.ts";
import type { Channel, ChannelReceiver } from "./channel.ts";
import { DaskEvents } from "./dask-events.ts";

/** A scheduler keeps 1,000 events of a topic, and a member logs its arrival and its departure. */
const MAX_SIZE_ON_DASK = 400;

interface Entry {
  readonly uid: string;
  readonly from: string;
  /**
   * Set on the first entry of a log. If the oldest entry lacks it, the scheduler has dropped some.
   */
  readonly opening: boolean;
  readonly request?: Request | undefined;
  /** Members that the author saw disconnect without leaving. */
  readonly lost?: readonly string[] | undefined;
}

/** One cluster's log, from its first member to its last, and this process's copy of its group. */
interface Generation {
  readonly topic: string;
  readonly group: Group<string>;
  readonly applied: Set<string>;
  /** Entries that came while the history was being read. */
  backlog: Entry[] | undefined;
  joinSent: boolean;
  ended: boolean;
}

/**
 * Meets through a Dask scheduler, which runs no code of ours. Requests go into its event log, and
 * every process applies them, in the log's order, to its own copy of the group.
 */
export class DaskChannel implements Channel {
  readonly #events: DaskEvents;
  readonly #name: string;
  readonly #receiver: ChannelReceiver;

  #generation: Generation | undefined;
  /** The request to join or watch, until a generation has taken it. */
  #entering: Request | undefined;
  #steps = Promise.resolve();
  #checkQueued = false;
  #leaving = false;

  constructor(scheduler: Greeted, name: string, network: Network, receiver: ChannelReceiver) {
    this.#name = name;
    this.#receiver = receiver;
    this.#events = new DaskEvents(scheduler, network, {
      event: (topic, message) => this.#onEvent(topic, message),
      followedLeft: () => this.#checkSoon(),
      ended: (cause) =>
        cause === undefined ? receiver.notice({ op: "closed" }) : receiver.lost(cause),
    });
    this.#then(() => this.#events.register());
  }

  send(request: Request): void {
    if (request.op === "join" && (request.size ?? 0) > MAX_SIZE_ON_DASK) {
      return this.#refuse(
        `a Dask scheduler's log holds clusters of up to ${MAX_SIZE_ON_DASK}, not ${request.size}.`,
      );
    }
    if (request.op !== "join" && request.op !== "watch")
      return this.#then(() => this.#submit(request));
    this.#entering = request;
    this.#then(async () => {
      const latest = await this.#events.getMetadata(this.#metadataKey);
      await this.#enter(typeof latest === "number" ? latest : 0);
    });
  }

  async close(): Promise<void> {
    this.#entering = undefined;
    this.#leaving = true;
    this.#then(() => this.#events.flush());
    // The flush brings this member's own departure, which may end the generation and add a step.
    const done = this.#steps.then(() => this.#steps);
    await Promise.race([done, sleep(CLOSE_WAIT_MS, null, { ref: false })]);
    await this.#events.close();
  }

  get #metadataKey(): string {
    return `commyard/${this.#name}`;
  }

  #then(step: () => Promise<void>): void {
    this.#steps = this.#steps.then(step).catch((error: unknown) => this.#receiver.lost(error));
  }

  #refuse(reason: string): void {
    this.#receiver.notice({
      op: "failed",
      barrier: START_UP,
      reason: `${reason} Use "commyard rendezvous".`,
    });
  }

  /** If this generation turns out to be over, its `onEnd` goes on to the next. */
  async #enter(number: number): Promise<void> {
    if (this.#entering === undefined) return;
    if (this.#generation !== undefined) this.#events.unsubscribe(topicsOf(this.#generation));
    const generation = (this.#generation = this.#newGeneration(number));
    await this.#events.subscribe(topicsOf(generation));
    const history = (await this.#events.history(generation.topic)).flatMap(parseEntry);
    if (history[0]?.opening === false) {
      return this.#refuse(
        `the scheduler has dropped the start of its log ${quote(generation.topic)}. Raise distributed.admin.low-level-log-length, or choose another name.`,
      );
    }
    for (const entry of [...history, ...(generation.backlog ?? [])]) this.#apply(generation, entry);
    generation.backlog = undefined;
    await this.#reportLosses();

    const request = this.#entering as Request | undefined;
    if (generation.ended || request === undefined) return;
    if (request.op === "join") return this.#publish(generation, { request });
    generation.group.handle(this.#events.client, request);
    this.#entering = undefined;
  }

  #newGeneration(number: number): Generation {
    const generation: Generation = {
      topic: `${this.#metadataKey}/${number}`,
      applied: new Set(),
      backlog: [],
      joinSent: false,
      ended: false,
      group: new Group({
        send: (peer, notice) => {
          if (peer === this.#events.client) this.#receiver.notice(notice);
        },
        onEnd: () => {
          generation.ended = true;
          this.#then(async () => {
            // This only saves time: a member that starts at an older number follows the logs to
            // this one.
            await this.#events.setMetadata(this.#metadataKey, number + 1);
            await this.#enter(number + 1);
          });
        },
      }),
    };
    return generation;
  }

  async #submit(request: Request): Promise<void> {
    const generation = this.#generation;
    if (generation === undefined || generation.ended) return;
    if (generation.joinSent) await this.#publish(generation, { request });
    // A watcher's requests affect no other process, so they stay out of the log.
    else generation.group.handle(this.#events.client, request);
  }

  async #publish(generation: Generation, content: Pick<Entry, "request" | "lost">): Promise<void> {
    const { request } = content;
    if (request?.op === "join") generation.joinSent = true;
    const entry: Entry = {
      ...content,
      uid: randomUUID(),
      from: this.#events.client,
      opening: generation.applied.size === 0,
    };
    const isBarrier = request !== undefined && "barrier" in request && request.barrier !== START_UP;
    await this.#events.publish(
      isBarrier ? barrierTopic(generation) : generation.topic,
      JSON.stringify(entry),
    );
  }

  #onEvent(topic: string, message: unknown): void {
    const generation = this.#generation;
    if (generation === undefined) return;
    for (const entry of parseEntry(message)) {
      if (topic === generation.topic) {
        if (generation.backlog === undefined) this.#apply(generation, entry);
        else generation.backlog.push(entry);
      } else if (topic === barrierTopic(generation) && entry.request && generation.joinSent) {
        generation.group.handle(entry.from, entry.request);
      }
    }
  }

  #apply(generation: Generation, { uid, from, request, lost = [] }: Entry): void {
    const { group, applied } = generation;
    if (generation.ended || applied.has(uid)) return;
    applied.add(uid);
    if (from === this.#events.client && request?.op === "join") this.#entering = undefined;
    if (request !== undefined) group.handle(from, request);
    for (const client of lost) group.remove(client, "lost");
    group.announceDepartures();
    this.#checkSoon();
  }

  #checkSoon(): void {
    if (this.#checkQueued) return;
    this.#checkQueued = true;
    this.#then(() => {
      this.#checkQueued = false;
      return this.#reportLosses();
    });
  }

  /**
   * Each member watches the one before it, in a ring, and logs its loss. A process outside the ring
   * watches the oldest member, in case all members die at once.
   */
  async #reportLosses(): Promise<void> {
    const generation = this.#generation;
    if (generation === undefined || generation.ended || this.#leaving) return;
    const { peers } = generation.group;
    const own = peers.indexOf(this.#events.client);
    const suspects = own < 0 ? peers : [...peers.slice(own + 1), ...peers.slice(0, own)].reverse();
    const gone = new Set<string>();
    for (const client of suspects) {
      if (await this.#events.follow(client)) break;
      gone.add(client);
    }
    if (gone.size === 0) return;
    // A member that logged its departure is not lost, so read the log first.
    await this.#events.flush();
    const lost = generation.group.peers.filter((client) => gone.has(client));
    if (lost.length === 0) return;
    await this.#publish(generation, { lost });
    await this.#events.flush();
  }
}

/** Barriers have a topic of their own, so that they cannot push the members out of the log. */
function barrierTopic({ topic }: Generation): string {
  return `${topic}/barriers`;
}

function topicsOf(generation: Generation): string[] {
  return [generation.topic, barrierTopic(generation)];
}

function parseEntry(message: unknown): Entry[] {
  let value: unknown;
  try {
    value = JSON.parse(message as string);
  } catch {
    return [];
  }
  if (!isRecord(value) || typeof value.uid !== "string" || typeof value.from !== "string")
    return [];
  const lost = Array.isArray(value.lost) ? value.lost.map(String) : undefined;
  const request = parseRequest(value.request);
  return [{ uid: value.uid, from: value.from, opening: value.opening === true, request, lost }];
}
