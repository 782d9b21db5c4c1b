import type { Comm } from "@commyard/core";
import type { Member, MemberComm } from "./types.ts";
import { describeMember } from "./wording.ts";

const SESSION = Symbol.for("commyard.session.v2");

/** The handshake feature in which a dialling member gives its rank. */
const RANK_FEATURE = "cluster.rank";

/**
 * A listener starts before it has a rank. It need not send one, since the dialler chose it by rank.
 */
export const LISTENER_FEATURES = { [RANK_FEATURE]: true };

export function diallerFeatures(rank: number | null): Record<string, number> {
  return rank === null ? {} : { [RANK_FEATURE]: rank };
}

/** The rank that the dialler of an accepted comm gave. */
export function diallerRank(comm: Comm): number | undefined {
  const rank = comm.info.features[RANK_FEATURE];
  return typeof rank === "number" && Number.isInteger(rank) && rank >= 0 ? rank : undefined;
}

/** Adds `peerRank`, and makes the comm's errors name the member and not only its port. */
export function withPeerRank(
  comm: Comm,
  peerRank: number | undefined,
  members: readonly Member[],
): MemberComm {
  const session = (comm as { [SESSION]?: { peerName: string } })[SESSION];
  if (session !== undefined && peerRank !== undefined) {
    const member = members[peerRank];
    session.peerName = member === undefined ? `rank ${peerRank}` : describeMember(member);
  }
  return Object.assign(comm, { peerRank });
}
