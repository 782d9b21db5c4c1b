import { isRecord, type Rule } from "@commyard/core/internal";
import { COUNT, RANK } from "../rules.ts";
import type { Member, Progress } from "../types.ts";

/** The `type` in a rendezvous's identity and scheduler file. A Dask scheduler's is `Scheduler`. */
export const RENDEZVOUS_TYPE = "Rendezvous";
/** The call that turns a connection into a stream of requests and notices. */
export const MEET = "commyard_meet_v1";
/** Start-up counts as the first barrier. */
export const START_UP = 0;

export type MemberDetails = Omit<Member, "rank" | "state">;

export interface JoinRequest {
  readonly op: "join";
  readonly details: MemberDetails;
  readonly rank: number | null;
  readonly size: number | null;
  readonly runId: string | null;
  readonly wantsProgress: boolean;
}

/** From a member or a watcher to its group. */
export type Request =
  | JoinRequest
  | { readonly op: "watch" }
  | { readonly op: "arrive" | "overdue"; readonly barrier: number }
  | { readonly op: "leave" };

export type Departure = readonly [rank: number, state: "left" | "lost"];

/** From a group to a member or a watcher. */
export type Notice =
  | ({ readonly op: "progress" } & Progress)
  | {
      readonly op: "formed";
      /** Null for a watcher. */
      readonly rank: number | null;
      readonly size: number;
      /** Whether more may join. */
      readonly open: boolean;
      /** The members as JSON, so that it is encoded once and not once for each of them. */
      readonly roster: Uint8Array;
    }
  | { readonly op: "joined"; readonly member: Member }
  | { readonly op: "departed"; readonly departures: readonly Departure[] }
  | { readonly op: "released"; readonly barrier: number }
  | { readonly op: "failed"; readonly barrier: number; readonly reason: string }
  | { readonly op: "closed" };

/** Checks a peer's request and copies only its known fields. Undefined if it is invalid. */
export function parseRequest(message: unknown): Request | undefined {
  if (!isRecord(message)) return undefined;
  const { op, barrier } = message;
  if (op === "join") return parseJoin(message);
  if (op === "watch" || op === "leave") return { op };
  if ((op === "arrive" || op === "overdue") && isWhole(barrier)) return { op, barrier };
  return undefined;
}

function parseJoin(message: Readonly<Record<string, unknown>>): JoinRequest | undefined {
  if (!isRecord(message.details)) return undefined;
  const { address, host, pid, gpu, nthreads } = message.details;
  const { rank, size, runId, wantsProgress } = message;
  const valid =
    isShortText(address) &&
    isShortText(host) &&
    isWhole(pid) &&
    (gpu === null || isShortText(gpu)) &&
    isWhole(nthreads) &&
    isNullOr(RANK, rank) &&
    isNullOr(COUNT, size) &&
    (runId === null || isShortText(runId));
  if (!valid) return undefined;
  const details = { address, host, pid, gpu, nthreads };
  return { op: "join", details, rank, size, runId, wantsProgress: wantsProgress === true };
}

function isShortText(value: unknown): value is string {
  return typeof value === "string" && value.length <= 1024;
}

function isWhole(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

function isNullOr([, accepts]: Rule, value: unknown): value is number | null {
  return value === null || accepts(value);
}
