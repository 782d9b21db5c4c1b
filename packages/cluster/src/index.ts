export { attachCluster } from "./attach.ts";
export { joinCluster } from "./join.ts";
export { LocalCluster, type LocalClusterOptions } from "./launch/local-cluster.ts";
export type { TransportOptions } from "./launch/transport-options.ts";
export {
  type Rendezvous,
  type RendezvousOptions,
  startRendezvous,
} from "./rendezvous/rendezvous.ts";
export type {
  AttachOptions,
  BarrierOptions,
  Cluster,
  ClusterView,
  ConnectionOptions,
  JoinOptions,
  Launcher,
  MeetingOptions,
  Member,
  Progress,
  Worker,
  WorkerClass,
  WorkerContext,
  WorkerOptions,
} from "./types.ts";
