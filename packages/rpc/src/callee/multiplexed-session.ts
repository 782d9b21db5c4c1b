import { performance } from "node:perf_hooks";
import { clearTimeout, setTimeout } from "node:timers";
import { type Comm, CommError, release, type WaitOptions } from "@commyard/core";
import { codeOf } from "@commyard/core/backend";
import { deferred } from "@commyard/core/internal";
import { CallTable } from "../call-table.ts";
import { endedCallError } from "../failures.ts";
import { LONGEST_TIMER_MS } from "../options.ts";
import {
  CALL,
  type CallHeader,
  CANCEL,
  type CancelReason,
  CLOSING,
  CREDIT,
  END,
  FAILURE,
  isMessage,
  ITEM,
  type Message,
  NOTIFICATION_ID,
  post,
  RESULT,
  STOP,
  type StreamName,
  TRANSFER,
  violation,
} from "../protocol.ts";
import { StreamReceiver } from "../stream-receiver.ts";
import { type Source, StreamSender } from "../stream-sender.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { IncomingCall, type Responder } from "./incoming-call.ts";
import { Notifications } from "./notifications.ts";
import type { Session } from "./session.ts";

/** With so many answers unsent, a caller that does not read is not read from either. */
const MOST_UNSENT_ANSWERS = 1024;

/** The serving side of one comm in the multiplexed protocol. */
export class MultiplexedSession implements Session, Responder {
  readonly comm: Comm;
  readonly finished: Promise<void>;
  readonly #dispatcher: Dispatcher;
  readonly #calls = new CallTable<IncomingCall>();
  readonly #notifications: Notifications;
  readonly #ended = deferred();
  #lastId = 0;
  #unsentAnswers = 0;
  #lastAnswer: Promise<void> | undefined;

  constructor(comm: Comm, dispatcher: Dispatcher) {
    this.comm = comm;
    this.#dispatcher = dispatcher;
    this.#notifications = new Notifications(comm, dispatcher);
    this.finished = this.#ended.promise.then(() => this.#notifications.done);
  }

