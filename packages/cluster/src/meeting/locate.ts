import { resolve } from "node:path";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import type { SchedulerFileContents } from "@commyard/dask";
import type { Network } from "../network.ts";
import { RENDEZVOUS_TYPE } from "../rendezvous/messages.ts";
import type { MeetingOptions } from "../types.ts";
import type { Deadline } from "../deadline.ts";
import { greet, type Greeted } from "../greet.ts";

interface Sourced {
  readonly value: string;
  readonly source: string;
}

/** Where the options or the settings say to meet. */
export interface Target {
  readonly address?: Sourced | undefined;
  readonly file?: Sourced | undefined;
}

export interface Search {
  readonly network: Network;
  readonly deadline: Deadline;
  readonly signal: AbortSignal | undefined;
  /** What the user expects of any rendezvous. */
  readonly runId?: string | undefined;
  /** What the launcher gave, which only a rendezvous that belongs to one run must match. */
  readonly launcherRunId?: string | undefined;
}

/** Options replace both settings, so that a site's address does not contradict a program's file. */
export function targetOf(
  { address, schedulerFile }: MeetingOptions,
  { settings }: Network,
): Target {
  const sourced = (value: string | null | undefined, source: string) =>
    value === null || value === undefined ? undefined : { value, source };
  if (address !== undefined || schedulerFile !== undefined) {
    return {
      address: sourced(address, "the options"),
      file: sourced(schedulerFile, "the options"),
    };
  }
  return {
    address: sourced(settings.config.schedulerAddress, settings.sourceOf("scheduler-address")),
    file: sourced(settings.config.schedulerFile, settings.sourceOf("scheduler-file")),
  };
}

/** Connects to the target's rendezvous or scheduler, waiting for its file if need be. */
export async function locate({ address, file }: Target, search: Search): Promise<Greeted> {
  const { network, deadline, signal } = search;
  const reach = (where: string) =>
    greet(network, where, { timeoutMs: deadline.remainingMs, signal });
  if (file === undefined) {
    if (address !== undefined) return reach(address.value);
    throw new CommError(
      "ERR_BAD_CONFIG",
      'Nothing says where the cluster meets. Give a scheduler address or a scheduler file, or start the program with "commyard launch".',
    );
  }

  // Loaded only here: a worker that is given an address starts sooner without it.
  const { findScheduler } = await import("@commyard/dask");
  const path = resolve(file.value);
  const found = await findScheduler(path, {
    ...network.control,
    timeoutMs: deadline.remainingMs,
    signal,
    reject: (contents) => objectionTo(contents, search),
  });
  if (address === undefined || address.value === found.address) return reach(found.address);

  // Two spellings may name one peer.
  const given = await greet(network, address.value, {
    timeoutMs: 1000,
    answerMs: 10_000,
    signal,
  }).catch(() => signal?.throwIfAborted());
  if (given !== undefined && given.identity.id === found.identity.id) return given;
  given?.comm.abort();
  throw new CommError(
    "ERR_BAD_CONFIG",
    `The scheduler address ${quote(address.value)} (from ${address.source}) and the scheduler file ${quote(path)} ` +
      `(from ${file.source}), which names ${quote(found.address)}, disagree. Leave one out.`,
  );
}

function objectionTo(contents: SchedulerFileContents, search: Search): string | undefined {
  if (contents.type !== RENDEZVOUS_TYPE) return undefined;
  const expected = search.runId ?? (contents.exclusive === true ? search.launcherRunId : undefined);
  if (expected === undefined || contents.run_id === expected) return undefined;
  return `it belongs to the run ${quote(String(contents.run_id))}, and this process to ${quote(expected)}`;
}
