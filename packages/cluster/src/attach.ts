import { clearTimeout, setTimeout } from "node:timers";
import { quote } from "@commyard/core/backend";
import { checkOptions, deferred, waitFor } from "@commyard/core/internal";
import { locate, targetOf } from "./meeting/locate.ts";
import { Meeting } from "./meeting/meeting.ts";
import { Network } from "./network.ts";
import { COUNT, DEFAULT_TIMEOUT_MS, MEETING_RULES } from "./rules.ts";
import type { AttachOptions, ClusterView } from "./types.ts";
import { View } from "./view.ts";
import { Deadline } from "./deadline.ts";
import { clusterError } from "./wording.ts";

/** Reaches a running cluster without becoming a member. Closing the view leaves it running. */
export async function attachCluster(options: AttachOptions = {}): Promise<ClusterView> {
  checkOptions("attachCluster()", options, { ...MEETING_RULES, workers: COUNT });
  const network = new Network(options);
  const { signal, runId, workers = 0 } = options;
  const deadline = new Deadline(options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const peer = await locate(targetOf(options, network), { network, deadline, signal, runId });
  const meeting = await Meeting.at(peer, options);
  try {
    await meeting.enter({ op: "watch" }, { signal, timeoutMs: deadline.remainingMs });
    await untilPresent(meeting, workers, deadline, signal);
    return new View(meeting, peer.network);
  } catch (error) {
    await meeting.leave();
    throw error;
  }
}

async function untilPresent(
  meeting: Meeting,
  wanted: number,
  deadline: Deadline,
  signal: AbortSignal | undefined,
): Promise<void> {
  const enough = deferred();
  const present = () => meeting.members.filter(({ state }) => state === "present").length;
  const giveUp = (why: string): void =>
    enough.reject(
      clusterError(
        `The cluster at ${quote(meeting.address)} has ${present()}/${wanted} workers, and ${why}.`,
      ),
    );
  const check = (): void => {
    if (present() >= wanted) enough.resolve();
    else if (meeting.ending !== undefined) giveUp(meeting.ending);
  };
  const timer = setTimeout(
    giveUp,
    deadline.remainingMs,
    "time ran out. Start more, or allow more time",
  );
  meeting.observers.add(check);
  check();
  try {
    await waitFor(enough.promise, "Waiting for workers", signal);
  } finally {
    clearTimeout(timer);
    meeting.observers.delete(check);
  }
}
