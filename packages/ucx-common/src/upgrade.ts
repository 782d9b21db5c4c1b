import { type Config, messageOf, quote } from "@commyard/core/backend";
import type { Engine } from "./engine.ts";
import type { Id } from "./native/addon.ts";
import { allTransfers, Endpoint, LANE } from "./native/endpoint.ts";
import { FAST_WIRE_VERSION } from "./wire/fast-format.ts";
import { FastWire } from "./wire/fast-wire.ts";
import { randomTag } from "./wire/peer-info.ts";
import { badFraming, type WireHost } from "./wire/wire.ts";

const MAX_NOTE_BYTES = 64 * 1024;
/** Too long for a place in the peer's queue, so that sending it maps the peer's buffers. */
const PROBE = new Uint8Array(1024);
/** What `require` may name that a comm in shared memory does not run on. */
const NETWORK_TRANSPORT = /^(infiniband|tcp|srd|rc|ud|dc)($|[-_])/;

/** The `link` value of the handshake's `commyard` key. */
export interface Offer {
  /** The newest version of the fast wire that its sender speaks. */
  readonly "fast-wire": number;
  /** The tags, in hexadecimal, that its sender receives batches and bulk frames on. */
  readonly tags: readonly [string, string];
  /** Equal on both sides if they can share memory; null if its sender will not. */
  readonly host: string | null;
}

/** One connection's move to the fast wire and, on one host, to shared memory. */
export class Upgrade {
  readonly offer: Offer | null;
  /** `on`, or why not. */
  sharedMemory: string;
  /** Set if the comm moved to a worker of its own. */
  privateEndpoint: Endpoint | undefined;
  readonly #engine: Engine;
  readonly #primary: Endpoint;
  #worker: Id | undefined;
  /** What kept this side from sharing memory. */
  #obstacle: string | undefined;
  #closed = false;

  constructor(engine: Engine, primary: Endpoint, { ucx, require }: Config) {
    this.#engine = engine;
    this.#primary = primary;
    this.#obstacle = engine.privateWorkers.refusal;
    const network = require.find((name) => NETWORK_TRANSPORT.test(name));
    if (network !== undefined) this.#obstacle = `"require" asks for ${network}`;
    if (!ucx.sharedMemory) this.#obstacle = "ucx.shared-memory is false";
    if (!ucx.fastWire) this.#obstacle = "ucx.fast-wire is false";
    const host = this.#attempt(() => engine.privateWorkers.identity()) ?? null;
    this.sharedMemory = `off: ${this.#obstacle ?? "the peer does not offer it"}`;
    const tags = [randomTag().toString(16), randomTag().toString(16)] as const;
    this.offer = ucx.fastWire ? { "fast-wire": FAST_WIRE_VERSION, tags, host } : null;
  }

