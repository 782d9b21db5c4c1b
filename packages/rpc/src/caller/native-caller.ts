import { type Comm, CommError, release, type WaitOptions } from "@commyard/core";
import { deferred, type Ending, Port, Undecodable, type Write } from "@commyard/core/internal";
import { CallTable } from "../call-table.ts";
import { endedCallError, failedCallError } from "../failures.ts";
import {
  CALL,
  CANCEL,
  type CancelReason,
  CLOCK,
  CLOSING,
  CREDIT,
  DONE,
  FAILURE,
  FREE,
  PROBE,
  ignore,
  isMessage,
  ITEM,
  type Message,
  namesOf,
  NOTIFICATION_ID,
  NOTIFIED,
  now,
  OVERHEAD_BYTES,
  post,
  RESULT,
  STARTED,
  STOP,
  versionMismatch,
  violation,
} from "../protocol.ts";
import { lostCallError, madeWhileEncoding, messageOfCall } from "./call-messages.ts";
import { senderOf, sendInputs } from "./inputs.ts";
import type { Ledger } from "./ledger.ts";
import type { CallerOptions, Carrier, Holder, OutgoingCall } from "./outgoing-call.ts";
import { describeCall, NO_ARGUMENTS } from "./request.ts";
import type { Watcher } from "./watcher.ts";
import { Window } from "./window.ts";

/** The calling side of one comm in the native protocol. */
export class NativeCaller implements Carrier, Holder {
  readonly comm: Comm;
  /** Whether the server has answered any call. */
  hasAnswered = false;
  readonly #port: Port;
  readonly #options: CallerOptions;
  readonly #watcher: Watcher | undefined;
  readonly #ledger: Ledger;
  readonly #window: Window;
  readonly #calls = new CallTable<OutgoingCall>();
  readonly #ended = deferred();
  readonly #retired = deferred();
  readonly #drained = deferred();
  #isRetired = false;
  #lastId = 0;
  /** The server starts no later call than this. It is infinite unless the server promises that. */
  #horizon = Infinity;
  /** How many calls it may start unannounced, beyond those that it has ended. */
  readonly #lead: number;
  readonly #progress: Port["progress"];
  #serverIsClosing = false;
  #closing: Promise<void> | undefined;
  /** A call was given up, and nothing has come since: the server may be frozen. */
  #unresponsive = false;

