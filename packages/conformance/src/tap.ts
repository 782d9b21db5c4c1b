import {
  type Backend,
  type Frame,
  type Link,
  type LinkDescription,
  type LinkMemory,
  type LinkReceiver,
  messageOf,
} from "@commyard/core/backend";
import { packMsgpack, unpackMsgpack } from "@commyard/core/internal";

/** A broken promise that the tap can see during any case. */
export class Breach extends Error {
  readonly member: string;
  readonly promise: string;

  constructor(member: string, promise: string, seen: string, cause?: unknown) {
    super(seen, { cause });
    this.member = member;
    this.promise = promise;
  }
}

export interface TapEvents {
  link(tap: Tap, end: "dialled" | "accepted"): void;
  breach(breach: Breach): void;
}

/** The same backend, with a tap on each of its links. */
export function tapBackend(backend: Backend, events: TapEvents): Backend {
  const tap = (link: Link, end: "dialled" | "accepted"): Tap => {
    const tapped = new Tap(link, (breach) => events.breach(breach));
    events.link(tapped, end);
    return tapped;
  };
  return {
    async dial(request) {
      const link = (await backend.dial(request)) as Link | undefined;
      // Core refuses what is no link, and says so.
      return typeof link?.abort === "function" ? tap(link, "dialled") : link!;
    },
    listen(request, accept, drop) {
      const seen = new WeakSet<Link>();
      const acceptOnce = (link: Link): void => {
        if (seen.has(link)) {
          const promise = "accept is called once for each connection";
          return events.breach(new Breach("Backend.listen", promise, "One link came twice."));
        }
        seen.add(link);
        accept(tap(link, "accepted"));
      };
      return backend.listen(request, acceptOnce, drop);
    },
  };
}

type Greeting = { commyard: { link: unknown } };

/** Wraps a link to check the calls in both directions. A case can use it to alter them. */
export class Tap implements Link {
  /** The backend's own link, for sending what core never would. */
  readonly link: Link;
  /** Replaces methods of core's receiver. */
  intercept: Partial<LinkReceiver> = {};
  /** Replaces each message on its way out. */
  rewrite: ((frames: readonly Uint8Array[]) => readonly Uint8Array[] | undefined) | undefined;
  /** An own member, so that a case can delete it: core warns of staging on a link that has one. */
  sendDevice?: Link["sendDevice"];
  largestAllocation = 0;
  /** Settles when the latest send has. */
  sendSettled: Promise<void> = Promise.resolve();
  readonly #report: (breach: Breach) => void;
  /** Core tells lenders apart by identity, so this is made once. */
  #memory: LinkMemory | undefined;
  #core!: LinkReceiver;
  #sending = false;
  #paused = false;
  #closed = false;
  #admitted = false;
  #hiddenOffer: unknown;

  constructor(link: Link, report: (breach: Breach) => void) {
    this.link = link;
    this.#report = report;
    const get = () => link.sendDevice?.bind(link);
    Object.defineProperty(this, "sendDevice", { get, configurable: true });
  }

