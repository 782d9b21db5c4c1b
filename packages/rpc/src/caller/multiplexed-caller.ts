import { type Comm, CommError, release, type WaitOptions } from "@commyard/core";
import { codeOf, messageOf } from "@commyard/core/backend";
import { CallTable } from "../call-table.ts";
import { endedCallError, failedCallError } from "../failures.ts";
import {
  bytesWrittenSince,
  CALL,
  type CallHeader,
  CANCEL,
  type CancelReason,
  CLOSING,
  CREDIT,
  END,
  FAILURE,
  ignore,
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
import { StreamSender } from "../stream-sender.ts";
import { type Carrier, describeCall, type Holder, type OutgoingCall } from "./outgoing-call.ts";

/** A message of this size holds up those behind it for long enough to matter. */
const LARGE_MESSAGE_BYTES = 2 ** 20;
const IN_BACKGROUND = { ref: false } as const;

/** The calling side of one comm in the multiplexed protocol. */
export class MultiplexedCaller implements Carrier, Holder {
  readonly comm: Comm;
  /** Resolves when the comm has ended. */
  readonly ended: Promise<void>;
  readonly #bulkyOperations: Set<string>;
  readonly #calls = new CallTable<OutgoingCall>();
  #lastId = 0;
  /** What ended the read loop. */
  #loss: unknown;
  #serverIsClosing = false;
  #notified = false;
  /** A call was given up, and nothing has come since: the server may be frozen. */
  #unresponsive = false;

  /** The name of each operation that is seen with a large message goes into `bulkyOperations`. */
  constructor(comm: Comm, bulkyOperations: Set<string>) {
    this.comm = comm;
    this.#bulkyOperations = bulkyOperations;
    this.ended = this.#readAll();
  }

  get usable(): boolean {
    return !this.#serverIsClosing && !this.comm.closed;
  }

  start(call: OutgoingCall): void {
    if (this.#loss !== undefined) return call.reject(lostCallError(call, this.#loss));
    const { comm } = this;
    const { op, kind, args, inputs, transfer, output } = call.request;
    const id = kind === "notify" ? NOTIFICATION_ID : ++this.#lastId;
    call.id = id;
    call.holder = this;
    const header = headerOf(call);
    const message = header === undefined ? [CALL, id, op, args] : [CALL, id, op, args, header];
    const before = comm.stats;
    const writing = comm.write(message, transfer ? TRANSFER : undefined);
    const size = bytesWrittenSince(before, comm);
    if (size >= LARGE_MESSAGE_BYTES) this.#bulkyOperations.add(op);
    if (kind === "notify") return this.#followNotification(call, writing);

    this.#calls.add(call);
    output?.attach(comm, id, null);
    writing.catch((error: unknown) => {
      // The read loop explains a comm that has ended, after the replies that came before its end.
      if (codeOf(error) === "ERR_COMM_CLOSED") return;
      this.#forget(call);
      call.reject(error);
    });
    // Nothing may follow a call that could not be encoded: the server does not know its id.
    if (size === 0) call.holder = undefined;
    else inputs?.forEach((source, name) => void this.#sendInput(call, name, source));
  }

  abandon(call: OutgoingCall, reason: CancelReason): void {
    if (call.id === NOTIFICATION_ID) return;
    this.#unresponsive = true;
    post(this.comm, [CANCEL, call.id, reason]);
    this.#forget(call);
  }

  async close(error: Error, options: WaitOptions): Promise<void> {
    // Waiting for a server that may be busy or frozen is worth it only to deliver notifications.
    const abrupt = !this.#notified && (this.#unresponsive || this.#calls.size > 0);
    this.#rejectAll(() => error);
    if (abrupt) this.comm.abort();
    else await this.comm.close(options).catch(ignore);
  }

  #followNotification(call: OutgoingCall, writing: Promise<void>): void {
    this.#notified = true;
    writing.then(
      () => call.resolve(undefined),
      (error: unknown) => call.reject(error),
    );
  }

  async #sendInput(call: OutgoingCall, name: string, source: AsyncIterable<unknown>) {
    try {
      const sender = new StreamSender(this.comm, call.id, name, source);
      (call.senders ??= new Map()).set(name, sender);
      if (call.settled) sender.stop();
      const ended = await sender.run(() => call.request.transfer);
      if (ended && !call.settled) post(this.comm, [END, call.id, name]);
    } catch (error) {
      call.cancel(error ?? new Error(`The stream ${name} failed.`));
    }
  }

  async #readAll(): Promise<void> {
    const { comm } = this;
    try {
      for (let received = 0; ;) {
        const message = await comm.read(IN_BACKGROUND);
        if (!isMessage(message)) throw violation(comm, "a message that belongs to no call");
        this.#unresponsive = false;
        const { bytesReceived } = comm.stats;
        this.#handle(message, bytesReceived - received);
        received = bytesReceived;
      }
    } catch (error) {
      this.#loss = error;
      if (!comm.closed) comm.abort();
      this.#rejectAll((call) => lostCallError(call, error));
    }
  }

  #handle(message: Message, size: number): void {
    if (message[0] === CLOSING) {
      this.#serverIsClosing = true;
      return this.#closeIfDrained();
    }
    const id = message[1];
    const call = this.#calls.get(id);
    if (call === undefined) {
      if (id === NOTIFICATION_ID || id > this.#lastId) {
        throw violation(this.comm, `a message for the unknown call ${id}`);
      }
      // The message crossed this side's cancellation.
      return release(message);
    }
    const { op, address, output } = call.request;
    switch (message[0]) {
      case RESULT:
        if (size >= LARGE_MESSAGE_BYTES) this.#bulkyOperations.add(op);
        call.resolve(message[2]);
        return this.#forget(call);
      case FAILURE:
        call.reject(failedCallError(message[2], op, address));
        return this.#forget(call);
      case CANCEL:
        call.reject(endedCallError(message[2], op, address));
        return this.#forget(call);
      case ITEM:
        if (output === undefined || message[2] !== null) break;
        return output.push(message[3]);
      case CREDIT:
        return this.#senderOf(call, message[2]).credit(message[3]);
      case STOP:
        return this.#senderOf(call, message[2]).stop();
      default:
    }
    throw violation(this.comm, `a message of a kind that the call ${id} cannot get`);
  }

  #senderOf(call: OutgoingCall, name: StreamName): StreamSender {
    const sender = name === null ? undefined : call.senders?.get(name);
    if (sender !== undefined) return sender;
    throw violation(this.comm, `a message for a stream that the call ${call.id} does not have`);
  }

  #forget(call: OutgoingCall): void {
    this.#calls.delete(call);
    this.#closeIfDrained();
  }

  /** The caller is the one to close, since only it knows that no call is on its way. */
  #closeIfDrained(): void {
    if (this.#serverIsClosing && this.#calls.size === 0) this.comm.close().catch(ignore);
  }

  #rejectAll(errorFor: (call: OutgoingCall) => unknown): void {
    for (const call of this.#calls.all()) {
      this.#calls.delete(call);
      call.reject(errorFor(call));
    }
  }
}

function headerOf(call: OutgoingCall): CallHeader | undefined {
  const { kind, inputs, metadata, signal, deadline } = call.request;
  let header: CallHeader | undefined;
  if (metadata !== undefined) header = { metadata };
  if (kind === "notify") return header;
  if (deadline !== undefined) (header ??= {}).timeout = call.remainingMs;
  if (signal !== undefined) (header ??= {}).cancellable = true;
  if (kind === "stream") (header ??= {}).stream = true;
  if (inputs !== undefined) (header ??= {}).inputs = [...inputs.keys()];
  return header;
}

function lostCallError({ request }: OutgoingCall, cause: unknown): CommError {
  const code = cause instanceof CommError ? cause.code : "ERR_COMM_CLOSED";
  const message = `${describeCall(request)} got no answer, and may have run. ${messageOf(cause)}`;
  return new CommError(code, message, { cause });
}
