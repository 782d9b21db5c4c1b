import type { Comm, ConfigOptions, Registry, WaitOptions } from "@commyard/core";

export interface Member {
  readonly rank: number;
  /** Where it listens. A dialler from outside needs the cluster's `secret`, if it has one. */
  readonly address: string;
  readonly host: string;
  readonly pid: number;
  /** Its first CUDA device: a UUID where NVML knows one, or else the `CUDA_VISIBLE_DEVICES` entry. */
  readonly gpu: string | null;
  readonly nthreads: number;
  /** `left` is an orderly close; `lost` is a crash or a broken connection. */
  readonly state: "present" | "left" | "lost";
}

/** A comm between two processes of a cluster. Its errors name the peer by rank. */
export interface MemberComm extends Comm {
  /** Undefined if whoever dialled is no member, such as an attached client. */
  readonly peerRank: number | undefined;
}

/** A cluster as a member or an outside client sees it. */
export interface ClusterView extends AsyncDisposable {
  /** Of the rendezvous or the Dask scheduler. */
  readonly address: string;
  /** What an outside connection needs as its `secret` setting, if anything. */
  readonly secret: string | undefined;
  readonly size: number;
  /** By rank. Those who have departed keep their places. */
  readonly members: readonly Member[];
  /** Resolves once this side or the rendezvous has closed. Rejects if the rendezvous is lost. */
  readonly finished: Promise<void>;
  /** Opens a new comm straight to a member. Fails at once, by name, if it has departed. */
  connect(rank: number, options?: WaitOptions): Promise<MemberComm>;
  /** Also closes the comms that came from this object. */
  close(options?: WaitOptions): Promise<void>;
}

export interface BarrierOptions extends WaitOptions {
  /** When it passes, the barrier fails for every member and names those who had not arrived. */
  readonly timeoutMs?: number | undefined;
}

/** One process's place in a cluster. */
export interface Cluster extends ClusterView {
  readonly rank: number;
  /** What gave this process its rank. */
  readonly launcher: Launcher | "options" | "rendezvous";
  readonly nthreads: number;
  readonly workerOptions: WorkerOptions;
  /** The instance of `workerClass`, if there is one. */
  readonly worker: Worker | undefined;
  /** The next incoming comm. Rather than wait, it rejects once a member or the rendezvous is lost. */
  accept(options?: WaitOptions): Promise<MemberComm>;
  /** Waits until every member has called it as often. A cancelled call still counts as arrived. */
  barrier(options?: BarrierOptions): Promise<void>;
}

export type Launcher = "commyard" | "open-mpi" | "pmi" | "pmix" | "slurm";

export type WorkerOptions = Readonly<Record<string, unknown>>;

export interface WorkerContext {
  readonly cluster: Cluster;
  readonly nthreads: number;
  readonly options: WorkerOptions;
}

/** What a worker class may define. */
export interface Worker {
  /** Runs once the cluster has formed. Incoming comms wait for it. */
  start?(): unknown;
  /** Takes each incoming comm. If it throws, that comm is aborted. */
  accept?(comm: MemberComm): unknown;
  /** Runs when the member closes, before its comms do. */
  close?(): unknown;
}

export type WorkerClass = new (context: WorkerContext) => Worker;

export interface Progress {
  readonly joined: number;
  readonly size: number;
}

/** What everything that talks to a rendezvous takes. */
export interface ConnectionOptions extends WaitOptions {
  /** The default is the one behind core's top-level functions. */
  readonly registry?: Registry | undefined;
  /** Settings for these connections, such as `protocol` and `interface`. */
  readonly config?: ConfigOptions | undefined;
}

export interface MeetingOptions extends ConnectionOptions {
  /** Of a rendezvous or a Dask scheduler. The default is the `scheduler-address` setting. */
  readonly address?: string | undefined;
  /** The default is the `scheduler-file` setting. */
  readonly schedulerFile?: string | undefined;
  /** A rendezvous's scheduler file that has another run id is taken as stale. */
  readonly runId?: string | undefined;
  /** Keeps apart clusters that share one rendezvous or scheduler. */
  readonly name?: string | undefined;
  /** For the whole start-up. Two minutes by default. */
  readonly timeoutMs?: number | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  readonly onDeparture?: ((member: Member) => void) | undefined;
}

export interface JoinOptions extends MeetingOptions {
  /** With `size`, in place of the launcher's. */
  readonly rank?: number | undefined;
  /** If neither this, the launcher nor the rendezvous gives one, members come and go freely. */
  readonly size?: number | undefined;
  /** Where to listen. The default is `interface`, or the address that leads to the rendezvous. */
  readonly host?: string | undefined;
  /** False keeps rank 0 from hosting the rendezvous when nothing answers at the scheduler file. */
  readonly hostRendezvous?: boolean | undefined;
  /** False keeps a rank 0 that hosts from making a secret, so that anyone can connect. */
  readonly ownSecret?: boolean | undefined;
  readonly nthreads?: number | undefined;
  /** A class, or `module#export`. */
  readonly workerClass?: WorkerClass | string | undefined;
  readonly workerOptions?: WorkerOptions | undefined;
  /** Takes each incoming comm, in place of `accept`. */
  readonly onComm?: ((comm: MemberComm) => unknown) | undefined;
}

export interface AttachOptions extends MeetingOptions {
  /** Waits until this many members are present. */
  readonly workers?: number | undefined;
}

export interface RendezvousOptions extends ConnectionOptions {
  /** The default is the `interface` setting, or loopback. */
  readonly host?: string | undefined;
  readonly port?: number | undefined;
  /** Written once the listener is ready, and removed at the end if it is still this one's. */
  readonly schedulerFile?: string | undefined;
  /** Goes into the scheduler file. Random by default. */
  readonly runId?: string | undefined;
  /** Makes a secret unless one is set, and puts it in the scheduler file. False by default. */
  readonly ownSecret?: boolean | undefined;
  /** How many members make a cluster. By default the first to join says. */
  readonly size?: number | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** Tells processes each other's addresses, and runs their barriers. It carries none of their data. */
export interface Rendezvous extends AsyncDisposable {
  readonly address: string;
  /** What a member that joins by address needs as its `secret` setting, if anything. */
  readonly secret: string | undefined;
  readonly runId: string;
  /** Who has joined the cluster of that name so far. */
  members(name?: string): readonly Member[];
  /** Tells the members that the cluster has ended. Comms between them stay open. */
  close(options?: WaitOptions): Promise<void>;
}