  get upgrade(): Link["upgrade"] {
    const { upgrade } = this.link;
    if (upgrade === undefined) return undefined;
    const complete = (offer: unknown) => upgrade.complete(offer ?? this.#hiddenOffer);
    return { offer: upgrade.offer, complete };
  }

  get memory(): Link["memory"] {
    const { memory } = this.link;
    return memory && (this.#memory ??= this.#checked(memory));
  }

  get shardSize(): Link["shardSize"] {
    return this.link.shardSize;
  }

  /** Hides commyard's key in the peer's greeting from core. The link still gets the peer's offer. */
  poseAsDask(): void {
    this.intercept.message = ([frame]) => {
      this.intercept = {};
      const { commyard, ...dask } = unpackMsgpack(frame as Uint8Array) as Greeting;
      this.#hiddenOffer = commyard.link ?? undefined;
      this.#core.message([packMsgpack(dask)]);
    };
  }

  start(core: LinkReceiver): void {
    this.#core = core;
    this.link.start({
      admit: (frameCount, byteLength) => {
        core.admit(frameCount, byteLength);
        this.#admitted = true;
      },
      allocate: (byteLength) => core.allocate(this.#noteAllocation(byteLength)),
      allocateDevice: (byteLength) => core.allocateDevice(this.#noteAllocation(byteLength)),
      message: (frames) => {
        this.#checkFrames(frames);
        if (this.intercept.message) this.intercept.message(frames);
        else core.message(frames);
      },
      lend: (buffer) => core.lend(buffer),
      copied: (byteLength) => core.copied(byteLength),
      progress: () => core.progress(),
      end: () => (this.intercept.end ? this.intercept.end() : core.end()),
      fail: (error) => (this.intercept.fail ? this.intercept.fail(error) : core.fail(error)),
    });
  }

  send(frames: readonly Uint8Array[], transfer?: boolean): Promise<void> | undefined {
    this.#checkCore(!this.#sending && !this.#closed, "sends one message at a time, before close");
    const outgoing = this.rewrite ? this.rewrite(frames) : frames;
    const sending: unknown = outgoing && this.link.send(outgoing, transfer);
    if (sending === undefined) return undefined;
    if (sending instanceof Promise) {
      const settle = (): void => void (this.#sending = false);
      this.#sending = true;
      this.sendSettled = sending.then(settle, settle);
    } else {
      const seen = `It returned a value of type ${typeof sending}.`;
      this.#report(new Breach("Link.send", "it returns a promise or nothing", seen));
    }
    return sending as Promise<void>;
  }

  pause(): void {
    this.#paused = true;
    this.link.pause();
  }

  resume(): void {
    this.#paused = false;
    this.link.resume();
  }

  close(): Promise<void> {
    const quiet = !this.#closed && !this.#sending && !this.#paused;
    this.#checkCore(quiet, "closes a link once, with no send pending and the link not paused");
    this.#closed = true;
    return this.link.close();
  }

  abort(): void {
    try {
      this.link.abort();
    } catch (error) {
      const promise = "it never throws, and may follow anything";
      this.#report(new Breach("Link.abort", promise, `It threw: ${messageOf(error)}`, error));
    }
  }

  describe(): LinkDescription {
    try {
      return this.link.describe();
    } catch (error) {
      const promise = "it answers at any time, even after the link has ended";
      this.#report(new Breach("Link.describe", promise, `It threw: ${messageOf(error)}`, error));
      return { localLocation: "", peerLocation: "", transports: [] };
    }
  }

  #checked(memory: LinkMemory): LinkMemory {
    const call = <Result>(name: keyof LinkMemory, work: () => Result): Result | undefined => {
      try {
        return work();
      } catch (error) {
        this.#report(
          new Breach(
            `LinkMemory.${name}`,
            "it never throws",
            `It threw: ${messageOf(error)}`,
            error,
          ),
        );
        return undefined;
      }
    };
    const allocateBy = (name: "allocate" | "allocateZeroed") => (byteLength: number) => {
      const buffer = call(name, () => memory[name]!(byteLength));
      if (buffer === undefined || buffer.byteLength === byteLength) return buffer;
      const seen = `Asked for ${byteLength} bytes, it gave ${buffer.byteLength}.`;
      this.#report(new Breach(`LinkMemory.${name}`, "it gives exactly that many bytes", seen));
      return undefined;
    };
    return {
      allocate: allocateBy("allocate"),
      allocateZeroed: memory.allocateZeroed && allocateBy("allocateZeroed"),
      recycle: (buffer) => call("recycle", () => memory.recycle(buffer)),
      move: (buffer) => call("move", () => memory.move(buffer)) ?? buffer,
    };
  }

  #noteAllocation(byteLength: number): number {
    this.largestAllocation = Math.max(this.largestAllocation, byteLength);
    if (!this.#admitted) {
      const seen = `${byteLength} bytes were allocated with no call to admit.`;
      this.#report(new Breach("LinkReceiver.admit", "it is called before allocating", seen));
    }
    return byteLength;
  }

  #checkFrames(frames: readonly Frame[]): void {
    if (frames[0] instanceof Uint8Array && frames[0].length > 0) return;
    const promise = "a message has one or more frames, and the first holds bytes";
    this.#report(new Breach("LinkReceiver.message", promise, `It got ${frames.length} frames.`));
  }

  #checkCore(kept: boolean, promise: string): void {
    const seen = "The fault is in @commyard/core, not in the backend. Please report it.";
    if (!kept) this.#report(new Breach("Link", `core ${promise}`, seen));
  }
}
