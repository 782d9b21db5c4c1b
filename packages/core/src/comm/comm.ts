import type { Link } from "../contract.ts";
import { CommError } from "../errors.ts";
import { allocateForProgram } from "../memory/allocate.ts";
import type { Intake } from "../session/intake.ts";
import { Session, type SessionOptions } from "../session/session.ts";
import { throwIfAborted, waitFor } from "../waits.ts";
import type {
  AllocateOptions,
  Comm,
  CommInfo,
  CommStats,
  ReadOptions,
  WaitOptions,
  WriteOptions,
} from "./types.ts";
import { Writes } from "./writes.ts";

/** The session of a comm from this version of core, for `toDuplex` and the packages above. */
export const SESSION: unique symbol = Symbol.for("commyard.session.v2");

export function sessionOf(comm: Comm): Session | undefined {
  return (comm as Partial<Record<typeof SESSION, Session>>)[SESSION];
}

/** What a program holds of a session. */
export class LinkComm implements Comm {
  readonly #session: Session;
  readonly #link: Link;
  readonly #intake: Intake;
  readonly #options: SessionOptions;
  readonly #backendName: string;
  readonly #writes: Writes;
  #closeRejected = false;

  constructor(options: SessionOptions, backendName: string) {
    this.#session = new Session(options);
    this.#link = options.link;
    this.#intake = options.intake;
    this.#options = options;
    this.#backendName = backendName;
    this.#writes = new Writes(this.#session);
  }

  get [SESSION](): Session {
    return this.#session;
  }

  get localAddress(): string {
    return `${this.#options.context.scheme}://${this.#link.describe().localLocation}`;
  }

  get peerAddress(): string {
    return `${this.#options.context.scheme}://${this.#link.describe().peerLocation}`;
  }

  get info(): CommInfo {
    const { backend = this.#backendName, transports, details = {} } = this.#link.describe();
    return {
      backend,
      transports,
      peer: this.#options.greeting.commyard === undefined ? "dask" : "commyard",
      features: this.#options.terms.features,
      stagedBytes: this.#session.codec.stagedBytes,
      details,
    };
  }

  get stats(): CommStats {
    const { inbox, outbox, delivery } = this.#session;
    return {
      messagesSent: outbox.messagesSent,
      messagesReceived: delivery.messagesReceived,
      bytesSent: outbox.bytesSent,
      bytesReceived: delivery.bytesReceived,
      queuedBytes: outbox.queuedBytes + inbox.bytes,
      copiedBytes: this.#intake.copiedBytes,
    };
  }

  get closed(): boolean {
    return this.#session.ending !== undefined && this.#session.inbox.exhausted;
  }

  read<Message>(options?: ReadOptions): Promise<Message> {
    try {
      const reading = this.#session.inbox.read(signalOf(options), false, options?.ref !== false);
      return reading as Promise<Message>;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    const { inbox } = this.#session;
    return { next: () => inbox.read(undefined, true, true) as Promise<IteratorResult<unknown>> };
  }

  write(message: unknown, options?: WriteOptions): Promise<void> {
    try {
      const transfer = options !== undefined && transferOf(options);
      const signal = options === undefined ? undefined : signalOf(options);
      if (signal !== undefined) throwIfAborted("The write", signal);
      return this.#writes.add(this.#session.encode(message, transfer), signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  allocate(byteLength: number, options?: AllocateOptions): ArrayBuffer {
    const memory = this.#session.ending === undefined ? this.#link.memory : undefined;
    return allocateForProgram(byteLength, options, memory, this.#intake.pool);
  }

  async close(options?: WaitOptions): Promise<void> {
    const repeated = this.#closeRejected;
    await this.#finishClosing(signalOf(options));
    if (!this.#session.unconfirmed || repeated) return;
    this.#closeRejected = true;
    throw this.#session.failure!.report();
  }

  abort(): void {
    this.#session.abort();
    this.#session.inbox.discard();
  }

  /** An error that a call has already given would only bury the first as a SuppressedError. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.#finishClosing(undefined);
    if (this.#session.failure?.reported === false) await this.close();
  }

  async #finishClosing(signal: AbortSignal | undefined): Promise<void> {
    this.#session.close();
    this.#session.inbox.discard();
    try {
      await waitFor(this.#session.closed.promise, "Closing the comm", signal);
    } catch (cancellation) {
      this.abort();
      throw cancellation;
    }
  }
}

function transferOf(options: WriteOptions | null): boolean {
  const transfer: unknown = options?.transfer ?? false;
  if (typeof transfer === "boolean") return transfer;
  const reason = "write() needs transfer to be true or false. It finds the buffers itself.";
  throw new CommError("ERR_BAD_ARGUMENT", reason);
}

/** A read that failed on its signal once it had its place in line would take a message with it. */
function signalOf(options: WaitOptions | undefined): AbortSignal | undefined {
  const signal = options?.signal ?? undefined;
  if (signal === undefined || typeof signal.addEventListener === "function") return signal;
  throw new CommError("ERR_BAD_ARGUMENT", "The signal option must be an AbortSignal.");
}
