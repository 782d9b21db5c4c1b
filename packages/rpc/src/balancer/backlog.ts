import { Fifo } from "@commyard/core/internal";
import type { OutgoingCall } from "../caller/outgoing-call.ts";

/**
 * The calls that wait for a server. Those that the same servers can take share a lane, so that one
 * which no server has room for holds up only its like.
 */
export class Backlog {
  readonly #lanes = new Map<string, Fifo<OutgoingCall>>();
  /** A call that leaves stays in its lane for a while, since finding it would be slow. */
  readonly #laneOf = new Map<OutgoingCall, string>();

  get size(): number {
    return this.#laneOf.size;
  }

  add(call: OutgoingCall, name: string): void {
    let lane = this.#lanes.get(name);
    if (lane === undefined) this.#lanes.set(name, (lane = new Fifo()));
    lane.push(call);
    this.#laneOf.set(call, name);
  }

  delete(call: OutgoingCall): void {
    const name = this.#laneOf.get(call)!;
    const lane = this.#lanes.get(name)!;
    this.#laneOf.delete(call);
    while (lane.length > 0 && !this.#laneOf.has(lane.peek()!)) lane.shift();
    if (lane.length === 0) this.#lanes.delete(name);
    if (lane.length <= 2 * this.size) return;
    // The first may wait for good, while any number behind it time out.
    for (let left = lane.length; left > 0; left--) {
      const each = lane.shift()!;
      if (this.#laneOf.has(each)) lane.push(each);
    }
  }

  /** The first call of each lane, oldest first. */
  heads(): OutgoingCall[] {
    const heads = [];
    for (const lane of this.#lanes.values()) heads.push(lane.peek()!);
    return heads.length > 1 ? heads.sort(byAge) : heads;
  }

  all(): OutgoingCall[] {
    return [...this.#laneOf.keys()].sort(byAge);
  }
}

function byAge(first: OutgoingCall, second: OutgoingCall): number {
  return first.turn - second.turn;
}
