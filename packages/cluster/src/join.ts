import { hostname } from "node:os";
import { CommError, type Listener } from "@commyard/core";
import { codeOf, messageOf } from "@commyard/core/backend";
import { checkOptions, type Rule, RULES } from "@commyard/core/internal";
import { firstVisibleDevice, warnIfGpuShared } from "./member-gpu.ts";
import { Incoming } from "./incoming.ts";
import { readLaunchDefaults } from "./launch-defaults.ts";
import { locate, type Located, type Target, targetOf } from "./meeting/locate.ts";
import { Meeting } from "./meeting/meeting.ts";
import { LISTENER_FEATURES } from "./member-comm.ts";
import { ClusterMember } from "./member.ts";
import { Network } from "./network.ts";
import { COUNT, DEFAULT_TIMEOUT_MS, MEETING_RULES, RANK, TEXT, withoutUndefined } from "./rules.ts";
import { type Place, placeOf } from "./place.ts";
import type { Cluster, JoinOptions, Rendezvous, WorkerClass } from "./types.ts";
import { Deadline, ignore } from "./deadline.ts";
import { clusterError } from "./wording.ts";

const OPTIONS: Record<keyof JoinOptions, Rule> = {
  ...MEETING_RULES,
  rank: RANK,
  size: COUNT,
  host: TEXT,
  hostRendezvous: RULES.flag,
  ownSecret: RULES.flag,
  nthreads: COUNT,
  workerClass: ["a class or module#export", (value) => RULES.function[1](value) || TEXT[1](value)],
  workerOptions: RULES.object,
  onComm: RULES.function,
};

/**
 * Makes this process a member of a cluster, and resolves once every member has joined. Under
 * `commyard launch`, srun or mpirun it needs no options.
 */
export async function joinCluster(given: JoinOptions = {}): Promise<Cluster> {
  checkOptions("joinCluster()", given, OPTIONS);
  const { gpu: placedGpu, showProgress, ...defaults } = readLaunchDefaults();
  const options: JoinOptions = { ...defaults, ...withoutUndefined(given) };
  const { signal, nthreads = 1, workerOptions = {} } = options;
  const deadline = new Deadline(options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const network = new Network(options);
  const named = targetOf(options, network);
  const mayHost = options.hostRendezvous !== false && named.address === undefined;
  const place = placeOf(options, mayHost);
  const target = mayHost ? withLaunchersFile(named, place, options) : named;
  const Class = await workerClassOf(options);
  const onProgress =
    options.onProgress ??
    (showProgress === true && (place.rank ?? 0) === 0
      ? (await import("./launch/progress.ts")).progressPrinter(place.launcher)
      : undefined);

  const incoming = new Incoming();
  let hosted: Rendezvous | undefined;
  let peer: Located | undefined;
  let listener: Listener | undefined;
  let meeting: Meeting | undefined;
  let member: ClusterMember | undefined;
  try {
    if (mayHost) hosted = await hostIfFirst(target, place, options, network);
    const search = { network, deadline, signal, runId: options.runId, launcherRunId: place.runId };
    peer = await locate(
      hosted ? { address: { value: hosted.address, source: "rank 0" } } : target,
      search,
    ).catch((error: unknown) => {
      throw mayHost && !hosted ? explainMissingHost(error, place) : error;
    });
    const at = await network.listenAddress({ host: options.host, near: peer.address });
    listener = await network.registry.listen(at, incoming.receive, {
      ...peer.network.data,
      features: LISTENER_FEATURES,
      signal,
    });
    meeting = await Meeting.at(peer, { ...options, onProgress });
    await meeting.enter(
      {
        op: "join",
        details: {
          address: listener.contactAddress,
          host: hostname(),
          pid: process.pid,
          gpu: placedGpu ?? firstVisibleDevice(),
          nthreads,
        },
        rank: place.rank ?? null,
        size: place.size ?? null,
        runId: options.runId ?? place.runId ?? null,
        wantsProgress: onProgress !== undefined,
      },
      { signal, timeoutMs: deadline.remainingMs },
    );
    const rank = meeting.rank ?? 0;
    const { launcher } = place;
    // `launch --workers` and `LocalCluster` have already warned of shared GPUs.
    if (placedGpu !== undefined && launcher !== "commyard") warnIfGpuShared(meeting.members, rank);
    member = new ClusterMember({
      meeting,
      network: peer.network,
      listener,
      incoming,
      hosted,
      rank,
      launcher,
      nthreads,
      workerOptions,
    });
    await member.start(Class, options.onComm);
    return member;
  } catch (error) {
    if (member !== undefined) await member.close().catch(ignore);
    else {
      incoming.close(error as Error);
      if (meeting === undefined) peer?.comm.abort();
      await Promise.allSettled([listener?.close(), meeting?.leave()]);
      await hosted?.close().catch(ignore);
    }
    throw error;
  }
}

async function workerClassOf({ workerClass }: JoinOptions): Promise<WorkerClass | undefined> {
  if (typeof workerClass !== "string") return workerClass;
  return (await import("./worker-class.ts")).loadWorkerClass(workerClass);
}

/** A launcher's processes share a working directory and a run id, which is enough to name a file. */
function withLaunchersFile(target: Target, place: Place, options: JoinOptions): Target {
  if (target.file !== undefined || place.rank === undefined) return target;
  const runId = options.runId ?? place.runId;
  if (runId === undefined) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `Rank ${place.rank} (from ${place.launcher}) has no run id to name a scheduler file by. Give a scheduler file that every host can read.`,
    );
  }
  return { file: { value: `.commyard-${encodeURIComponent(runId)}.json`, source: "the run id" } };
}

async function hostIfFirst(
  { file }: Target,
  place: Place,
  { host, runId = place.runId, ownSecret = true, registry, config, signal }: JoinOptions,
  network: Network,
): Promise<Rendezvous | undefined> {
  if (place.spansHosts === true && host === undefined && !network.hasInterface) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `The launcher (${place.launcher}) spreads this job over several hosts, but it would listen on loopback. Name the network to use, as in --interface ib0.`,
    );
  }
  if (place.rank !== 0 || file === undefined) return undefined;
  const { openUnlessServed } = await import("./rendezvous/server.ts");
  return openUnlessServed(
    { schedulerFile: file.value, host, runId, ownSecret, registry, config, signal },
    true,
  );
}

function explainMissingHost(error: unknown, { rank }: Place): unknown {
  if (codeOf(error) !== "ERR_CONNECT_TIMEOUT" || rank === 0) return error;
  return clusterError(
    rank === undefined
      ? `No launcher gave this process a rank, so it hosts no rendezvous, and it found none. ${messageOf(error)}`
      : `Missing: rank 0, which hosts the rendezvous. ${messageOf(error)}`,
    error,
  );
}
