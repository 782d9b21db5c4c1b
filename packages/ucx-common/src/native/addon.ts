import { loadAddon } from "@commyard/core/backend";

/** Names a native object or request. */
export type Id = number;

/** What a transfer returns: 0 if it is done, a negative UCX status, or the id of its event. */
export type Submission = number;

/** The first of an event's three numbers; native/ucx/events.h says what the others are. */
export const EVENT = { completed: 0, inbox: 1, failed: 2, accepted: 3 } as const;

export interface LoadedLibrary {
  readonly path: string;
  readonly major: number;
  readonly minor: number;
  readonly release: number;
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
  load(file: string): LoadedLibrary;
  /** Once per thread. `onEvents` is never called from inside another of these functions. */
  start(onEvents: (count: number) => void, events: Float64Array): void;
  /** In the microtasks of `onEvents`: spins for the next events as the addon would, and counts them. */
  nextEvents(): number;
  /** Sets or unsets a real environment variable, which `process.env` cannot in a worker thread. */
  setVariable(name: string, value: string | undefined): void;
  /** UCX's warnings and errors since the last call. */
  takeLog(): string[];
  statusText(status: number): string;
  /** `settings` alternates names, without `UCX_`, and values. */
  createContext(settings: readonly string[]): { id: Id; cuda: boolean; description: string };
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
  openLane(endpoint: Id, lane: number, sendTag: bigint, receiveTag: bigint): void;
  /** Each message on the lane lands in `buffer`, and is valid only during its event. */
  openInbox(endpoint: Id, lane: number, buffer: Uint8Array, bytes: number): void;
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
    interfaceVersion: 1,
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
