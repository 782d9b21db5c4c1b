export { attachCluster } from "./attach.ts";
export { joinCluster } from "./join.ts";
export { LocalCluster } from "./launch/local-cluster.ts";
export type { LocalClusterOptions } from "./launch/local-options.ts";
export type { TransportOptions } from "./launch/transport-options.ts";
export { startRendezvous } from "./rendezvous/rendezvous.ts";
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
  MemberComm,
  Progress,
  Rendezvous,
  RendezvousOptions,
  Worker,
  WorkerClass,
  WorkerContext,
  WorkerOptions,
} from "./types.ts";