  async run(): Promise<void> {
    const { comm } = this;
    try {
      for (;;) {
        const message = await comm.read();
        if (!isMessage(message)) throw violation(comm, "a message that is not a call");
        this.#handle(message);
        if (this.#notifications.full) await this.#notifications.room;
        if (this.#unsentAnswers >= MOST_UNSENT_ANSWERS) await this.#lastAnswer;
      }
    } catch (error) {
      for (const call of this.#calls.all()) this.#abort(call, error as CommError);
      if (codeOf(error) === "ERR_COMM_CLOSED") return;
      comm.abort();
      throw error;
    } finally {
      this.#ended.resolve();
    }
  }

  drain(): void {
    post(this.comm, [CLOSING]);
  }

  close(options: WaitOptions): Promise<void> {
    for (const call of this.#calls.all()) this.refuse(call, "closing");
    this.#notifications.close();
    return this.comm.close(options);
  }

  succeed(call: IncomingCall, value: unknown): void {
    if (!this.#forget(call)) return;
    this.#answer([RESULT, call.id, value ?? null], call.takeTransferMark(value));
  }

  fail(call: IncomingCall, error: unknown): void {
    if (this.#forget(call)) this.#answer([FAILURE, call.id, this.#dispatcher.failureOf(error)]);
  }

  refuse(call: IncomingCall, reason: CancelReason): void {
    this.#abort(call, endedCallError(reason, call.op, this.comm.localAddress));
    this.#answer([CANCEL, call.id, reason]);
  }

  async sendItems(call: IncomingCall, source: Source): Promise<void> {
    call.sender = new StreamSender(this.comm, call.id, null, source);
    if (call.abortReason !== undefined) call.sender.stop();
    await call.sender.run((item) => call.takeTransferMark(item));
  }

  #handle(message: Message): void {
    if (message[0] === CALL) return this.#accept(message[1], message[2], message[3], message[4]);
    const id = message[1] ?? NOTIFICATION_ID;
    const call = this.#calls.get(id);
    if (call === undefined) {
      if (id === NOTIFICATION_ID || id > this.#lastId) {
        throw violation(this.comm, `a message for the unknown call ${id}`);
      }
      // The message crossed this side's answer.
      return release(message);
    }
    switch (message[0]) {
      case CANCEL: {
        const reason = message[2] === "timeout" ? "timeout" : "cancelled";
        return this.#abort(call, endedCallError(reason, call.op, this.comm.localAddress));
      }
      case ITEM:
        return this.#inputOf(call, message[2]).push(message[3]);
      case END:
        return this.#inputOf(call, message[2]).end();
      case CREDIT:
        if (call.sender === undefined || message[2] !== null) break;
        return call.sender.credit(message[3]);
      default:
    }
    throw violation(this.comm, `a message of a kind that the call ${id} cannot get`);
  }

  #accept(id: number, op: string, args: Record<string, unknown>, header?: CallHeader): void {
    if (id === NOTIFICATION_ID) return this.#notifications.add(op, args, header?.metadata);
    if (id <= this.#lastId) throw violation(this.comm, `the call id ${id} out of order`);
    this.#lastId = id;
    const kind = header?.stream === true ? "stream" : "call";
    const call = new IncomingCall(this, id, kind, op, args, header);
    this.#calls.add(call);
    if (header?.inputs !== undefined) this.#openInputs(call, header.inputs);
    if (header?.timeout !== undefined) call.deadline = performance.now() + header.timeout;
    if (header?.timeout === 0) return this.refuse(call, "timeout");
    this.#dispatcher.admission.submit(call);
    // The caller's CANCEL ends a call whose deadline is beyond the reach of a timer.
    if (
      header?.timeout !== undefined &&
      header.timeout <= LONGEST_TIMER_MS &&
      this.#calls.get(id) !== undefined
    ) {
      const delayMs = Math.ceil(call.deadline! - performance.now());
      call.timer = setTimeout(() => this.refuse(call, "timeout"), Math.max(1, delayMs));
    }
  }

  #openInputs(call: IncomingCall, names: readonly string[]): void {
    const { comm } = this;
    call.inputs = new Map(
      names.map((name) => {
        const input = new StreamReceiver();
        input.attach(comm, call.id, name);
        input.onLeave = () => post(comm, [STOP, call.id, name]);
        return [name, input];
      }),
    );
    call.args = { ...call.args, ...Object.fromEntries(call.inputs) };
  }

  #inputOf(call: IncomingCall, name: StreamName): StreamReceiver {
    const input = name === null ? undefined : call.inputs?.get(name);
    if (input !== undefined) return input;
    throw violation(this.comm, `a message for a stream that the call ${call.id} does not have`);
  }

  #abort(call: IncomingCall, reason: CommError): void {
    this.#dispatcher.admission.withdraw(call);
    call.abort(reason);
    this.#forget(call);
  }

  /** Gives false if the call had ended before. */
  #forget(call: IncomingCall): boolean {
    if (call.timer !== undefined) clearTimeout(call.timer);
    call.inputs?.forEach((input) => {
      // A reader that outlives its handler must not take a part for the whole.
      if (input.ended) return;
      input.end({ error: new CommError("ERR_ABORTED", "The call ended before its stream did.") });
    });
    return this.#calls.delete(call);
  }

  #answer(message: Message & { 1: number }, transfer = false): void {
    this.#unsentAnswers++;
    this.#lastAnswer = this.comm
      .write(message, transfer ? TRANSFER : undefined)
      .then(this.#onAnswerSent, (error: unknown) => {
        this.#onAnswerSent();
        if (codeOf(error) === "ERR_COMM_CLOSED") return;
        // The answer could not be encoded or is too large, and the caller must not wait for ever.
        const failure = this.#dispatcher.failureOf(error);
        this.comm.write([FAILURE, message[1], failure]).catch(() => this.comm.abort());
      });
  }

  readonly #onAnswerSent = (): void => {
    this.#unsentAnswers--;
  };
}