  /** Gives the fast wire, or nothing to stay on Dask's. `host` must be paused. */
  async negotiate(peerOffer: unknown, host: WireHost): Promise<FastWire | undefined> {
    const own = this.offer;
    if (own === null || !isOffer(peerOffer)) return undefined;
    const open = (endpoint: Endpoint): FastWire => {
      const tags = (index: number) =>
        [BigInt(`0x${peerOffer.tags[index]}`), BigInt(`0x${own.tags[index]}`)] as const;
      endpoint.openLane(LANE.batch, ...tags(0));
      endpoint.openLane(LANE.bulk, ...tags(1), true);
      return new FastWire(endpoint, host, { sharesMemory: endpoint !== this.#primary });
    };
    let wire: FastWire | undefined;
    if (own.host === null || peerOffer.host === null) return open(this.#primary);
    if (own.host === peerOffer.host) wire = await this.#shareMemory(open);
    else this.sharedMemory = "off: the peer has another host, user, container or UCX set-up";
    return wire ?? open(this.#primary);
  }

  close(): void {
    this.#closed = true;
    this.#dropWorker();
  }

  /**
   * Each side sends its worker's address, and then its verdict: nothing, or what went wrong. All
   * that shared memory will ever need is obtained before that, so a comm that gets it keeps it.
   */
  async #shareMemory(open: (endpoint: Endpoint) => FastWire): Promise<FastWire | undefined> {
    const { runtime, privateWorkers } = this.#engine;
    const ownAddress = this.#attempt(() =>
      runtime.addon.workerAddress((this.#worker = privateWorkers.create())),
    );
    const [peerAddress] = await Promise.all([this.#hear(), this.#tell(ownAddress ?? Buffer.of())]);
    const peerVerdict = this.#hear().then(String);
    // The wire opens before this side's verdict, since the peer may send as soon as it has that.
    const wire = this.#attempt(() => {
      if (peerAddress.length === 0) return undefined;
      const id = runtime.addon.connectToWorker(this.#worker!, peerAddress);
      return open((this.privateEndpoint = new Endpoint(runtime, id)));
    });
    if (wire !== undefined) {
      // The probe may wait for the peer's worker, which a peer that has given up no longer polls.
      const probed = this.#probe(this.privateEndpoint!);
      await Promise.race([
        probed,
        peerVerdict.then((verdict) => (verdict === "" ? probed : undefined)),
      ]);
    }
    const obstacle = this.#obstacle;
    const [peerObstacle] = await Promise.all([
      peerVerdict,
      this.#tell(Buffer.from(obstacle ?? "")),
    ]);
    if (wire !== undefined && obstacle === undefined && peerObstacle === "") {
      this.sharedMemory = "on";
      return wire;
    }
    wire?.stop(new Error("shared memory was declined"));
    this.#dropWorker();
    const reason = obstacle ?? `the peer could not set it up: ${quote(peerObstacle)}`;
    this.sharedMemory = `off: ${reason}`;
    privateWorkers.reportObstacle(reason);
    return undefined;
  }

  /** The peer never receives it: it costs one buffer, and goes with the worker. */
  async #probe(endpoint: Endpoint): Promise<void> {
    try {
      endpoint.openLane(LANE.message, 0n, 0n);
      await endpoint.send(LANE.message, PROBE);
    } catch (error) {
      this.#noteObstacle(error);
    }
  }

  #attempt<Result>(step: () => Result): Result | undefined {
    if (this.#closed || this.#obstacle !== undefined) return undefined;
    this.#engine.runtime.addon.takeLog();
    try {
      return step();
    } catch (error) {
      this.#noteObstacle(error);
      return undefined;
    }
  }

  #noteObstacle(error: unknown): void {
    this.#obstacle ??= messageOf(this.#engine.runtime.diagnose(error)).replace(/\.$/, "");
  }

  /** A note is a length, and then that many bytes. */
  #tell(note: Uint8Array): Promise<void> {
    const length = Buffer.alloc(4);
    length.writeUInt32LE(note.length);
    return allTransfers([length, note].map((part) => this.#primary.send(LANE.message, part)));
  }

  async #hear(): Promise<Buffer> {
    const length = (await this.#primary.receiveBytes(LANE.message, 4)).readUInt32LE();
    if (length > MAX_NOTE_BYTES) throw badFraming("its worker address is too long");
    return this.#primary.receiveBytes(LANE.message, length);
  }

  #dropWorker(): void {
    this.privateEndpoint?.close();
    this.privateEndpoint = undefined;
    if (this.#worker !== undefined) this.#engine.privateWorkers.close(this.#worker);
    this.#worker = undefined;
  }
}

function isOffer(value: unknown): value is Offer {
  const { "fast-wire": version, tags, host } = (value ?? {}) as Record<string, unknown>;
  return (
    typeof version === "number" &&
    version >= FAST_WIRE_VERSION &&
    Array.isArray(tags) &&
    tags.length >= 2 &&
    tags.every((tag) => typeof tag === "string" && /^[\da-f]{1,16}$/.test(tag)) &&
    (host === null || typeof host === "string")
  );
}
