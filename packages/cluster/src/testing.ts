import { CommError } from "@commyard/core";
import { quote } from "@commyard/core/backend";
import { checkOptions, parseAddress, warn } from "@commyard/core/internal";
import { attachCluster } from "./attach.ts";
import { LocalCluster } from "./launch/local-cluster.ts";
import { LOCAL_CLUSTER_RULES, type LocalClusterOptions } from "./launch/local-options.ts";
import type { ClusterView } from "./types.ts";

export interface TestCluster extends ClusterView {
  /** True if it was already running, in which case `close` leaves it so. */
  readonly attached: boolean;
}

const DEFAULT_WORKERS = 2;
/** The options that mean something for a cluster that is already running. */
const WHEN_ATTACHED = new Set([
  "protocol",
  "workers",
  "config",
  "timeoutMs",
  "signal",
  "onProgress",
  "onDeparture",
]);

/**
 * A cluster for a test, under any runner. With `SCHEDULER_FILE` set it attaches to that cluster;
 * otherwise it starts a local one, of two workers unless told, which `close` stops.
 */
export async function testCluster(options: LocalClusterOptions = {}): Promise<TestCluster> {
  checkOptions("testCluster()", options, LOCAL_CLUSTER_RULES);
  const schedulerFile = process.env.SCHEDULER_FILE;
  if (schedulerFile === undefined || schedulerFile === "") {
    const workers =
      options.workers ?? (options.CUDA_VISIBLE_DEVICES === undefined ? DEFAULT_WORKERS : undefined);
    return Object.assign(await LocalCluster.start({ ...options, workers }), { attached: false });
  }

  const { protocol, workers, config, timeoutMs, signal, onProgress, onDeparture } = options;
  const unused = Object.entries(options).flatMap(([name, value]) =>
    value === undefined || WHEN_ATTACHED.has(name) ? [] : name,
  );
  if (unused.length > 0) {
    warn({
      code: "COMMYARD_SETTING_UNUSED",
      subject: unused.join(),
      message: `SCHEDULER_FILE names a cluster that is already running, so testCluster() cannot apply ${unused.join(", ")}.`,
    });
  }
  const view = await attachCluster({
    schedulerFile,
    workers,
    config,
    timeoutMs,
    signal,
    onProgress,
    onDeparture,
  });
  const { scheme = "" } = parseAddress(view.members[0]?.address ?? view.address);
  const asked = String(protocol ?? scheme)
    .toLowerCase()
    .replaceAll("://", "")
    .split(/\s*,\s*/);
  if (asked.includes(scheme)) return Object.assign(view, { attached: true });
  await view.close();
  throw new CommError(
    "ERR_BAD_CONFIG",
    `The test asks for ${asked.join(" or ")}://, but the cluster in SCHEDULER_FILE (${quote(schedulerFile)}) uses ${scheme}://. Unset the variable, or start that cluster with the other protocol.`,
  );
}
