import type { Comm } from "@commyard/core";
import { isRecord } from "@commyard/core/internal";
import type { Worker, WorkerContext } from "./types.ts";

/** The worker that runs when no class or program is given. It is there to prove the cluster works. */
export class EchoWorker implements Worker {
  readonly #context: WorkerContext;

  constructor(context: WorkerContext) {
    this.#context = context;
  }

  /** Answers `{ op: "identity" }` with a description of itself, and echoes every other message. */
  async accept(comm: Comm): Promise<void> {
    const { cluster, options } = this.#context;
    for await (const message of comm) {
      const asksIdentity = isRecord(message) && message.op === "identity";
      await comm.write(
        asksIdentity ? { type: "EchoWorker", ...cluster.members[cluster.rank], options } : message,
      );
    }
  }
}
