import { loadAddon } from "@commyard/core/backend";

/** Names a native object or request. */
export type Id = number;

/** What a transfer returns: 0 if it is done, a negative UCX status, or the id of its event. */
export type Submission = number;

/** The first of an event's three numbers; native/ucx/events.h says what the others are. */
export const EVENT = { completed: 0, message: 1, failed: 2, accepted: 3 } as const;

/** UCS_ERR_* values. The addon uses the last three in senses of its own. */
export const STATUS = {
  noResource: -2,
  ioError: -3,
  noMemory: -4,
  truncated: -9,
  busy: -15,
  sharedSegment: -17,
  notConnected: -24,
  outOfSequence: -19,
  noDescriptors: -21,
  notUcx: -22,
} as const;

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number } | undefined)?.status;
}

type Pairs = readonly (readonly [name: string, value: string])[];

/** The last four are native/ucx/host_process.h's HostChanges. */
export interface LoadedLibrary {
  readonly path: string;
  readonly major: number;
  readonly minor: number;
  readonly release: number;
  readonly signals: "kept" | "user";
  readonly memoryHooks: "off" | "late" | "user";
  readonly log: "captured" | "user";
  readonly socketGuard: "on" | "untested" | "failed" | "off";
}

/** A bigint is a pointer to GPU memory. The caller keeps the memory alive until the event. */
type Transfer = (
  endpoint: Id,
  lane: number,
  memory: Uint8Array | bigint,
  bytes: number,
) => Submission;

/** native/ucx/addon.cc. An error from UCX has its `status`. */
export interface Addon {
  /** Opens libucp, or describes the one that is open. Errors have `code` UNLOADABLE or TOO_OLD. */
  load(file: string, socketGuard: boolean | null): LoadedLibrary;
  /** Once per thread. `onEvents` is never called from inside another of these functions. */
  start(onEvents: (count: number) => void, events: Float64Array): void;
  /** In the microtasks of `onEvents`: spins for the next events as the addon would, and counts them. */
  nextEvents(): number;
  /** Runs `work` with more real environment variables, which `process.env` cannot set in a thread. */
  withVariables<Result>(variables: Pairs, work: () => Result): Result;
  /** UCP's settings as the environment and UCX's own files have them, as UCX_NAME=value lines. */
  printConfig(): string;
  /** UCX's warnings and errors since the last call. */
  takeLog(): string[];
  statusText(status: number): string;
  /** `settings` are named without `UCX_`. */
  createContext(settings: Pairs, features: number): { id: Id; cuda: boolean; description: string };
  createWorker(context: Id, spinNanoseconds: number): Id;
  workerAddress(worker: Id): Buffer;
  /** A client that does not open as UCX does within `patienceSeconds` is dropped. */
  listen(
    worker: Id,
    host: string,
    port: number,
    patienceSeconds: number,
  ): { id: Id; location: string };
  connect(worker: Id, host: string, port: number): Id;
  connectToWorker(worker: Id, address: Uint8Array): Id;
  /** Any object. A worker or a context lives on until what was made from it is closed too. */
  close(object: Id): void;
  transports(endpoint: Id): string[];
  /** Local and remote, or empty strings. */
  locations(endpoint: Id): [string, string];
  /** On a `numbered` lane a receive fails unless it gets the next message that was sent. */
  openLane(
    endpoint: Id,
    lane: number,
    sendTag: bigint,
    receiveTag: bigint,
    numbered: boolean,
  ): void;
  /** Each message on the lane lands in `buffer`, and is valid only during its event. */
  openStandingReceive(endpoint: Id, lane: number, buffer: Uint8Array, bytes: number): void;
  readonly send: Transfer;
  /** Completes only once the peer has posted its receive. */
  readonly sendConfirmed: Transfer;
  readonly receive: Transfer;
  cancelReceives(endpoint: Id): void;
  flush(endpoint: Id): Submission;
}

export const packageDirectory: URL = new URL("../..", import.meta.url);

export function openAddon(): Addon {
  return loadAddon<Addon>({
    packageDirectory,
    name: "commyard_ucx",
    interfaceVersion: 2,
    exports: [
      "load",
      "start",
      "nextEvents",
      "createContext",
      "createWorker",
      "connect",
      "send",
      "receive",
    ],
  });
}
