import { encodeMessage, finishEncoded } from "../codec/encode.ts";
import { type CodecSession, totalBytes } from "../codec/session.ts";
import type { Config } from "../config/types.ts";
import type { Link } from "../contract.ts";
import type { DeviceMemoryLoader } from "../device/types.ts";
import { channels } from "../diagnostics.ts";
import { abortedError, codeOf, CommError, messageOf } from "../errors.ts";
import { BufferPool } from "../memory/pool.ts";
import { GOODBYE, HEARTBEAT, TAKING_IN } from "./control.ts";
import { encodeGreeting, type Greeting, wantedHeartbeatMs } from "./greeting.ts";
import { startHeartbeat } from "./heartbeat.ts";
import type { Ending } from "./inbox.ts";
import { Intake } from "./intake.ts";
import { Outbox } from "./outbox.ts";
import type { Comm, CommInfo, WaitOptions } from "./types.ts";
import { deferred, waitFor } from "../waits.ts";

export interface CommContext {
  readonly backendName: string;
  readonly scheme: string;
  readonly config: Config;
  readonly features?: Readonly<Record<string, unknown>>;
  readonly loadDeviceMemory: DeviceMemoryLoader;
  readonly typePackages?: readonly { names: readonly string[]; load(): readonly unknown[] }[];
  /** The names in `require` that stand for any of several transports. */
  readonly transportFamilies?: Readonly<Record<string, RegExp>>;
}

/**
 * `flushing`: this side's last messages are going out, and the peer's goodbye may be awaited.
 * `unlinking`: both sides are done and the link is closing. `over`: the link is gone.
 */
type State = "handshake" | "open" | "flushing" | "unlinking" | "over";

/** A comm's life, from handshake to close, over any link. */
export class LinkComm implements Comm {
  readonly #link: Link;
  readonly #context: CommContext;
  readonly #session: CodecSession;
  readonly #intake: Intake;
  readonly #outbox: Outbox;
  readonly #greeting = deferred<Greeting>();
  readonly #greetingSent = deferred();
  /** Settles when the link is gone: rejected if messages may have been lost with it. */
  readonly #over = deferred();
  #state: State = "handshake";
  /** What reads and writes are told. */
  #ending: Ending | undefined;
  /** Why the link was lost, which may come after a clean ending. */
  #failure: Ending | undefined;
  #peer: Greeting["commyard"];
  #peerSaidGoodbye = false;
  /** How many messages had come from the peer at this side's last write. */
  #receivedAtLastWrite: number | undefined;
  #closeDeadline: NodeJS.Timeout | undefined;
  #stopHeartbeat: (() => void) | undefined;
  #announced = false;

