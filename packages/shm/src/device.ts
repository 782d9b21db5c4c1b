import { codeOf, type DeviceFrame, type LinkReceiver, messageOf } from "@commyard/core/backend";
import { DeviceTargets } from "./device-targets.ts";
import type { Output } from "./output.ts";
import { RECORD, TICKET_BYTES, uint64, violation } from "./wire.ts";

export interface DeviceEvents {
  /** GPU frames have passed by CUDA IPC, or could not for the given reason. */
  routed(obstacle?: string): void;
  failed(error: unknown): void;
}

/**
 * Copies the peer's GPU frames ahead of their message. The message is sent only after the answer,
 * so its arrival proves that the peer kept the frames unchanged while they were copied.
 */
export class DeviceIntake {
  readonly #receiver: LinkReceiver;
  readonly #output: Output;
  readonly #events: DeviceEvents;
  readonly #targets = new DeviceTargets();
  /** The frames that wait for their message, last first. */
  #copied: DeviceFrame[] = [];
  #copying = false;
  /** What failed once would fail again, and each attempt takes GPU memory. */
  #refusing = false;

  constructor(receiver: LinkReceiver, output: Output, events: DeviceEvents) {
    this.#receiver = receiver;
    this.#output = output;
    this.#events = events;
  }

  /** Takes the body of a `device` record, which it keeps. */
  fetch(body: Uint8Array): void {
    if (this.#copying || this.#copied.length > 0) throw violation("it sent GPU frames out of turn");
    const tickets: Ticket[] = [];
    let total = 0;
    for (let at = 0; at < body.length; at += TICKET_BYTES) {
      const lengthAt = at + TICKET_BYTES - 8;
      const byteLength = uint64(body, lengthAt);
      if (byteLength === 0) throw violation("it sent a ticket for no bytes");
      tickets.push({ memory: body.subarray(at, lengthAt), byteLength });
      total += byteLength;
    }
    this.#receiver.admit(tickets.length, total);
    this.#copying = true;
    const areBlank = tickets.every(({ memory }) => memory.every((byte) => byte === 0));
    (areBlank ? this.#offerTargets(tickets) : this.#copyAndAnswer(tickets)).then(
      () => (this.#copying = false),
      (error: unknown) => this.#events.failed(error),
    );
  }

  /** The frame for a descriptor of the place `device`. */
  take(byteLength: number): DeviceFrame {
    const frame = this.#copied.pop() ?? this.#targets.take();
    if (frame?.byteLength === byteLength) return frame;
    throw violation("a message names a GPU frame that was not copied");
  }

  async #offerTargets(tickets: readonly Ticket[]): Promise<void> {
    const sizes = tickets.map(({ byteLength }) => byteLength);
    if (await this.#targets.offer(sizes, this.#receiver, this.#output)) this.#events.routed();
  }

  async #copyAndAnswer(tickets: readonly Ticket[]): Promise<void> {
    const frames = await this.#copy(tickets);
    this.#refusing = frames === undefined;
    this.#copied = frames?.reverse() ?? [];
    this.#output.signal(RECORD.copied, this.#refusing ? 0 : 1);
  }

  async #copy(tickets: readonly Ticket[]): Promise<DeviceFrame[] | undefined> {
    if (this.#refusing) return undefined;
    const frames: DeviceFrame[] = [];
    for (const { memory, byteLength } of tickets) {
      const frame = await this.#receiver.allocateDevice(byteLength);
      if (ArrayBuffer.isView(frame) || frame.copyFrom === undefined) return undefined;
      try {
        await frame.copyFrom(memory);
      } catch (error) {
        if (codeOf(error) !== "ERR_CUDA") throw error;
        this.#events.routed(messageOf(error));
        return undefined;
      }
      frames.push(frame);
    }
    this.#events.routed();
    return frames;
  }
}

interface Ticket {
  /** What `DeviceFrame.ticket` gave at the peer. */
  readonly memory: Uint8Array;
  readonly byteLength: number;
}
