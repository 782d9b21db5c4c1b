import type { WaitOptions } from "@commyard/core";
import { checkOptions, CONNECTION_RULES, COUNT, FUNCTION, PORT, TEXT } from "../options.ts";
import type { ConnectionOptions, Member, Progress } from "../types.ts";

export interface RendezvousOptions extends ConnectionOptions {
  /** The default is the `interface` setting, or loopback. */
  readonly host?: string | undefined;
  readonly port?: number | undefined;
  /** Written once the listener is ready, and removed at the end if it is still this one's. */
  readonly schedulerFile?: string | undefined;
  /** Goes into the scheduler file. Random by default. */
  readonly runId?: string | undefined;
  /** How many members make a cluster. By default the first to join says. */
  readonly size?: number | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** Tells processes each other's addresses, and runs their barriers. It carries none of their data. */
export interface Rendezvous extends AsyncDisposable {
  readonly address: string;
  readonly runId: string;
  /** Who has joined the cluster of that name so far. */
  members(name?: string): readonly Member[];
  /** Tells the members that the cluster has ended. Comms between them stay open. */
  close(options?: WaitOptions): Promise<void>;
}

const RULES = {
  ...CONNECTION_RULES,
  host: TEXT,
  port: PORT,
  schedulerFile: TEXT,
  runId: TEXT,
  size: COUNT,
  onProgress: FUNCTION,
};

export async function startRendezvous(options: RendezvousOptions = {}): Promise<Rendezvous> {
  checkOptions("startRendezvous()", options, RULES);
  // Most processes that import this package host no rendezvous.
  return (await import("./server.ts")).openRendezvous(options, false);
}
