// A program that awaits a write before it reads, toward peers that do the same, waits for ever once
// the queues are full. No one comm shows that, so the comms of a thread are watched together.
import { clearInterval, setInterval } from "node:timers";
import { warn } from "../diagnostics.ts";

const CHECK_MS = 2000;

/** Each entry says whether it was already there at the last check. */
const fullInboxes = new Map<object, boolean>();
/** Counts of the writes that a link holds: from before the last check, and from since. */
let oldWrites = 0;
let newWrites = 0;
let checks = 0;
let timer: NodeJS.Timeout | undefined;

export function noteFull(inbox: object, isFull: boolean): void {
  if (!isFull) return void fullInboxes.delete(inbox);
  if (!fullInboxes.has(inbox)) fullInboxes.set(inbox, false);
  timer ??= setInterval(check, CHECK_MS).unref();
}

/** Give the result to `noteWritten`. */
export function noteWriting(): number {
  newWrites++;
  return checks;
}

export function noteWritten(begunAt: number): void {
  if (begunAt === checks) newWrites--;
  else oldWrites--;
}

function check(): void {
  const isUnread = [...fullInboxes.values()].includes(true);
  const isBlocked = oldWrites > 0;
  for (const inbox of fullInboxes.keys()) fullInboxes.set(inbox, true);
  oldWrites += newWrites;
  newWrites = 0;
  checks++;
  if (isUnread && isBlocked) {
    warn({
      code: "COMMYARD_WRITE_STALLED",
      message:
        "A write has waited for seconds while this process leaves a full receive queue unread. If " +
        "the peers also write before they read, none can go on. Read while writing, as in " +
        "Promise.all([comm.write(message), other.read()]), or raise limits.receive-queue.",
    });
  }
  if (fullInboxes.size > 0) return;
  clearInterval(timer);
  timer = undefined;
}
