import { constants } from "node:os";
import { onAbort } from "@commyard/core/internal";

/** How long a worker has between the first signal and SIGKILL. */
export const GRACE_MS = 5000;
const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** The exit status that a shell reports for a fatal signal. */
export function statusOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** Aborts, with the signal's name as its reason, at the first Ctrl-C or SIGTERM. A second one exits. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => (stop.signal.aborted ? process.exit(statusOf(name)) : stop.abort(name)));
  }
  return stop.signal;
}

/** Makes a signal that the program does not handle run the `exit` hooks before it ends the process. */
export function exitOnSignals(): void {
  for (const name of STOP_SIGNALS) {
    const exit = (): void => {
      if (process.listenerCount(name) === 1) process.exit(statusOf(name));
    };
    // Runs first, since a `once` listener of the program could no longer be counted after it ran.
    process.prependListener(name, exit);
  }
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, () => resolve()));
}
