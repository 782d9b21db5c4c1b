import { type Comm, type WaitOptions } from "@commyard/core";
import { isPlainObject, warn } from "@commyard/core/internal";
import { throwIfErrorReply } from "../failures.ts";
import { ignore, TRANSFER } from "../protocol.ts";
import type { Holder, OutgoingCall } from "./outgoing-call.ts";

/** After this long it is quicker to dial than to go on waiting for a fence's answer. */
const FENCE_TIMEOUT_MS = 100;

/**
 * Connections in Dask's protocol, each lent to one call at a time. Replies have no ids there, so a
 * connection on which a server has written one message too many must never be used again.
 */
export class ConnectionPool implements Holder {
  readonly #dial: (signal: AbortSignal) => Promise<Comm>;
  readonly #limit: number;
  /** Each with the number of messages that had been read from it when it fell idle. */
  readonly #idle: { comm: Comm; read: number }[] = [];
  readonly #lent = new Map<OutgoingCall, Comm>();
  readonly #fenced = new Set<Comm>();
  readonly #dials = new Set<AbortController>();
  readonly #waiting = new Set<OutgoingCall>();
  #closed = false;

  constructor(dial: (signal: AbortSignal) => Promise<Comm>, limit: number) {
    this.#dial = dial;
    this.#limit = limit;
  }

  get alive(): boolean {
    return this.#lent.size + this.#coming > 0 || this.#idle.some(({ comm }) => !comm.closed);
  }

  start(call: OutgoingCall): void {
    for (let idle; (idle = this.#idle.pop());) {
      if (isClean(idle.comm, idle.read)) return void this.#run(call, idle.comm, idle.read);
    }
    if (!call.waitIn(this)) return;
    this.#waiting.add(call);
    this.#grow();
  }

  /** Takes a connection that is free, from which `read` messages have been read. */
  add(comm: Comm, read = 0): void {
    const [next] = this.#waiting;
    if (this.#closed) comm.close().catch(ignore);
    else if (next === undefined) this.#idle.push({ comm, read });
    else if (isClean(comm, read)) {
      this.#waiting.delete(next);
      void this.#run(next, comm, read);
    }
  }

  /** Dropping its connection is the only way to cancel a call in this protocol. */
  abandon(call: OutgoingCall): void {
    this.#lent.get(call)?.abort();
    if (this.#waiting.delete(call) && this.#waiting.size === 0) this.#abortDials();
  }

  async close(error: Error, options: WaitOptions): Promise<void> {
    this.#closed = true;
    for (const call of [...this.#waiting, ...this.#lent.keys()]) call.cancel(error);
    this.#abortDials();
    const comms = [...this.#idle.splice(0).map(({ comm }) => comm), ...this.#fenced];
    await Promise.allSettled(comms.map((comm) => comm.close(options)));
  }

  /** How many connections will be free soon. */
  get #coming(): number {
    return this.#dials.size + this.#fenced.size;
  }

  #grow(): void {
    while (this.#coming < Math.min(this.#waiting.size, this.#limit - this.#lent.size)) {
      void this.#open();
    }
  }

  async #open(): Promise<void> {
    const dial = new AbortController();
    this.#dials.add(dial);
    try {
      this.add(await this.#dial(dial.signal));
    } catch (error) {
      if (dial.signal.aborted) return;
      // With no call in progress the server is gone, and each further dial would take as long.
      for (const call of this.#waiting) {
        call.cancel(error);
        if (this.#lent.size > 0) break;
      }
    }
    this.#dials.delete(dial);
    this.#grow();
  }

  #abortDials(): void {
    for (const dial of this.#dials) dial.abort();
    this.#dials.clear();
  }

  async #run(call: OutgoingCall, comm: Comm, read: number): Promise<void> {
    const { op, kind, args, transfer, address } = call.request;
    const wantsReply = kind === "call";
    call.holder = this;
    this.#lent.set(call, comm);
    let reply: unknown;
    try {
      await comm.write({ op, ...args, reply: wantsReply }, transfer ? TRANSFER : undefined);
      if (wantsReply) reply = await comm.read();
    } catch (error) {
      call.reject(error);
    }
    this.#lent.delete(call);
    if (call.settled) {
      // A message that was refused leaves the comm usable, with earlier notifications still on it.
      if (wantsReply) comm.abort();
      else this.add(comm, read);
    } else if (!wantsReply) this.add(comm, read);
    else if (comm.info.peer === "dask") this.add(comm, read + 1);
    else void this.#fence(comm, read + 1);
    this.#grow();
    try {
      throwIfErrorReply(reply, op, address);
      call.resolve(reply);
    } catch (error) {
      call.reject(error);
    }
  }

  /**
   * Proves that the server has finished with the last call. A Node server refuses an unknown
   * operation by name, so if that refusal is the next message, there was no stray one before it.
   * Python's servers log such a request, and so are not asked.
   */
  async #fence(comm: Comm, read: number): Promise<void> {
    const op = `fence-${read}`;
    this.#fenced.add(comm);
    comm.write({ op }).catch(ignore);
    const answer = await comm.read({ signal: AbortSignal.timeout(FENCE_TIMEOUT_MS) }).catch(ignore);
    this.#fenced.delete(comm);
    const text = isPlainObject(answer) ? answer.exception_text : undefined;
    if (typeof text === "string" && text.includes(`"${op}"`)) this.add(comm, read + 1);
    else comm.abort();
    this.#grow();
  }
}

/** Whether a call may use the comm. One that has a message nobody asked for is aborted. */
function isClean(comm: Comm, read: number): boolean {
  if (comm.stats.messagesReceived <= read) return !comm.closed;
  warn({
    code: "COMMYARD_RPC_STRAY_MESSAGE",
    subject: comm.peerAddress,
    message: `${comm.peerAddress} wrote a message that no call asked for. It was dropped.`,
  });
  comm.abort();
  return false;
}
