import { clearTimeout, setTimeout } from "node:timers";
import type { CodecContext } from "../codec/message.ts";
import { watchTypes } from "../codec/value-types.ts";
import type { Config } from "../config/types.ts";
import type { Link } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import { asBuffer } from "../memory/frames.ts";
import {
  type Deferred,
  deferred,
  holdEventLoop,
  MAX_DELAY_MS,
  releaseEventLoop,
} from "../waits.ts";
import { Delivery } from "./delivery.ts";
import { Ending } from "./ending.ts";
import { type Envelope, KIND } from "./envelope.ts";
import type { Greeting } from "./greeting.ts";
import { startHeartbeat } from "./heartbeat.ts";
import { Inbox } from "./inbox.ts";
import type { Intake } from "./intake.ts";
import { Outbox, type Write } from "./outbox.ts";
import type { Terms } from "./protocol.ts";

/**
 * A session only ever moves down this list, and a failure moves it straight to the end.
 *
 * - `open`: messages pass both ways.
 * - `closing`: either end has closed. What is queued goes out, and then a goodbye. What arrives is dropped.
 * - `unlinking`: both goodbyes have passed, and the link is closing.
 * - `closed`: the link is gone.
 */
type State = "open" | "closing" | "unlinking" | "closed";

/** A peer may not make this side remember more names than a thread can register. */
const MAX_PEER_TYPES = 4096;
const MAX_TYPE_NAME_BYTES = 4096;

export interface SessionOptions {
  readonly link: Link;
  readonly intake: Intake;
  readonly greeting: Greeting;
  readonly terms: Terms;
  readonly context: Pick<CodecContext, "config" | "scheme" | "loadDeviceMemory" | "typePackages">;
  readonly peerName: string;
}

/** A link after its handshake: messages in order, heartbeats, and how it all ends. */
export class Session {
  readonly codec: CodecContext;
  readonly inbox: Inbox;
  readonly delivery: Delivery;
  readonly outbox: Outbox;
  /** Resolves once the link is gone. */
  readonly closed: Deferred<void> = deferred();
  /** What error messages call the peer. */
  peerName: string;
  /** What writes are told. Reads are told it after the messages that have arrived. */
  ending: Ending | undefined;
  /** Why the link was lost, if it was. */
  failure: Ending | undefined;
  /** Whether written messages may have been lost with it. */
  unconfirmed = false;
  /** The peer's end of writes leaves this side free to write, as a stream's does. */
  allowsHalfOpen = false;
  /** Every message that the peer's link took has been delivered here. */
  heardAll = false;
  onClosed: () => void = () => {};
  readonly link: Link;
  readonly intake: Intake;
  readonly #envelope: Envelope;
  readonly #config: Config;
  readonly terms: Terms;
  readonly #peerTypes: Set<string>;
  readonly #stops: (() => void)[] = [];
  /** Resolves when the goodbye is sent or the link closes. */
  readonly #goodbyeSent = deferred();
  #state: State = "open";
  #goodbye: Write | undefined;
  #peerSaidGoodbye = false;
  /** Its goodbye did not confirm all that was written. */
  #peerClosedEarly = false;
  #closeDeadline: NodeJS.Timeout | undefined;
  #writesConfirmed: Deferred<void> | undefined;

