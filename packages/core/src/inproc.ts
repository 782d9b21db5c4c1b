import { totalBytes } from "./memory/frames.ts";
import { deferred, inMicrotask } from "./waits.ts";
import type { BackendModule, Link, LinkDescription, LinkReceiver } from "./contract.ts";
import { CommError, quote } from "./errors.ts";
import { threadState } from "./thread-state.ts";

const listeners = threadState("inproc.v1", () => new Map<string, (link: Link) => void>());

/** `inproc://name`: within one thread. Messages are encoded and copied, as on a socket. */
export const inproc: BackendModule = {
  initialize: () => ({
    dial({ location }) {
      const accept = listeners.get(location);
      if (accept === undefined) {
        const message = `nothing on this thread listens at ${quote(location)}`;
        return Promise.reject(new CommError("ERR_CONNECT_FAILED", message));
      }
      const [near, far] = InprocLink.pair(uniqueName(), location);
      accept(far);
      return Promise.resolve(near);
    },

    listen(request, accept) {
      const location = request.location === "" ? uniqueName() : request.location;
      if (listeners.has(location)) {
        const message = `The inproc name ${quote(location)} is in use. Choose another, or none.`;
        return Promise.reject(new CommError("ERR_ADDRESS_IN_USE", message));
      }
      listeners.set(location, accept);
      const close = (): Promise<void> => Promise.resolve(void listeners.delete(location));
      return Promise.resolve({ location, close });
    },
  }),
};

function uniqueName(): string {
  return `${process.pid}/${crypto.randomUUID()}`;
}

interface Parcel {
  readonly frames: readonly Uint8Array[];
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

class InprocLink implements Link {
  readonly #description: LinkDescription;
  #peer: InprocLink = this;
  #receiver: LinkReceiver | undefined;
  #paused = false;
  #open = true;
  /** The peer's message, still in the peer's buffers, while this side cannot take it. */
  #parcel: Parcel | undefined;

  private constructor(localLocation: string, peerLocation: string) {
    this.#description = { localLocation, peerLocation, transports: ["inproc"] };
  }

  static pair(nearLocation: string, farLocation: string): [Link, Link] {
    const near = new InprocLink(nearLocation, farLocation);
    const far = new InprocLink(farLocation, nearLocation);
    near.#peer = far;
    far.#peer = near;
    return [near, far];
  }

  start(receiver: LinkReceiver): void {
    this.#receiver = receiver;
    this.resume();
  }

  send(frames: readonly Uint8Array[]): Promise<void> {
    const { promise, resolve, reject } = deferred();
    this.#peer.#parcel = { frames, resolve, reject };
    this.#peer.#deliverSoon();
    return promise;
  }

  pause(): void {
    this.#paused = true;
  }

  resume(): void {
    this.#paused = false;
    this.#deliverSoon();
  }

  close(): Promise<void> {
    return Promise.resolve(this.abort());
  }

  abort(): void {
    if (!this.#open) return;
    this.#open = false;
    for (const side of [this, this.#peer]) {
      side.#parcel?.reject(new Error("the link closed"));
      side.#parcel = undefined;
    }
    this.#peer.#deliverSoon();
  }

  describe(): LinkDescription {
    return this.#description;
  }

  /** Never inside the sender's call, as on a socket. */
  #deliverSoon(): void {
    inMicrotask(() => this.#deliver());
  }

  #deliver(): void {
    const receiver = this.#receiver;
    const parcel = this.#parcel;
    if (!this.#open) return parcel?.reject(new Error("the link closed"));
    if (receiver === undefined) return;
    if (!this.#peer.#open) return receiver.end();
    if (parcel === undefined || this.#paused) return;
    try {
      receiver.admit(parcel.frames.length, totalBytes(parcel.frames));
    } catch (error) {
      return receiver.fail(error);
    }
    if (this.#paused) return;
    this.#parcel = undefined;
    parcel.resolve();
    receiver.message(parcel.frames);
  }
}
