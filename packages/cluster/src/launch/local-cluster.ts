import type { WaitOptions } from "@commyard/core";
import { waitFor, warn } from "@commyard/core/internal";
import type { ClusterView, Member, MemberComm } from "../types.ts";
import { GRACE_MS } from "./signals.ts";
import type { LocalClusterOptions } from "./local-options.ts";
import type { LocalClusterParts } from "./local-start.ts";

/** Worker processes on this machine, one for each GPU, and their rendezvous. */
export class LocalCluster implements ClusterView {
  readonly #parts: LocalClusterParts;
  #closing: Promise<void> | undefined;

  /** Resolves once every worker has joined and started. This process gets no CUDA context. */
  static async start(options: LocalClusterOptions = {}): Promise<LocalCluster> {
    // Every worker imports this package, and none of them needs what starts workers.
    const { startLocalCluster } = await import("./local-start.ts");
    return new LocalCluster(await startLocalCluster(options));
  }

  private constructor(parts: LocalClusterParts) {
    this.#parts = parts;
    for (const { exited } of parts.processes.all) {
      void exited.then(({ status, description }) => {
        if (status === 0 || this.#closing !== undefined) return;
        warn({
          code: "COMMYARD_WORKER_DIED",
          subject: description,
          message: `In a local cluster, ${description}.`,
        });
      });
    }
  }

  get address(): string {
    return this.#parts.view.address;
  }

  get secret(): string | undefined {
    return this.#parts.view.secret;
  }

  get size(): number {
    return this.#parts.view.size;
  }

  get members(): readonly Member[] {
    return this.#parts.view.members;
  }

  get finished(): Promise<void> {
    return this.#parts.view.finished;
  }

  connect(rank: number, options?: WaitOptions): Promise<MemberComm> {
    return this.#parts.view.connect(rank, options);
  }

  /** Lets the workers close, and resolves once their processes have ended, by force if need be. */
  close({ signal }: WaitOptions = {}): Promise<void> {
    const { view, rendezvous, processes } = this.#parts;
    this.#closing ??= view
      .close({ signal })
      .finally(() => Promise.all([rendezvous.close(), processes.stop(GRACE_MS)]));
    return waitFor(this.#closing, "Closing the cluster", signal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
