import { type Comm, type WaitOptions } from "@commyard/core";
import { Port, warn } from "@commyard/core/internal";
import type { Ledger } from "../caller/ledger.ts";
import type { Holder, OutgoingCall } from "../caller/outgoing-call.ts";
import { ignore, whenSent } from "../protocol.ts";
import { throwIfErrorReply } from "./errors.ts";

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
  /** How many notifications each has carried. Dask's protocol confirms none. */
  readonly #notified = new WeakMap<Comm, number>();
  readonly #ledger: Ledger;
  readonly #dials = new Set<AbortController>();
  readonly #waiting = new Set<OutgoingCall>();
  #closed = false;

  constructor(dial: (signal: AbortSignal) => Promise<Comm>, limit: number, ledger: Ledger) {
    this.#ledger = ledger;
    this.#dial = dial;
    this.#limit = limit;
  }

  get alive(): boolean {
    return this.#lent.size + this.#dials.size > 0 || this.#idle.some(({ comm }) => !comm.closed);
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

  calls(): OutgoingCall[] {
    return [...this.#lent.keys(), ...this.#waiting];
  }

  async close(options: WaitOptions): Promise<void> {
    this.#closed = true;
    this.#abortDials();
    await Promise.all(
      this.#idle
        .splice(0)
        .map(({ comm }) =>
          comm
            .close(options)
            .catch((error: unknown) => this.#ledger.lose(this.#notified.get(comm) ?? 0, error)),
        ),
    );
  }

  #grow(): void {
    while (this.#dials.size < Math.min(this.#waiting.size, this.#limit - this.#lent.size)) {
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
      const port = new Port(comm);
      const write = port.pack({ op, ...args, reply: wantsReply }, transfer, []);
      const sent = whenSent(write);
      call.mayHaveRun = true;
      port.send(write);
      await sent;
      this.#ledger.free(call);
      if (wantsReply) reply = await comm.read();
      else this.#notified.set(comm, (this.#notified.get(comm) ?? 0) + 1);
    } catch (error) {
      call.reject(error);
    }
    this.#lent.delete(call);
    if (call.settled) {
      // A message that was refused leaves the comm usable, with earlier notifications still on it.
      if (wantsReply) comm.abort();
      else this.add(comm, read);
    } else this.add(comm, wantsReply ? read + 1 : read);
    this.#grow();
    try {
      throwIfErrorReply(reply, op, address);
      call.resolve(reply);
    } catch (error) {
      call.reject(error);
    }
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
