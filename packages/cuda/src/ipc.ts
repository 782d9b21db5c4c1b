import { setTimeout } from "node:timers/promises";
import { addon } from "./addon.ts";

/** A mapping keeps the peer's memory in use, even after the peer has freed it or died. */
const KEEP_MAPPED_MS = 5000;

let sweeping = false;

/** Maps the memory that another process's ticket names, until no copy has used it for a while. */
export async function mapTicket(ticket: Uint8Array): Promise<void> {
  await addon().mapTicket(ticket);
  // A context that has failed reports that to whoever uses it next.
  if (!sweeping) sweep().catch(() => {});
}

async function sweep(): Promise<void> {
  sweeping = true;
  try {
    do await setTimeout(KEEP_MAPPED_MS, undefined, { ref: false });
    while (await addon().unmapIdleTickets());
  } finally {
    sweeping = false;
  }
}