  constructor(comm: Comm, options: CallerOptions, ledger: Ledger, watcher?: Watcher) {
    const mismatch = versionMismatch(comm);
    if (mismatch !== undefined) {
      comm.abort();
      throw mismatch;
    }
    this.comm = comm;
    this.#port = new Port(comm);
    this.#options = options;
    this.#watcher = watcher;
    this.#progress = watcher && this.#port.progress;
    this.#lead = watcher === undefined || this.#progress ? 1 : 0;
    this.#ledger = ledger;
    this.#window = new Window(this.#port, options.maxCalls, {
      sent: (call, write, error) => this.#onSent(call, write, error),
      started: (call) => sendInputs(this.#port, call),
    });
    this.#port.listen(this);
  }

  /** Resolves when the comm has ended, and its calls with it. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  get usable(): boolean {
    return !this.#isRetired && this.#port.open;
  }

  /** Resolves when it takes no more calls, for whatever reason. */
  get retired(): Promise<void> {
    return this.#retired.promise;
  }

  /** Resolves when it is retired, and its calls have ended. */
  get drained(): Promise<void> {
    return this.#drained.promise;
  }

  /** The memory that the server reads in place, if there is any. */
  get memory(): object | undefined {
    return this.#port.memory;
  }

  /** Takes no more calls, and closes the comm when those that it has have ended. */
  retire(): void {
    this.#isRetired = true;
    this.#retired.resolve();
    this.#closeIfDrained();
  }

  /** The server does not answer, so a close that has nothing to deliver need not wait for it. */
  cutCloseShort(): void {
    if (!this.#port.open && !this.#window.hasNotifications) this.comm.abort();
  }

  probe(): void {
    post(this.#port, [PROBE]);
  }

  start(call: OutgoingCall): void {
    const { request } = call;
    const isNotification = request.kind === "notify";
    // The gap puts a call that may have to wait beyond the horizon, so its start is announced.
    if (this.#watcher?.isOccupied === true && !isNotification) this.#lastId++;
    call.id = isNotification ? NOTIFICATION_ID : ++this.#lastId;
    let write: Write | undefined;
    try {
      write = this.#port.pack(messageOfCall(call.id, request), request.transfer, namesOf(CALL));
      if (call.id !== this.#lastId && !isNotification) throw madeWhileEncoding(request);
      this.#ledger.reserve(call, write.encoding.byteLength);
    } catch (error) {
      call.reject(error);
    }
    if (call.settled && write !== undefined) this.#port.withdraw(write, undefined);
    if (call.settled || write === undefined) return;
    request.args = NO_ARGUMENTS;
    call.holder = this;
    call.write = write;
    call.cost = write.encoding.byteLength + OVERHEAD_BYTES;
    if (!isNotification) this.#calls.add(call);
    request.output?.attach(this.#port, call.id, null);
    if (this.#progress !== undefined) call.position = this.#progress.written;
    this.#watcher?.given(call);
    this.#window.add(call);
  }

  abandon(call: OutgoingCall, reason: CancelReason): void {
    if (!this.#window.withdraw(call)) {
      call.mayHaveRun = true;
      if (call.id === NOTIFICATION_ID) return;
      this.#unresponsive = true;
      post(this.#port, [CANCEL, call.id, reason]);
    } else this.#watcher?.withdrawn(call.id);
    this.#forget(call);
    this.#watcher?.changed();
  }

  calls(): OutgoingCall[] {
    return [...this.#calls.all(), ...this.#window.unsentNotifications()];
  }

  close(options: WaitOptions): Promise<void> {
    // Waiting for a server that may be busy or frozen is worth it only to deliver notifications.
    if (this.#unresponsive && !this.#window.hasNotifications) this.comm.abort();
    this.#closing ??= this.#port.open ? this.#port.close(options) : undefined;
    this.#closing?.catch(ignore);
    return this.ended;
  }

  message(message: unknown): void {
    this.#unresponsive = false;
    if (message instanceof Undecodable) this.#failUndecodable(message);
    else if (isMessage(message)) this.#read(message);
    else throw violation(this.#port, "a message that belongs to no call");
    this.#watcher?.changed();
  }

  #read(message: Message): void {
    switch (message[0]) {
      case FREE:
        return this.#watcher?.free(message[1], message[2]);
      case DONE:
        return this.#watcher?.finished(message[1]);
      case PROBE:
        return message[1] && this.#watcher?.probed(message[1]);
      case STARTED:
        if (message[1] > this.#lastId) break;
        this.#horizon = message[1] === 0 ? this.#lead : Math.max(this.#horizon, message[1]);
        return this.#window.startedUpTo(message[1]);
      case NOTIFIED:
        this.#ledger.confirm(this.#window.notified(message[1]));
        this.#watcher?.finished(NOTIFICATION_ID);
        return this.#closeIfDrained();
      case CLOCK:
        return void post(this.#port, [CLOCK, now()]);
      case CLOSING:
        this.#serverIsClosing = true;
        return this.retire();
      default:
        return this.#handle(message);
    }
    throw violation(this.#port, "the start of a call that was never made");
  }

  async end(ending: Ending): Promise<void> {
    const { comm } = this;
    this.#retired.resolve();
    const explaining = ending.clean ? undefined : this.#options.explainLoss?.(ending.error);
    let error: unknown = (await explaining) ?? ending.error;
    // A server that closes in order answers every call that it has read.
    const horizon = ending.clean && this.#serverIsClosing ? 0 : this.#horizon;
    for (const call of this.calls()) {
      if (call.write !== undefined) call.mayHaveRun = !this.#port.withdraw(call.write, error);
      const isUnread = call.position >= (this.#progress?.read ?? Infinity);
      if (this.#port.heardAll && (call.id > horizon || isUnread)) call.mayHaveRun = false;
      this.#calls.delete(call);
      if (!this.#handBack(call, false)) call.reject(lostCallError(call, error));
    }
    error = await (this.#closing?.then(ignore, (failure: unknown) => failure) ?? error);
    const count = this.#window.unconfirmedNotifications();
    this.#watcher?.changed();
    if (error !== undefined) this.#ledger.lose(count, error);
    this.#ledger.confirm(count);
    if (this.#closing === undefined) await comm.close().catch(ignore);
    this.#drained.resolve();
    this.#ended.resolve();
  }

  #handle(message: Message & { 1: number }): void {
    const kind = message[0];
    const isEnding = kind === RESULT || kind === FAILURE || kind === CANCEL;
    const call = this.#callOf(message[1], isEnding);
    // A handler may run on after its call is cancelled, and DONE then follows.
    if (isEnding && (kind !== CANCEL || message[3] === false)) this.#watcher?.finished(message[1]);
    // The message crossed this side's cancellation.
    if (call === undefined) return release(message);
    const { op, address, output } = call.request;
    this.hasAnswered = true;
    if (kind === RESULT) return this.#conclude(call, true, undefined, message[2]);
    if (kind === FAILURE) {
      return this.#conclude(call, message[3] !== false, failedCallError(message[2], op, address));
    }
    if (kind === CANCEL) {
      if (message[3] === false && this.#moves(call, message[2])) return;
      return this.#conclude(call, message[3] !== false, endedCallError(message[2], op, address));
    }
    this.#window.startedUpTo(call.id);
    if (kind === ITEM && output !== undefined && message[2] === null) output.push(message[3]);
    else if (kind === CREDIT) senderOf(this.#port, call, message[2]).credit(message[3]);
    else if (kind === STOP) senderOf(this.#port, call, message[2]).stop();
    else throw violation(this.#port, `a message of a kind that the call ${call.id} cannot get`);
  }

  #callOf(id: number, isEnding: boolean): OutgoingCall | undefined {
    const call = this.#calls.get(id);
    if (id === NOTIFICATION_ID || id > this.#lastId || call?.write?.stage === "unsent") {
      throw violation(this.#port, `a message for the unknown call ${id}`);
    }
    if (isEnding && id >= this.#horizon) this.#horizon = id + this.#lead;
    return call;
  }

  /** Whether a call that the server has turned away has gone back to the balancer. */
  #moves(call: OutgoingCall, reason: string): boolean {
    if (this.#watcher === undefined || (reason !== "busy" && reason !== "closing")) return false;
    if (reason === "closing") this.retire();
    call.mayHaveRun = false;
    this.#forget(call);
    return this.#handBack(call, reason === "busy");
  }

  #handBack(call: OutgoingCall, wasRefused: boolean): boolean {
    if (call.mayHaveRun || call.settled || this.#watcher === undefined) return false;
    // The link may still report on the write, which is no longer the call's.
    if (call.write !== undefined) call.write.onSettled = undefined;
    return this.#watcher.takeBack(call, wasRefused);
  }

  #conclude(call: OutgoingCall, started: boolean, error: unknown, value?: unknown): void {
    call.mayHaveRun = started;
    if (error === undefined) call.resolve(value);
    else call.reject(error);
    if (started) this.#window.startedUpTo(call.id);
    this.#forget(call);
  }

  #failUndecodable(message: Undecodable): void {
    const [kind, id] = message.head;
    if (typeof id !== "number" || (kind !== RESULT && kind !== FAILURE && kind !== ITEM)) {
      throw message.error;
    }
    const call = this.#callOf(id, kind !== ITEM);
    if (kind !== ITEM) this.#watcher?.finished(id);
    if (call === undefined) return;
    if (kind === ITEM) post(this.#port, [CANCEL, id, "cancelled"]);
    const { message: why, cause } = message.explain(namesOf(kind));
    const text = `${describeCall(call.request)} ran, but its answer cannot be read. ${why}`;
    this.#conclude(call, true, new CommError("ERR_UNDECODABLE", text, { cause }));
  }

  /** The link has the call, or `error` says why it never will. */
  #onSent(call: OutgoingCall, write: Write, error: unknown): void {
    call.write = undefined;
    if (!call.settled) call.mayHaveRun = write.stage !== "unsent";
    this.#ledger.free(call);
    if (error === undefined && call.id === NOTIFICATION_ID) {
      this.#ledger.unconfirmed++;
      call.resolve(undefined);
    } else if (error !== undefined && this.#port.open) {
      call.reject(error);
      this.#watcher?.withdrawn(call.id);
      this.#forget(call);
      this.#watcher?.changed();
    }
  }

  #forget(call: OutgoingCall): void {
    this.#calls.delete(call);
    this.#window.remove(call);
    this.#closeIfDrained();
  }

  /** The caller is the one to close, since only it knows that no call is on its way. */
  #closeIfDrained(): void {
    if (!this.#isRetired || this.#calls.size > 0 || this.#window.hasNotifications) return;
    this.#drained.resolve();
    this.comm.close().catch(ignore);
  }
}
