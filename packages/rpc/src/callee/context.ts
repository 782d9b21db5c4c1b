import type { Comm } from "@commyard/core";
import { checkOptions, RULES } from "@commyard/core/internal";
import type { CallContext, Handler, IncomingCall } from "./incoming-call.ts";

/** A handler's second argument. */
class Context implements CallContext {
  readonly comm: Comm;
  readonly metadata: Record<string, unknown>;
  readonly #call: IncomingCall;

  constructor(call: IncomingCall) {
    this.#call = call;
    this.comm = call.responder.comm;
    this.metadata = call.metadata ?? {};
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  readonly allocate: CallContext["allocate"] = (byteLength) => this.comm.allocate(byteLength);

  readonly reply: CallContext["reply"] = (value, options) => {
    checkOptions("reply()", options, { transfer: RULES.flag });
    if (options.transfer === true) this.#call.markForTransfer(value);
    return value;
  };
}

const OWN_SIGNAL = {
  ...Object.getOwnPropertyDescriptor(Context.prototype, "signal"),
  enumerable: true,
};

/**
 * A context may be spread, so `signal` must be its own property. Defining that is a tenth of the
 * cost of a small call, which a handler that takes only the arguments is spared.
 */
export function contextFor(call: IncomingCall, handler: Handler): CallContext {
  const context = new Context(call);
  return handler.length === 1 ? context : Object.defineProperty(context, "signal", OWN_SIGNAL);
}
