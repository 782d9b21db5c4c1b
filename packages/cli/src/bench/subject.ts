// What the harness asks of anything that it measures.

/** An object, which a subject encodes as it usually would, or bulk bytes. */
export type Message = Readonly<Record<string, unknown>> | Uint8Array;

/** Bulk bytes start with this, which begins no msgpack or JSON value, so peers need no envelope. */
export const BULK_MARK = 0xc1;

export interface Channel {
  /** Returns a promise when the sender should wait. */
  write(message: Message): Promise<void> | undefined;
  read(): Promise<Message>;
  /** Says that a received message's large buffers are no longer needed. */
  done?(message: Message): void;
  /** Present where a buffer can be given away. */
  readonly transfer?: {
    allocate(bytes: number): ArrayBuffer;
    write(message: Message): Promise<void>;
  };
  /** What carries the bytes, for the report. */
  readonly transports?: readonly string[];
}

/** One end of something to measure. Both ends bind loopback. */
export interface Subject {
  /** Gives the address for `connect`. */
  listen(serve: (channel: Channel) => void): Promise<string>;
  connect(address: string): Promise<Channel>;
  /** These replace the actions of the same names in child.ts, or add to them. */
  readonly actions?: Readonly<Record<string, (...values: never[]) => unknown>>;
}

export interface SubjectModule {
  open(options: never): Subject | Promise<Subject>;
}

export type Command = readonly [program: string, ...arguments: string[]];

/** How to start a subject's two processes. */
export interface SubjectSpec {
  readonly name: string;
  /** The URL of a `SubjectModule`. */
  readonly moduleUrl: string;
  /** JSON for its `open`. */
  readonly options?: unknown;
  /** Ratios are to the best of the subjects that have this set. */
  readonly nodePeer?: boolean;
  /** The workloads or groups of them that it takes part in. The default is all. */
  readonly workloads?: readonly string[];
  /** Its work happens in processes that it starts itself, whose processor time is not counted. */
  readonly startsProcesses?: boolean;
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** A program that stands in for child.ts, such as one in another language. */
  readonly command?: Command;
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

export function corrupted(): Error {
  return new Error("a message came back different from how it was sent");
}
