import { type Comm, CommError, type WaitOptions } from "@commyard/core";
import { linkSignals, waitFor } from "@commyard/core/internal";
import type { Meeting } from "./meeting/meeting.ts";
import { diallerFeatures, withPeerRank } from "./member-comm.ts";
import type { Network } from "./network.ts";
import type { ClusterView, Member, MemberComm } from "./types.ts";
import { clusterError, describeDeparture, describeMember } from "./wording.ts";

/** What members and outside clients share: who is there, and comms to them. */
export class View implements ClusterView {
  protected readonly meeting: Meeting;
  readonly #network: Network;
  readonly #comms = new Set<Comm>();
  #pruneAt = 64;
  #closing: Promise<void> | undefined;
  /** True once no comm may be opened. It is set after the worker's `close`, which may open some. */
  #sealed = false;

  constructor(meeting: Meeting, network: Network) {
    this.meeting = meeting;
    this.#network = network;
  }

  get address(): string {
    return this.meeting.address;
  }

  get secret(): string | undefined {
    return this.#network.secret;
  }

  get size(): number {
    return this.meeting.size;
  }

  get members(): readonly Member[] {
    return this.meeting.members;
  }

  get finished(): Promise<void> {
    return this.meeting.finished;
  }

  async connect(rank: number, { signal }: WaitOptions = {}): Promise<MemberComm> {
    const member = this.#reachable(rank);
    const dial = linkSignals(signal);
    const stopIfGone = (): void => {
      if (this.members[rank]?.state !== "present" || this.#sealed) dial.abort();
    };
    this.meeting.observers.add(stopIfGone);
    try {
      const comm = await this.#network.registry.connect(member.address, {
        ...this.#network.data,
        features: diallerFeatures(this.meeting.rank),
        signal: dial.signal,
      });
      if (!this.#sealed) return this.adopt(comm, rank);
      comm.abort();
      throw closedError();
    } catch (error) {
      this.#reachable(rank);
      if (!(error instanceof CommError) || error.code === "ERR_ABORTED") throw error;
      const message = `Cannot connect to ${describeMember(member)}. ${error.message}`;
      throw new CommError(error.code, message, { cause: error });
    } finally {
      this.meeting.observers.delete(stopIfGone);
      dial.release();
    }
  }

  close({ signal }: WaitOptions = {}): Promise<void> {
    // Deferred, so that a close() from inside the shutdown does not start another.
    this.#closing ??= Promise.resolve().then(() => this.shutDown(signal));
    return waitFor(this.#closing, "Closing the cluster", signal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Gives the comm its peer's rank, and makes `close` close it too. */
  protected adopt(comm: Comm, peerRank: number | undefined): MemberComm {
    if (this.#comms.size >= this.#pruneAt) {
      for (const each of this.#comms) if (each.closed) this.#comms.delete(each);
      this.#pruneAt = 2 * this.#comms.size + 64;
    }
    this.#comms.add(comm);
    return withPeerRank(comm, peerRank, this.members);
  }

  /** Closes the comms before leaving, so that a member who sees the departure has all the data. */
  protected async shutDown(signal: AbortSignal | undefined): Promise<void> {
    this.#sealed = true;
    const outcomes = await Promise.allSettled(
      [...this.#comms].map((comm) => comm.close({ signal })),
    );
    await this.meeting.leave();
    const failed = outcomes.find((outcome) => outcome.status === "rejected");
    if (failed !== undefined) throw failed.reason;
  }

  #reachable(rank: number): Member {
    if (this.#sealed) throw closedError();
    const member = Number.isInteger(rank) ? this.members[rank] : undefined;
    if (member === undefined) {
      throw new CommError(
        "ERR_BAD_ARGUMENT",
        `There is no rank ${String(rank)} in a cluster of ${this.size}. Ranks are whole numbers from 0.`,
      );
    }
    if (member.state !== "present")
      throw clusterError(`Cannot connect: ${describeDeparture(member)}.`);
    return member;
  }
}

export function closedError(): CommError {
  return new CommError("ERR_COMM_CLOSED", "This process has closed its side of the cluster.");
}
