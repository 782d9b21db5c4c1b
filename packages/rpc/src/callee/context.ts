import type { Comm } from "@commyard/core";
import { checkOptions, RULES } from "@commyard/core/internal";
import type { CallContext, IncomingCall } from "./incoming-call.ts";

/** A handler's second argument. What a handler does not ask for is never made. */
export class Context implements CallContext {
  readonly comm: Comm;
  readonly #call: IncomingCall;

  constructor(call: IncomingCall) {
    this.comm = call.responder.comm;
    this.#call = call;
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  get metadata(): Record<string, unknown> {
    return (this.#call.metadata ??= {});
  }

  get allocate(): CallContext["allocate"] {
    return (byteLength) => this.comm.allocate(byteLength);
  }

  get reply(): CallContext["reply"] {
    return (value, options) => {
      checkOptions("reply()", options, { transfer: RULES.flag });
      if (options.transfer === true) this.#call.markForTransfer(value);
      return value;
    };
  }
}
