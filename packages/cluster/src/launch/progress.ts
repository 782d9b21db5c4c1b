import { clearTimeout, setTimeout } from "node:timers";
import type { Progress } from "../types.ts";

const TERMINAL_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 1000;

export function say(text: string): void {
  process.stderr.write(`commyard: ${text}\n`);
}

/** Prints `57/80 joined` on stderr: the latest count at intervals, and the last one at once. */
export function progressPrinter(launcher?: string): (progress: Progress) => void {
  const { isTTY } = process.stderr;
  let timer: NodeJS.Timeout | undefined;
  let latest: Progress;
  function print(): void {
    clearTimeout(timer);
    timer = undefined;
    const { joined, size } = latest;
    const line = `${joined}/${size} joined${launcher === undefined ? "" : ` (ranks from ${launcher})`}`;
    // The cursor goes back to the start, so that whatever comes next overwrites the count.
    if (isTTY && joined < size) process.stderr.write(`commyard: ${line}\u001B[K\r`);
    else say(line);
  }
  return (progress) => {
    latest = progress;
    if (progress.joined === progress.size) print();
    else timer ??= setTimeout(print, isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS).unref();
  };
}
