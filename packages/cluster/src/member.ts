import { type Comm, CommError, type Listener, type WaitOptions } from "@commyard/core";
import { checkOptions, RULES } from "@commyard/core/internal";
import type { Incoming } from "./incoming.ts";
import type { Meeting } from "./meeting/meeting.ts";
import { diallerRank } from "./member-comm.ts";
import type { Network } from "./network.ts";
import { DURATION } from "./rules.ts";
import type {
  BarrierOptions,
  Cluster,
  JoinOptions,
  MemberComm,
  Rendezvous,
  Worker,
  WorkerClass,
  WorkerOptions,
} from "./types.ts";
import { closedError, View } from "./view.ts";
import { clusterError } from "./wording.ts";

export interface MemberParts extends Pick<
  Cluster,
  "rank" | "launcher" | "nthreads" | "workerOptions"
> {
  readonly meeting: Meeting;
  readonly network: Network;
  readonly listener: Listener;
  readonly incoming: Incoming;
  /** The rendezvous, if this process hosts it. */
  readonly hosted: Rendezvous | undefined;
}

/** A process that has joined. */
export class ClusterMember extends View implements Cluster {
  readonly rank: number;
  readonly launcher: Cluster["launcher"];
  readonly nthreads: number;
  readonly workerOptions: WorkerOptions;
  worker: Worker | undefined;
  readonly #parts: MemberParts;
  #hasHandler = false;

  constructor(parts: MemberParts) {
    super(parts.meeting, parts.network);
    this.#parts = parts;
    this.rank = parts.rank;
    this.launcher = parts.launcher;
    this.nthreads = parts.nthreads;
    this.workerOptions = parts.workerOptions;
    const onChange = (): void => {
      const { loss } = this.meeting;
      if (loss !== undefined)
        parts.incoming.stopWaiting(clusterError(`Stopped waiting for a comm: ${loss}`));
    };
    this.meeting.observers.add(onChange);
    onChange();
  }

  /** Builds the worker, if there is to be one, and lets comms in. */
  async start(Class: WorkerClass | undefined, onComm: JoinOptions["onComm"]): Promise<void> {
    const worker =
      Class && new Class({ cluster: this, nthreads: this.nthreads, options: this.workerOptions });
    this.worker = worker;
    if (worker?.accept !== undefined && onComm !== undefined) {
      throw new CommError(
        "ERR_BAD_ARGUMENT",
        "Both onComm and the worker class's accept() would take incoming comms. Leave one out.",
      );
    }
    const handler = onComm ?? worker?.accept?.bind(worker);
    const { incoming } = this.#parts;
    this.#hasHandler = handler !== undefined;
    const adopt = (comm: Comm) => this.adopt(comm, diallerRank(comm));
    // Without a handler, the worker's `start` may itself be waiting in `accept`.
    if (handler === undefined) incoming.open((comm) => incoming.put(adopt(comm)));
    await worker?.start?.();
    if (handler !== undefined) incoming.open((comm) => handler(adopt(comm)));
  }

  async accept({ signal }: WaitOptions = {}): Promise<MemberComm> {
    if (!this.#hasHandler) return this.#parts.incoming.take(signal);
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      "accept() would wait for ever: onComm or the worker class's accept() takes every incoming comm.",
    );
  }

  async barrier(options: BarrierOptions = {}): Promise<void> {
    checkOptions("barrier()", options, { signal: RULES.signal, timeoutMs: DURATION });
    await this.meeting.barrier(options);
  }

  protected override async shutDown(signal: AbortSignal | undefined): Promise<void> {
    const { listener, incoming, hosted } = this.#parts;
    const failures: unknown[] = [];
    const steps = [
      () => this.worker?.close?.(),
      () => incoming.close(closedError()),
      () => listener.close({ signal }),
      () => super.shutDown(signal),
      () => hosted?.close(),
    ];
    for (const step of steps) {
      try {
        await step();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }
}
