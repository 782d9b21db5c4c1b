import {
  CommError,
  type Config,
  type Frame,
  type Link,
  type LinkDescription,
  type LinkReceiver,
  type LinkUpgrade,
} from "@commyard/core/backend";
import type { Engine } from "./engine.ts";
import { STATUS, statusOf } from "./native/addon.ts";
import type { Endpoint } from "./native/endpoint.ts";
import { Upgrade } from "./upgrade.ts";
import type { DaskLayout } from "./wire/dask-layout.ts";
import { DaskWire } from "./wire/dask-wire.ts";
import type { Dialect } from "./wire/peer-info.ts";
import type { Wire, WireHost } from "./wire/wire.ts";

export interface UcxLinkOptions {
  readonly engine: Engine;
  readonly config: Config;
  readonly endpoint: Endpoint;
  readonly layout: DaskLayout;
  /** The exchange of opening records, which may still be under way. */
  readonly greeted: Promise<Dialect>;
  /** Reported until the connection is up and `ucp_ep_query` gives the real one. */
  readonly peerLocation: string;
}

/** CUDA IPC, and the RDMA transports. */
const DEVICE_TO_DEVICE = /^(cuda_ipc$|(rc|dc)(_|$))/;

/** A UCX connection: Dask's wire until the handshake is done, then the best that both ends have. */
export class UcxLink implements Link, WireHost {
  readonly upgrade: LinkUpgrade;
  readonly sendDevice: Link["sendDevice"];
  receiver!: LinkReceiver;
  paused = false;
  readonly #options: UcxLinkOptions;
  readonly #upgrade: Upgrade;
  #wire: Wire | undefined;
  #wireReady: Promise<void> | undefined;
  #dialect: Dialect | undefined;
  #description: LinkDescription;
  #aborted = false;

  constructor(options: UcxLinkOptions) {
    const { engine, endpoint, config, peerLocation } = options;
    this.#options = options;
    this.#upgrade = new Upgrade(engine, endpoint, config);
    this.upgrade = { offer: this.#upgrade.offer, complete: (offer) => this.#complete(offer) };
    this.sendDevice = engine.context.cuda ? (frames) => this.send(frames) : undefined;
    this.#description = { localLocation: "", peerLocation, transports: [] };
    this.#refreshLocations();
    endpoint.onFailure = (error) => this.#onFailure(error);
  }

  start(receiver: LinkReceiver): void {
    const { engine, endpoint, layout, greeted } = this.#options;
    this.receiver = receiver;
    this.#wireReady = greeted.then((dialect) => {
      if (this.#aborted) throw endpoint.failure;
      this.#dialect = dialect;
      this.#refreshLocations();
      this.#wire = new DaskWire(endpoint, this, layout, dialect);
      if (endpoint.failure !== undefined) this.#wire.peerLost(endpoint.failure);
    });
    this.#wireReady.catch((cause: unknown) => {
      if (cause instanceof CommError) receiver.fail(cause);
      else receiver.fail(engine.runtime.diagnose(endpoint.failure ?? cause));
    });
  }

  send(frames: readonly Frame[]): Promise<void> | undefined {
    if (this.#wire !== undefined) return this.#wire.send(frames);
    return this.#wireReady!.then(() => this.#wire!.send(frames));
  }

  pause(): void {
    this.paused = true;
  }

  resume(): void {
    this.paused = false;
    this.#wire?.resume();
  }

  async close(): Promise<void> {
    try {
      await this.#wire?.close();
    } finally {
      this.abort();
    }
  }

  abort(): void {
    const { endpoint } = this.#options;
    this.#aborted = true;
    this.#upgrade.close();
    endpoint.close();
    this.#wire?.stop(endpoint.failure!);
  }

  describe(): LinkDescription {
    return this.#description;
  }

  async #complete(peerOffer: unknown): Promise<void> {
    const { endpoint: primary, engine, config } = this.#options;
    // An endpoint that has failed names no transports, which `require` would report as the fault.
    if (primary.failure !== undefined && config.require.length > 0) throw primary.failure;
    const primaryTransports = primary.transports();
    const wire = await this.#upgrade.negotiate(peerOffer, this);
    if (this.#aborted) throw primary.failure;
    const { privateEndpoint } = this.#upgrade;
    if (wire !== undefined) {
      this.#wire?.stop(new Error("the wire was replaced"));
      this.#wire = wire;
      // Shared memory cannot tell that a peer died, so the first endpoint stays open to say so.
      if (privateEndpoint !== undefined) privateEndpoint.onFailure = primary.onFailure;
      const failure = primary.failure ?? privateEndpoint?.failure;
      if (failure !== undefined) this.#onFailure(failure);
    }
    const transports = [
      ...new Set(privateEndpoint === undefined ? primaryTransports : privateEndpoint.transports()),
    ];
    this.#description = {
      ...this.#description,
      transports,
      stagesDevice: !transports.some((name) => DEVICE_TO_DEVICE.test(name)),
      details: {
        ucx: engine.version,
        dialect: this.#dialect!,
        wire: wire === undefined ? "dask" : "fast",
        sharedMemory: this.#upgrade.sharedMemory,
        cuda: engine.context.cuda,
      },
    };
  }

  #onFailure(error: Error): void {
    // UCX may have dropped a message, so those that it still holds must not be delivered.
    if (statusOf(error) === STATUS.noMemory && this.#wire !== undefined) this.receiver.fail(error);
    else this.#wire?.peerLost(error);
  }

  #refreshLocations(): void {
    const [local, remote] = this.#options.endpoint.locations();
    const known = this.#description;
    this.#description = {
      ...known,
      localLocation: local || known.localLocation,
      peerLocation: remote || known.peerLocation,
    };
  }
}
