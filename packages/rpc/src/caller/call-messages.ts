// What is said of one call: its message to the server, and the errors for one that gets no answer.
import { CommError } from "@commyard/core";
import { messageOf } from "@commyard/core/backend";
import { CALL, type CallHeader, type Message, now } from "../protocol.ts";
import type { OutgoingCall } from "./outgoing-call.ts";
import { describeCall, type Request } from "./request.ts";

export function messageOfCall(id: number, request: Request): Message {
  const { op, args, kind, inputs, metadata, signal, deadline } = request;
  let header: CallHeader | undefined;
  if (metadata !== undefined) header = { metadata };
  if (kind !== "notify") {
    if (deadline !== undefined || signal !== undefined) (header ??= {}).sent = now();
    if (deadline !== undefined) header!.timeout = Math.max(0, deadline - header!.sent!);
    if (signal !== undefined) header!.cancellable = true;
    if (kind === "stream") (header ??= {}).stream = true;
    if (inputs !== undefined) (header ??= {}).inputs = [...inputs.keys()];
  }
  return header === undefined ? [CALL, id, op, args] : [CALL, id, op, args, header];
}

export function madeWhileEncoding(request: Request): CommError {
  const why = "a getter or a type's encode made another call while its arguments were read";
  return new CommError("ERR_UNSENDABLE", `${describeCall(request)} cannot be sent: ${why}.`);
}

/** Its cause is what ended the comm: a child's exit if that is known. */
export function lostCallError({ request, mayHaveRun }: OutgoingCall, loss: unknown): CommError {
  const code = loss instanceof CommError ? loss.code : "ERR_COMM_CLOSED";
  const outcome = mayHaveRun ? "got no answer, and may have run" : "was not started";
  const cause = loss instanceof CommError || !(loss instanceof Error) ? loss : loss.cause;
  return new CommError(code, `${describeCall(request)} ${outcome}. ${messageOf(loss)}`, { cause });
}
