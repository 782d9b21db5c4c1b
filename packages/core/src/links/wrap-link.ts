import { isPromise } from "node:util/types";
import type { Frame, Link, LinkDescription, LinkReceiver } from "../contract.ts";
import { isHostFrame } from "../memory/frames.ts";
import { checkOptions, RULES } from "../options.ts";

type Sending = Promise<void> | undefined;

/** What a layer does with a link's traffic. Whatever it leaves out passes through unchanged. */
export interface LinkLayer {
  /**
   * Sees each outgoing message, those of the handshake and those with GPU frames too. Call `next`
   * once, now or later, with these frames or others, and settle only when it has. The frames must
   * not be changed, nor read after `next`, which detaches those that a transfer gives away.
   * A throw or a rejection ends the comm.
   */
  send?(frames: readonly Frame[], next: (frames: readonly Frame[]) => Sending): Sending;
  /**
   * Sees each incoming message. Call `next` before returning, with these frames or others: they are
   * only borrowed until then. A throw ends the comm.
   */
  receive?(frames: readonly Frame[], next: (frames: readonly Frame[]) => void): void;
  /** Changes what `comm.info` shows. Never throws. */
  describe?(inner: LinkDescription): LinkDescription;
  /** Called once, when the link has been closed or aborted. Never throws. */
  dispose?(): void;
}

const HOOKS = {
  send: RULES.function,
  receive: RULES.function,
  describe: RULES.function,
  dispose: RULES.function,
};

/** Makes a link that is `link` with `layer` on top. It owns `link` from then on. */
export function wrapLink(link: Link, layer: LinkLayer): Link {
  checkOptions("wrapLink()", layer, HOOKS);
  return new LayeredLink(link, layer);
}

/** The optional members are getters, since an upgrade may give the inner link other ones. */
class LayeredLink implements Link {
  readonly #link: Link;
  readonly #layer: LinkLayer;
  #rejectSend: ((error: unknown) => void) | undefined;
  #ended = false;

  constructor(link: Link, layer: LinkLayer) {
    this.#link = link;
    this.#layer = layer;
  }

  get upgrade(): Link["upgrade"] {
    return this.#link.upgrade;
  }

  get shardSize(): Link["shardSize"] {
    return this.#link.shardSize;
  }

  get memory(): Link["memory"] {
    return this.#link.memory;
  }

  get sendDevice(): Link["sendDevice"] {
    return this.#link.sendDevice && ((frames, transfer) => this.send(frames, transfer));
  }

  start(receiver: LinkReceiver): void {
    const layer = this.#layer;
    if (layer.receive === undefined) return this.#link.start(receiver);
    const next = (frames: readonly Frame[]): void => receiver.message(frames);
    const message = (frames: readonly Frame[]): void => {
      try {
        layer.receive!(frames, next);
      } catch (error) {
        receiver.fail(error);
      }
    };
    this.#link.start({ ...forwardingTo(() => receiver), message });
  }

  send(frames: readonly Frame[], transfer?: boolean): Sending {
    if (this.#layer.send === undefined) return this.#sendInner(frames, transfer);
    const sending = this.#layer.send(frames, (out) => this.#sendInner(out, transfer));
    if (!isPromise(sending)) return undefined;
    return new Promise((resolve, reject) => {
      this.#rejectSend = reject;
      sending.then(resolve, reject);
    });
  }

  pause(): void {
    this.#link.pause();
  }

  resume(): void {
    this.#link.resume();
  }

  close(): Promise<void> {
    return this.#link.close().finally(() => this.#end());
  }

  abort(): void {
    this.#link.abort();
    this.#end();
  }

  describe(): LinkDescription {
    const inner = this.#link.describe();
    return this.#layer.describe?.(inner) ?? inner;
  }

  #sendInner(frames: readonly Frame[], transfer: boolean | undefined): Sending {
    if (this.#ended) return undefined;
    if (frames.every(isHostFrame)) return this.#link.send(frames, transfer);
    return this.#link.sendDevice!(frames, transfer);
  }

  #end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#rejectSend?.(new Error("the link was aborted"));
    this.#layer.dispose?.();
  }
}

/** A receiver that passes each call on to whichever receiver `target` gives at that moment. */
export function forwardingTo(target: () => LinkReceiver): LinkReceiver {
  return {
    admit: (frameCount, byteLength) => target().admit(frameCount, byteLength),
    allocate: (...request) => target().allocate(...request),
    allocateDevice: (byteLength) => target().allocateDevice(byteLength),
    lend: (buffer) => target().lend(buffer),
    copied: (byteLength) => target().copied(byteLength),
    message: (frames) => target().message(frames),
    progress: () => target().progress(),
    end: () => target().end(),
    fail: (error) => target().fail(error),
  };
}
