import type { Config } from "@commyard/core/backend";
import type { Engine } from "./engine.ts";
import type { Id } from "./native/addon.ts";
import { allTransfers, Endpoint, LANE } from "./native/endpoint.ts";
import { randomTag } from "./wire/peer-info.ts";
import { badFraming } from "./wire/wire.ts";

const FAST_WIRE_VERSION = 1;
const MAX_ADDRESS_BYTES = 64 * 1024;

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
  #obstacle: string | undefined;
  #closed = false;

  constructor(engine: Engine, primary: Endpoint, { ucx }: Config) {
    this.#engine = engine;
    this.#primary = primary;
    let refusal = engine.privateWorkerRefusal();
    if (!ucx.sharedMemory) refusal = "ucx.shared-memory is false";
    if (!ucx.fastWire) refusal = "ucx.fast-wire is false";
    this.sharedMemory = `off: ${refusal ?? "the peer does not offer it"}`;
    const tags = [randomTag().toString(16), randomTag().toString(16)] as const;
    const host = refusal === undefined ? engine.sharingIdentity : null;
    this.offer = ucx.fastWire ? { "fast-wire": FAST_WIRE_VERSION, tags, host } : null;
  }

  /** Gives the endpoint for the fast wire, its lanes open, or nothing to stay on Dask's. */
  async negotiate(peerOffer: unknown): Promise<Endpoint | undefined> {
    const own = this.offer;
    if (own === null || !isOffer(peerOffer)) return undefined;
    if (own.host !== null && peerOffer.host !== null) {
      if (own.host === peerOffer.host) await this.#shareMemory();
      else this.sharedMemory = "off: the peer has another host, user, container or UCX set-up";
    }
    const endpoint = this.privateEndpoint ?? this.#primary;
    [LANE.batch, LANE.bulk].forEach((lane, index) => {
      endpoint.openLane(lane, BigInt(`0x${peerOffer.tags[index]}`), BigInt(`0x${own.tags[index]}`));
    });
    return endpoint;
  }

  close(): void {
    this.#closed = true;
    this.#dropWorker();
  }

  /** Either side may fail at either step; both then stay on the first endpoint. */
  async #shareMemory(): Promise<void> {
    const { runtime } = this.#engine;
    const ownAddress = this.#attempt(() => {
      this.#worker = this.#engine.createPrivateWorker();
      return runtime.addon.workerAddress(this.#worker);
    });
    const peerAddress = await this.#exchange(ownAddress ?? new Uint8Array(0));
    const worker = this.#worker;
    if (worker !== undefined && peerAddress.length > 0) {
      this.privateEndpoint = this.#attempt(
        () => new Endpoint(runtime, runtime.addon.connectToWorker(worker, peerAddress)),
      );
    }
    const connected = this.privateEndpoint !== undefined;
    const [peerConnected] = await this.#exchange(Uint8Array.of(Number(connected)));
    if (connected && peerConnected === 1) {
      this.sharedMemory = "on";
      return;
    }
    this.#dropWorker();
    const reason =
      this.#obstacle ?? "the peer could not set it up; see its ucx.max-private-workers";
    this.sharedMemory = `off: ${reason}`;
    this.#engine.reportNoSharedMemory(reason);
  }

  #attempt<Result>(step: () => Result): Result | undefined {
    if (this.#closed) return undefined;
    this.#engine.runtime.addon.takeLog();
    try {
      return step();
    } catch (error) {
      this.#obstacle = this.#engine.explain(error);
      return undefined;
    }
  }

  /** A length, then that many bytes, each way at once. */
  async #exchange(own: Uint8Array): Promise<Buffer> {
    const endpoint = this.#primary;
    const length = Buffer.alloc(4);
    length.writeUInt32LE(own.length);
    const receive = async (): Promise<Buffer> => {
      const peerLength = (await endpoint.receiveBytes(LANE.message, 4)).readUInt32LE();
      if (peerLength > MAX_ADDRESS_BYTES) throw badFraming("its worker address is too long");
      return endpoint.receiveBytes(LANE.message, peerLength);
    };
    const sent = allTransfers([length, own].map((part) => endpoint.send(LANE.message, part)));
    return (await Promise.all([receive(), sent]))[0];
  }

  #dropWorker(): void {
    this.privateEndpoint?.close();
    this.privateEndpoint = undefined;
    if (this.#worker !== undefined) this.#engine.closePrivateWorker(this.#worker);
    this.#worker = undefined;
  }
}

function isOffer(value: unknown): value is Offer {
  const { "fast-wire": version, tags, host } = (value ?? {}) as Record<string, unknown>;
  return (
    typeof version === "number" &&
    version >= 1 &&
    Array.isArray(tags) &&
    tags.length >= 2 &&
    tags.every((tag) => typeof tag === "string" && /^[\da-f]{1,16}$/.test(tag)) &&
    (host === null || typeof host === "string")
  );
}
