import type { Profile } from "../protocol.ts";
import type { OutgoingCall } from "./outgoing-call.ts";

/** Follows what a server has and says, for a balancer. See "Balancing" in the protocol. */
export interface Watcher {
  readonly isOccupied: boolean;
  given(call: OutgoingCall): void;
  /** The server never gets the call. */
  withdrawn(id: number): void;
  /** The call occupies the server no longer. */
  finished(id: number): void;
  free(lastId: number, isNotifying: boolean): void;
  probed(profile: Profile): void;
  /** Offers it a call that the server never started. Gives whether it has taken the call. */
  takeBack(call: OutgoingCall, wasRefused: boolean): boolean;
  /** Follows each of the others, once calls may be started. */
  changed(): void;
}
