// A program that awaits a write before it reads, toward peers that do the same, waits for ever once
// the queues are full. No one comm shows that, so the comms of a thread are watched together.
import { clearInterval, setInterval } from "node:timers";
import { warn } from "../diagnostics.ts";

const CHECK_MS = 2000;

/** Each entry says whether it was already there at the last check. */
const fullInboxes = new Map<object, boolean>();
const pendingWrites = new Map<object, boolean>();
let timer: NodeJS.Timeout | undefined;

export function noteFull(inbox: object): void {
  if (!fullInboxes.has(inbox)) fullInboxes.set(inbox, false);
  timer ??= setInterval(check, CHECK_MS).unref();
}

export function noteRead(inbox: object): void {
  if (fullInboxes.size > 0) fullInboxes.delete(inbox);
}

export function noteWriting(outbox: object, isPending: boolean): void {
  if (isPending) pendingWrites.set(outbox, false);
  else pendingWrites.delete(outbox);
}

/** Says whether any has lasted since the check before. */
function age(entries: Map<object, boolean>): boolean {
  const hasOld = [...entries.values()].includes(true);
  for (const key of entries.keys()) entries.set(key, true);
  return hasOld;
}

function check(): void {
  const [isUnread, isBlocked] = [age(fullInboxes), age(pendingWrites)];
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
