import { resolve } from "node:path";
import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import {
  findOwner,
  greet,
  type Greeted,
  type SchedulerFileContents,
} from "@commyard/dask/internal";
import type { Network } from "../network.ts";
import { secretAt } from "../own-secret.ts";
import { RENDEZVOUS_TYPE } from "../rendezvous/messages.ts";
import type { MeetingOptions } from "../types.ts";
import type { Deadline } from "../deadline.ts";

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
  /** The user's run id, which every rendezvous must match. */
  readonly runId?: string | undefined;
  /** The launcher's run id, which only a rendezvous in a rank 0 must match. */
  readonly launcherRunId?: string | undefined;
}

/** A rendezvous or scheduler that has answered. */
export interface Located extends Greeted {
  /** The search's network, with the cluster's own secret if it has one. */
  readonly network: Network;
}

/**
 * Either option replaces both settings, so that a site's address cannot contradict a program's
 * file.
 */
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
export async function locate({ address, file }: Target, search: Search): Promise<Located> {
  const { deadline, signal } = search;
  const limits = { timeoutMs: deadline.remainingMs, signal };
  if (file === undefined) {
    if (address === undefined) {
      throw new CommError(
        "ERR_BAD_CONFIG",
        'Nothing says where the cluster meets. Give a scheduler address or a scheduler file, or start the program with "commyard launch".',
      );
    }
    const network = search.network.withOwnSecret(secretAt(address.value));
    return { ...(await greet(address.value, { ...network.control, ...limits })), network };
  }

  const path = resolve(file.value);
  const found = await findOwner(path, {
    ...search.network.control,
    ...limits,
    reject: (contents) => describeOtherRun(contents, search),
  });
  const network = search.network.withOwnSecret(found.secret);
  if (address === undefined || address.value === found.address) return { ...found, network };

  // Two spellings may name one peer.
  found.comm.abort();
  const given = await greet(address.value, {
    ...network.control,
    timeoutMs: 1000,
    handshakeTimeoutMs: 10_000,
    signal,
  }).catch(() => signal?.throwIfAborted());
  if (given !== undefined && given.identity.id === found.identity.id) return { ...given, network };
  given?.comm.abort();
  throw new CommError(
    "ERR_BAD_CONFIG",
    `The scheduler address ${quote(address.value)} (from ${address.source}) and the scheduler file ${quote(path)} ` +
      `(from ${file.source}), which names ${quote(found.address)}, disagree. Leave one out.`,
  );
}

function describeOtherRun(contents: SchedulerFileContents, search: Search): string | undefined {
  if (contents.type !== RENDEZVOUS_TYPE) return undefined;
  const expected = search.runId ?? (contents.exclusive === true ? search.launcherRunId : undefined);
  if (expected === undefined || contents.run_id === expected) return undefined;
  return `it belongs to the run ${quote(String(contents.run_id))}, and this process to ${quote(expected)}`;
}
