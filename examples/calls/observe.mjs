// OpenTelemetry spans by middleware, and Prometheus metrics from a tracing channel.
import { tracingChannel } from "node:diagnostics_channel";
import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { Histogram } from "prom-client";

const tracer = trace.getTracer("commyard");

const inSpan = (kind, parent, call, next) =>
  tracer.startActiveSpan(call.op, { kind }, parent, async (span) => {
    try {
      if (kind === SpanKind.CLIENT) propagation.inject(context.active(), call.metadata);
      return await next();
    } catch (error) {
      span.setStatus({ code: SpanStatusCode.ERROR, message: error.message });
      throw error;
    } finally {
      span.end();
    }
  });

/** For `rpc(address, { middleware: [traceCaller] })`. */
export const traceCaller = (call, next) => inSpan(SpanKind.CLIENT, context.active(), call, next);

/** For `serve(address, handlers, { middleware: [traceServer] })`. */
export const traceServer = (call, next) =>
  inSpan(SpanKind.SERVER, propagation.extract(context.active(), call.metadata), call, next);

const seconds = new Histogram({ name: "rpc_seconds", help: "Calls", labelNames: ["op", "failed"] });
const timers = new WeakMap();
tracingChannel("commyard:rpc:client").subscribe({
  start: (call) => timers.set(call, seconds.startTimer({ op: call.op })),
  asyncEnd: (call) => timers.get(call)({ failed: String("error" in call) }),
});
