import type { Bandwidth } from "./workloads.ts";

/** A small object, which a subject encodes as it usually would, or bulk bytes. */
export type Message = Readonly<Record<string, unknown>> | Uint8Array;

export interface Channel {
  /** Returns a promise when the sender should wait. */
  write(message: Message): Promise<void> | undefined;
  read(): Promise<Message>;
  /** Says that a received message is no longer needed. */
  done?(message: Message): void;
  /** What carries the bytes, for the report. */
  readonly transports?: readonly string[];
}

/** Something to measure. Its module exports `open`, which gives one. Both sides bind loopback. */
export interface Subject {
  /** Gives the address for `connect`. */
  listen(serve: (channel: Channel) => void): Promise<string>;
  connect(address: string): Promise<Channel>;
  /** Replaces the standard workload, for payloads that are not host bytes. */
  bandwidth?(bytes: number, ms: number): Promise<Bandwidth>;
}

export interface SubjectModule {
  open(options: never): Subject | Promise<Subject>;
}

/** Turns a library's callbacks into `read`. One read waits at a time. */
export class Mailbox {
  #messages: Message[] = [];
  #next = 0;
  #reader: ((message: Message) => void) | undefined;

  push(message: Message): void {
    const reader = this.#reader;
    this.#reader = undefined;
    if (reader === undefined) this.#messages.push(message);
    else reader(message);
  }

  readonly read = (): Promise<Message> => {
    const message = this.#messages[this.#next];
    if (message === undefined) return new Promise((resolve) => (this.#reader = resolve));
    if (++this.#next === this.#messages.length) {
      this.#messages = [];
      this.#next = 0;
    }
    return Promise.resolve(message);
  };
}
