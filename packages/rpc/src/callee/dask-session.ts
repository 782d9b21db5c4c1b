import { type Comm, CommError, type WaitOptions } from "@commyard/core";
import { codeOf } from "@commyard/core/backend";
import { deferred, isPlainObject } from "@commyard/core/internal";
import { endedCallError, errorReply } from "../failures.ts";
import { type CancelReason, ignore, TRANSFER } from "../protocol.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { IncomingCall, type Responder } from "./incoming-call.ts";
import type { Session } from "./session.ts";

/** The serving side of one comm in Dask's protocol. It answers one request at a time. */
export class DaskSession implements Session, Responder {
  readonly comm: Comm;
  readonly #dispatcher: Dispatcher;
  readonly #finished = deferred();
  #readAhead: Promise<unknown> | undefined;
  #current: IncomingCall | undefined;
  #conclude: (reply: unknown) => void = ignore;
  #draining = false;

  constructor(comm: Comm, dispatcher: Dispatcher) {
    this.comm = comm;
    this.#dispatcher = dispatcher;
  }

  get finished(): Promise<void> {
    return this.#finished.promise;
  }

  async run(): Promise<void> {
    try {
      while ((await this.#answer(await this.#nextRequest())) && !this.#draining);
      await this.comm.close();
    } catch (error) {
      // Dask's callers routinely drop their connections, so that is no fault to report.
      if (codeOf(error) !== "ERR_COMM_CLOSED") throw error;
    } finally {
      this.#finished.resolve();
    }
  }

  drain(): void {
    this.#draining = true;
    if (this.#current === undefined) this.comm.close().catch(ignore);
  }

  close(options: WaitOptions): Promise<void> {
    const call = this.#current;
    if (call !== undefined) {
      if (this.#dispatcher.admission.withdraw(call)) this.refuse(call, "closing");
      call.abort(endedCallError("closing", call.op, this.comm.localAddress));
    }
    return this.comm.close(options);
  }

  succeed(_call: IncomingCall, value: unknown): void {
    this.#conclude(value ?? null);
  }

  fail(call: IncomingCall, error: unknown): void {
    if (call.kind === "notify") this.#dispatcher.reportUnseen(call, error);
    this.#conclude(errorReply(this.#dispatcher.failureOf(error)));
  }

  refuse(call: IncomingCall, reason: CancelReason): void {
    this.fail(call, endedCallError(reason, call.op, this.comm.localAddress));
  }

  /** Only a read can tell that the caller has gone, so a handler that reads must not ask. */
  watch(call: IncomingCall): void {
    if (call.kind === "notify" || this.#current !== call) return;
    this.#readAhead = this.comm.read();
    this.#readAhead.catch((error: CommError) => this.#current?.abort(error));
  }

  #nextRequest(): Promise<unknown> {
    const request = this.#readAhead ?? this.comm.read();
    this.#readAhead = undefined;
    return request;
  }

  /** Gives false once the caller has asked to close. */
  async #answer(request: unknown): Promise<boolean> {
    if (!isPlainObject(request) || typeof request.op !== "string") {
      throw new CommError(
        "ERR_PROTOCOL",
        `${this.comm.peerAddress} sent an RPC server something other than a map with an "op".`,
      );
    }
    const { op, reply: wanted, close, serializers: _serializers, ...args } = request;
    const call = new IncomingCall(this, 0, wanted === false ? "notify" : "call", op, args);
    const reply = op === "close" ? "OK" : await this.#dispatch(call);
    if (call.kind === "call") await this.#write(reply, call.takeTransferMark(reply));
    return op !== "close" && close !== true;
  }

  async #dispatch(call: IncomingCall): Promise<unknown> {
    this.#current = call;
    const reply = await new Promise((resolve) => {
      this.#conclude = resolve;
      this.#dispatcher.admission.submit(call);
    });
    this.#current = undefined;
    return reply;
  }

  async #write(reply: unknown, transfer: boolean): Promise<void> {
    try {
      await this.comm.write(reply, transfer ? TRANSFER : undefined);
    } catch (error) {
      if (this.comm.closed) throw error;
      await this.comm.write(errorReply(this.#dispatcher.failureOf(error)));
    }
  }
}