  constructor(link: Link, context: CommContext) {
    const { config, scheme, loadDeviceMemory } = context;
    this.#link = link;
    this.#context = context;
    this.#session = {
      config,
      scheme,
      pool: BufferPool.shared(config.limits.bufferPool),
      loadDeviceMemory,
      peerHandshake: {},
      exactTypes: false,
      link,
      stagedBytes: 0,
    };
    this.#intake = new Intake(link, this.#session, {
      greeted: (greeting) => this.#onGreeting(greeting),
      goodbye: () => this.#onPeerClose(),
      // One long send, or a backlog in the kernel, shows no progress on this side.
      peerTakingIn: () => void this.#closeDeadline?.refresh(),
      ended: () => this.#onLinkEnd(),
      failed: (error) => this.#fail(error),
    });
    this.#outbox = new Outbox(link, {
      broken: (error) => this.#fail(error),
      advanced: () => this.#onOutboxAdvance(),
    });
  }

  get localAddress(): string {
    return `${this.#context.scheme}://${this.#link.describe().localLocation}`;
  }

  get peerAddress(): string {
    return `${this.#context.scheme}://${this.#link.describe().peerLocation}`;
  }

  get info(): CommInfo {
    const { transports, details = {} } = this.#link.describe();
    return {
      backend: this.#context.backendName,
      transports,
      peer: this.#peer === undefined ? "dask" : "commyard",
      features: Object.fromEntries(
        Object.entries(this.#peer?.features ?? {}).filter(([name]) =>
          Object.hasOwn(this.#context.features ?? {}, name),
        ),
      ),
      stagedBytes: this.#session.stagedBytes,
      details,
    };
  }

  get closed(): boolean {
    return this.#ending !== undefined && this.#intake.inbox.empty;
  }

  /** Exchanges Dask's first messages and lets the link upgrade. The caller bounds the wait. */
  async handshake(): Promise<void> {
    const { upgrade } = this.#link;
    this.#link.start(this.#intake);
    if (this.#state === "handshake") {
      this.#outbox.post(
        encodeGreeting(this.#context.config, upgrade?.offer, this.#context.features),
      );
    }
    const greeting = await this.#greeting.promise;
    if (!this.#outbox.idle) await this.#greetingSent.promise;
    if (upgrade !== undefined) {
      await Promise.race([upgrade.complete(greeting.commyard?.linkOffer), this.#over.promise]);
    }
  }

  /** Ends the handshake. The peer may have written and closed by now; its messages are kept. */
  open(): void {
    this.#announced = true;
    channels.commOpen.publish({ comm: this });
    if (this.#state === "over") return channels.commClose.publish({ comm: this });
    if (this.#state === "handshake") {
      this.#state = "open";
      this.#startHeartbeat();
    }
    this.#intake.open();
  }

  read<Message = unknown>(options?: WaitOptions): Promise<Message> {
    return this.#intake.inbox.read(options?.signal, false) as Promise<Message>;
  }

  [Symbol.asyncIterator](): AsyncIterator<unknown> {
    const { inbox } = this.#intake;
    return { next: () => inbox.read(undefined, true) as Promise<IteratorResult<unknown>> };
  }

  write(message: unknown, options?: WaitOptions): Promise<void> {
    try {
      const signal = options?.signal;
      if (signal?.aborted === true) throw abortedError("The write", signal);
      this.#throwIfEnded();
      const encoded = encodeMessage(message, this.#session);
      const bytes = totalBytes(encoded.frames);
      const refusal = this.#checkSize(encoded.frames.length, bytes);
      if (refusal !== undefined) {
        finishEncoded(encoded);
        throw refusal;
      }
      this.#receivedAtLastWrite = this.#intake.messageCount;
      return this.#outbox.write(encoded, bytes, signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async close(options?: WaitOptions): Promise<void> {
    if (this.#state === "open") {
      this.#end(this.#closedError("was closed"), true);
      this.#flush();
    }
    this.#intake.inbox.discard();
    try {
      await waitFor(this.#over.promise, "Closing the comm", options?.signal);
    } catch (error) {
      if (codeOf(error) === "ERR_ABORTED") this.abort();
      else if (!this.#takeUnreportedLoss()) return;
      throw error;
    }
  }

  abort(): void {
    if (this.#state !== "over") this.#fail(this.#closedError("was aborted")).reported = true;
    this.#intake.inbox.discard();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #throwIfEnded(): void {
    if (this.#ending === undefined) return;
    this.#ending.reported = true;
    throw this.#ending.error;
  }

  #checkSize(frames: number, bytes: number): CommError | undefined {
    const own = this.#context.config.limits;
    const peer = this.#peer ?? own;
    if (bytes > own.messageSize || bytes > peer.messageSize) {
      return tooLarge(bytes, "bytes", "limits.message-size", own.messageSize, peer.messageSize);
    }
    if (frames > own.frames || frames > peer.frames) {
      return tooLarge(frames, "frames", "limits.frames", own.frames, peer.frames);
    }
    return undefined;
  }

  #onGreeting(greeting: Greeting): void {
    this.#peer = greeting.commyard;
    this.#session.peerHandshake = greeting.map;
    this.#session.exactTypes = greeting.commyard !== undefined;
    this.#greeting.resolve(greeting);
  }

  #startHeartbeat(): void {
    const { config } = this.#context;
    const ownMs = wantedHeartbeatMs(config);
    const wanted = [ownMs, this.#peer?.heartbeatMs ?? 0].filter((ms) => ms > 0);
    if (this.#peer === undefined || wanted.length === 0) return;
    const intake = this.#intake;
    this.#stopHeartbeat = startHeartbeat({
      intervalMs: Math.min(...wanted, 2 ** 30),
      timeoutMs: ownMs === 0 ? 0 : config.heartbeat.timeout,
      beat: () => {
        if (this.#state !== "open" || !this.#outbox.idle) return;
        this.#outbox.post(intake.tookIn ? TAKING_IN : HEARTBEAT);
        intake.tookIn = false;
      },
      heard: () => {
        const heard = intake.heard || intake.paused || this.#state !== "open";
        intake.heard = false;
        return heard;
      },
      expire: () => {
        const message =
          `Nothing came from ${this.peerAddress} for ${config.heartbeat.timeout} ms: it is frozen ` +
          "or unreachable. If it may block its event loop that long, raise heartbeat.timeout.";
        this.#fail(new CommError("ERR_PEER_TIMEOUT", message));
      },
    });
  }

  #onPeerClose(): void {
    this.#peerSaidGoodbye = true;
    if (this.#state === "flushing") return this.#unlinkIfFlushed();
    if (this.#state !== "open" && this.#state !== "handshake") return;
    this.#outbox.cancelUnstarted(this.#end(this.#closedError("was closed by the peer"), true));
    this.#flush();
  }

  #onLinkEnd(): void {
    if (this.#state === "unlinking" || this.#state === "over") return;
    if (this.#intake.greeted && (this.#peer === undefined || this.#peerSaidGoodbye)) {
      // Dask's plain protocol has no goodbye: the end of the link between messages is its close.
      this.#outbox.cancel(this.#end(this.#closedError("was closed by the peer"), true));
      this.#link.abort();
      this.#finish();
    } else {
      this.#fail(new Error("the peer went away without closing"));
    }
  }

  /** Sends what is queued and this side's goodbye, under a deadline that progress renews. */
  #flush(): void {
    const { close } = this.#context.config.timeouts;
    this.#state = "flushing";
    this.#closeDeadline = setTimeout(() => {
      const message =
        `${this.peerAddress} took no more messages for ${close} ms while the comm was closing, ` +
        "so some may be lost. Have the peer read, raise timeouts.close, or use abort().";
      this.#fail(new CommError("ERR_CLOSE_TIMEOUT", message));
    }, close).unref();
    if (this.#peer !== undefined) this.#outbox.post(GOODBYE);
    this.#intake.drain(this.#state === "flushing");
    this.#unlinkIfFlushed();
  }

  #onOutboxAdvance(): void {
    this.#greetingSent.resolve();
    this.#closeDeadline?.refresh();
    this.#unlinkIfFlushed();
  }

  #unlinkIfFlushed(): void {
    if (this.#state !== "flushing" || !this.#outbox.idle) return;
    if (this.#peer !== undefined && !this.#peerSaidGoodbye) return;
    this.#state = "unlinking";
    // Later, since this may be inside one of the link's own calls.
    Promise.resolve()
      .then(() => (this.#state === "unlinking" ? this.#link.close() : undefined))
      .then(
        () => this.#finish(),
        (error: unknown) => this.#fail(error),
      );
  }

  /** The first ending stands. */
  #end(error: CommError, clean: boolean): Ending {
    this.#ending ??= { error, clean, reported: false };
    this.#intake.inbox.end(this.#ending);
    return this.#ending;
  }

  #fail(cause: unknown): Ending {
    const error = this.#explain(cause);
    const failure: Ending = { error, clean: false, reported: false };
    if (this.#state === "over") return failure;
    this.#ending ??= failure;
    // Once both have said goodbye, nothing that either will read can be lost.
    this.#finish(this.#peerSaidGoodbye ? undefined : failure);
    this.#link.abort();
    this.#intake.inbox.end(this.#ending);
    this.#outbox.cancel(failure);
    this.#greeting.reject(error);
    this.#greetingSent.resolve();
    return failure;
  }

  #finish(failure?: Ending): void {
    if (this.#state === "over") return;
    this.#state = "over";
    this.#failure = failure;
    clearTimeout(this.#closeDeadline);
    this.#closeDeadline = undefined;
    this.#stopHeartbeat?.();
    this.#intake.drain(false);
    if (failure === undefined) this.#over.resolve();
    else this.#over.reject(failure.error);
    if (this.#announced) channels.commClose.publish({ comm: this, error: failure?.error });
  }

  /** Whether `close` is the only call left to say that written messages may not have arrived. */
  #takeUnreportedLoss(): boolean {
    const failure = this.#failure;
    if (failure === undefined || failure.reported) return false;
    failure.reported = true;
    // A peer that answered the last write and then left has what it wanted.
    const answered = this.#receivedAtLastWrite !== this.#intake.messageCount;
    return failure.error.code === "ERR_CLOSE_TIMEOUT" || !answered;
  }

  #explain(cause: unknown): CommError {
    if (cause instanceof CommError && cause.code !== "ERR_ABORTED") return cause;
    const phase = this.#state === "handshake" ? " during the handshake" : "";
    return new CommError(
      "ERR_COMM_CLOSED",
      `The comm with ${this.peerAddress} was lost${phase}: ${messageOf(cause)}. ` +
        "Check the peer, then connect again.",
      { cause },
    );
  }

  #closedError(how: string): CommError {
    const message = `The comm with ${this.peerAddress} ${how}. Connect again for a new one.`;
    return new CommError("ERR_COMM_CLOSED", message);
  }
}

function tooLarge(size: number, unit: string, key: string, own: number, peer: number): CommError {
  const [limit, where] = size > own ? [own, "here"] : [peer, "at the peer"];
  return new CommError(
    "ERR_MESSAGE_TOO_LARGE",
    `Cannot send a message of ${size} ${unit}: the limit ${where} is ${limit}. Raise ${key} ` +
      `${where}, or send it in parts.`,
  );
}
