import { checkOptions, RULES } from "@commyard/core/internal";
import { CONNECTION_RULES, COUNT, PORT, TEXT } from "../rules.ts";
import type { Rendezvous, RendezvousOptions } from "../types.ts";

const OPTIONS = {
  ...CONNECTION_RULES,
  host: TEXT,
  port: PORT,
  schedulerFile: TEXT,
  runId: TEXT,
  ownSecret: RULES.flag,
  size: COUNT,
  onProgress: RULES.function,
};

export async function startRendezvous(options: RendezvousOptions = {}): Promise<Rendezvous> {
  checkOptions("startRendezvous()", options, OPTIONS);
  // Most processes that import this package host no rendezvous.
  return (await import("./server.ts")).openRendezvous(options, false);
}
