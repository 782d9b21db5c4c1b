// The subjects that need nothing beyond this package.
import type { SubjectSpec } from "../subject.ts";
import type { CommyardOptions } from "./commyard.ts";

const urlOf = (file: string): string => new URL(file, import.meta.url).href;

export function commyardSubject(name: string, options: CommyardOptions): SubjectSpec {
  return { name, moduleUrl: urlOf("commyard.js"), options };
}

export const NET_MSGPACK: SubjectSpec = {
  name: "node:net",
  moduleUrl: urlOf("net.js"),
  options: { codec: "msgpack" },
  nodePeer: true,
};

/** Bulk bytes travel bare, so there it would be the subject above again. */
export const NET_JSON: SubjectSpec = {
  name: "node:net+json",
  moduleUrl: urlOf("net.js"),
  options: { codec: "json" },
  nodePeer: true,
  workloads: ["mix", "first", "rate"],
};

export const FORK: SubjectSpec = {
  name: "fork",
  moduleUrl: urlOf("fork.js"),
  nodePeer: true,
  startsProcesses: true,
  workloads: ["mix", "first", "rate", "bulk"],
};
