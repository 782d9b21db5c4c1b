// The streams among a call's arguments. They flow once the server has started the call.
import type { Port } from "@commyard/core/internal";
import { END, post, type StreamName, violation } from "../protocol.ts";
import { StreamSender } from "../stream-sender.ts";
import type { OutgoingCall } from "./outgoing-call.ts";

export function sendInputs(port: Port, call: OutgoingCall): void {
  call.request.inputs?.forEach((source, name) => {
    if (!call.settled) void sendInput(port, call, name, source);
  });
}

async function sendInput(
  port: Port,
  call: OutgoingCall,
  name: string,
  source: AsyncIterable<unknown>,
) {
  try {
    const sender = new StreamSender(port, call.id, name, source);
    (call.senders ??= new Map()).set(name, sender);
    // The program's code must not run while the link is reading.
    await Promise.resolve();
    const ended = await sender.run(() => call.request.transfer);
    if (ended && !call.settled) post(port, [END, call.id, name], sender.sequence);
  } catch (error) {
    if (port.open) call.cancel(error ?? new Error(`The stream ${name} failed.`));
  }
}

export function senderOf(port: Port, call: OutgoingCall, name: StreamName): StreamSender {
  const sender = name === null ? undefined : call.senders?.get(name);
  if (sender !== undefined) return sender;
  throw violation(port, `a message for a stream that the call ${call.id} does not have`);
}