  constructor({ link, intake, greeting, terms, context, peerName }: SessionOptions) {
    this.link = link;
    this.intake = intake;
    this.#config = context.config;
    this.terms = terms;
    this.#peerTypes = new Set(terms.peerTypes);
    this.#envelope = terms.envelope;
    this.peerName = peerName;
    const peer = {
      compression: greeting.compression,
      types: this.#peerTypes,
    };
    const { dialect } = terms;
    const { headroom } = this.#envelope;
    this.codec = {
      ...context,
      dialect,
      headroom,
      link,
      peer,
      pool: intake.pool,
      sentShapes: dialect.packs ? [] : undefined,
      receivedShapes: [],
      shapeTree: undefined,
      unfinishedEncodings: 0,
      survivesBadValues: "rpc" in terms.features,
      stagedBytes: 0,
    };
    this.inbox = new Inbox(context.config.limits, {
      room: () => this.delivery.resumeIfRoom(),
      exhausted: () => (this.allowsHalfOpen ? undefined : this.close()),
      fail: (error) => void this.fail(error),
    });
    this.delivery = new Delivery(intake, this.#envelope, this.codec, this.inbox, {
      control: (kind, frame) => this.#onControl(kind, frame),
      end: () => this.#onEnd(),
      fail: (cause) => this.fail(cause),
    });
    this.outbox = new Outbox(this);
    if (terms.heartbeatMs !== undefined) this.#startHeartbeat(terms.heartbeatMs);
  }

  /** Tells the peer of the types that are registered from now on, and of `missed` ones. */
  announceTypes(missed: readonly string[]): void {
    if (this.terms.peerTypes === undefined || this.#state !== "open") return;
    const announce = (name: string): void => {
      if (this.#state === "open") this.outbox.post(KIND.type, name);
    };
    this.#stops.push(watchTypes(announce));
    missed.forEach(announce);
  }

  /** Starts to close. `closed` says when that is done. */
  close(): void {
    if (this.#state === "open") this.#beginClosing(this.#cleanEnding("was closed"));
  }

  /** Resolves when the peer has all that was written. A peer that can is left free to write. */
  async endWrites(): Promise<void> {
    if (this.#state !== "open" || !this.terms.closing.halfClose) this.close();
    else if (this.ending === undefined) {
      this.ending = this.#cleanEnding("was ended for writing");
      this.#writesConfirmed = deferred();
      this.delivery.onReceipt = (wasMessage) => this.#onProgress(wasMessage);
      this.#startCloseDeadline();
      this.outbox.post(KIND.endOfWrites);
    }
    await Promise.race([this.closed.promise, (this.#writesConfirmed ?? this.closed).promise]);
    if (this.unconfirmed) throw this.failure!.report();
    if (this.#peerClosedEarly)
      throw this.#cleanEnding("was closed before the peer had every write").error;
  }

  /** The program gives up what is unsent, so that is no loss to report. */
  abort(): void {
    this.fail(this.#cleanEnding("was aborted").error);
    this.unconfirmed = false;
  }

  fail(cause: unknown): Ending {
    const failure = new Ending(this.#explain(cause), false);
    if (this.#state === "closed") return failure;
    // A peer that has said goodbye reads no more, so nothing that it wanted can be lost.
    if (!this.#peerSaidGoodbye) {
      this.failure = failure;
      const timedOut = failure.error.code === "ERR_CLOSE_TIMEOUT";
      this.unconfirmed = timedOut || this.outbox.queuedBytes > 0 || !this.#envelope.allConfirmed;
    }
    this.#drop(failure);
    return failure;
  }

  #onEnd(): void {
    if (this.#state === "unlinking" || this.#state === "closed") return;
    this.heardAll ||= this.#state === "open" && this.link.durable === true;
    const loss = this.terms.closing.lossAtEnd(this.#peerSaidGoodbye, this.outbox.queuedBytes);
    if (loss === undefined) this.#drop(this.#cleanEnding("was closed by the peer"));
    else this.fail(new Error(loss));
  }

  #onControl(kind: number, frame: Uint8Array): void {
    if (kind === KIND.goodbye) {
      this.#peerSaidGoodbye = true;
      this.#peerClosedEarly = !this.#envelope.allConfirmed;
      if (this.#state !== "open") return this.#onProgress(true);
      this.heardAll = true;
      const ending = this.#cleanEnding("was closed by the peer");
      this.outbox.cancelUnstarted(ending);
      // The peer's close() waits for the answer, so this process must not end before it has left.
      holdEventLoop();
      void this.#goodbyeSent.promise.then(releaseEventLoop);
      this.#beginClosing(ending);
    } else if (kind === KIND.piece) {
      // Nothing may follow the goodbye, which makes the peer withdraw its pieces anyway.
      if ((this.#goodbye?.stage ?? "unsent") === "unsent") this.outbox.sendReceipt();
    } else if (kind === KIND.pieceReceipt) {
      this.outbox.noteReceipt();
    } else if (kind === KIND.takingIn) {
      // One long send, or a backlog in the kernel, shows no progress on this side.
      this.#closeDeadline?.refresh();
    } else if (kind === KIND.type && this.#peerTypes.size < MAX_PEER_TYPES) {
      const start = this.#envelope.headroom;
      this.#peerTypes.add(asBuffer(frame).toString("latin1", start, start + MAX_TYPE_NAME_BYTES));
    } else if (kind === KIND.endOfWrites && this.#state === "open") {
      this.outbox.post(KIND.heartbeat);
      this.inbox.end(this.#cleanEnding("was closed by the peer"));
    }
  }

  #startHeartbeat(peerMs: number): void {
    const { intake } = this;
    const stop = startHeartbeat(this.#config, peerMs, {
      beat: () => {
        if (this.#state !== "open" || !this.outbox.idle) return;
        this.outbox.post(intake.tookIn ? KIND.takingIn : KIND.heartbeat);
        intake.tookIn = false;
      },
      heard: () => {
        const heard = intake.heard || intake.paused || this.#state !== "open";
        intake.heard = false;
        return heard;
      },
      expire: () => {
        const message =
          `Nothing came from ${this.peerName} for ${this.#config.heartbeat.timeout} ms: it is ` +
          "frozen or unreachable. If it may block its event loop that long, raise heartbeat.timeout.";
        this.fail(new CommError("ERR_PEER_TIMEOUT", message));
      },
    });
    this.#stops.push(stop);
  }

  #beginClosing(ending: Ending): void {
    this.#state = "closing";
    this.delivery.takes = "control";
    this.ending ??= ending;
    this.inbox.end(ending);
    this.#startCloseDeadline();
    if (this.terms.closing.saysGoodbye) this.#goodbye = this.outbox.post(KIND.goodbye);
    if (this.#state === "closing") this.intake.resume();
    this.#onProgress(true);
  }

  /** Each sign of progress renews it. */
  #startCloseDeadline(): void {
    const timeoutMs = Math.min(this.#config.timeouts.close, MAX_DELAY_MS);
    this.outbox.onAdvanced = (wasMessage) => this.#onProgress(wasMessage);
    this.#closeDeadline ??= setTimeout(() => {
      const message =
        `${this.peerName} took no more messages for ${timeoutMs} ms while the comm was closing, ` +
        "so some may be lost. Have the peer read, raise timeouts.close, or use abort().";
      this.fail(new CommError("ERR_CLOSE_TIMEOUT", message));
    }, timeoutMs).unref();
  }

  /** A heartbeat must not renew the deadline, since a peer that never reads still sends them. */
  #onProgress(renewsDeadline: boolean): void {
    if (renewsDeadline) this.#closeDeadline?.refresh();
    if (this.#closeDeadline === undefined || !this.outbox.idle) return;
    if (this.#state === "open" && this.#envelope.allConfirmed) {
      this.#stopCloseDeadline();
      this.#writesConfirmed?.resolve();
    } else if (
      this.#state === "closing" &&
      (this.#peerSaidGoodbye || !this.terms.closing.saysGoodbye)
    ) {
      this.#state = "unlinking";
      this.#goodbyeSent.resolve();
      void this.#unlink();
    }
  }

  #stopCloseDeadline(): void {
    clearTimeout(this.#closeDeadline);
    this.#closeDeadline = undefined;
  }

  async #unlink(): Promise<void> {
    // Later, since this may be inside one of the link's own calls.
    await Promise.resolve();
    try {
      if (this.#state === "unlinking") await this.link.close();
      if (this.#state === "unlinking") this.#finish();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Ends at once. Pending writes reject, and reads get what has arrived. */
  #drop(ending: Ending): void {
    this.#state = "closed";
    this.delivery.takes = "nothing";
    this.ending ??= ending;
    this.link.abort();
    this.inbox.end(ending);
    this.outbox.cancel(ending);
    this.#finish();
  }

  #finish(): void {
    this.#state = "closed";
    this.delivery.takes = "nothing";
    this.#stopCloseDeadline();
    for (const stop of this.#stops) stop();
    this.#goodbyeSent.resolve();
    this.closed.resolve();
    this.onClosed();
  }

  #explain(cause: unknown): CommError {
    return cause instanceof CommError && cause.code !== "ERR_ABORTED"
      ? cause
      : lostError(this.peerName, "", cause);
  }

  #cleanEnding(how: string): Ending {
    const message = `The comm with ${this.peerName} ${how}. Connect again for a new one.`;
    return new Ending(new CommError("ERR_COMM_CLOSED", message), true);
  }
}

export function lostError(peerName: string, when: string, cause: unknown): CommError {
  return new CommError(
    "ERR_COMM_CLOSED",
    `The comm with ${peerName} was lost${when}: ${messageOf(cause)}. Check the peer, then connect again.`,
    { cause },
  );
}
