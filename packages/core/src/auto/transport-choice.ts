import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { isScheme } from "../address/address.ts";
import { CommError } from "../errors.ts";
import { isRecord } from "../options.ts";

/** The candidate that stands for the connection on which the two ends met. */
export const STAY = "tcp";

/** What each end tells the other in its greeting. */
export interface Offer {
  readonly auto: 1;
  /** Equal at two ends that run on one kernel. */
  readonly host: string;
  /** Best first. */
  readonly schemes: readonly string[];
  /** A setting gave the order. The dialler's order is then used, and otherwise the listener's. */
  readonly ordered: boolean;
}

/** One connection's candidates: which of them to try, in what order, and why each one lost. */
export class TransportChoice {
  readonly offer: Offer;
  /** Whether the peer's offer shows that it runs on this host. */
  sameHost = false;
  readonly #reasons = new Map<string, string>();

  /** `objections` has each scheme, best first, with the reason why this end cannot use it, if any. */
  constructor(objections: ReadonlyMap<string, string | undefined>, ordered: boolean) {
    const schemes = [...objections.keys()].filter((one) => this.#admit(one, objections.get(one)));
    this.offer = { auto: 1, host: (ownHost ??= hostId()), schemes, ordered };
  }

  /** The schemes to try, in order. Both ends get the same list from the two offers. */
  agree(peerOffer: unknown, dialled: boolean): string[] {
    const own = this.offer;
    const peer = parseOffer(peerOffer);
    const [theirs, absence] =
      peer === undefined
        ? [[STAY], "the peer does not use auto://"]
        : [peer.schemes, "the peer does not offer it"];
    this.sameHost = peer?.host === own.host;
    for (const scheme of theirs) {
      if (!own.schemes.includes(scheme)) this.lose(scheme, "no backend here offers it");
    }
    const common = own.schemes.filter((one) =>
      this.#admit(one, theirs.includes(one) ? undefined : absence),
    );
    const ownLeads = dialled ? own.ordered : !peer?.ordered;
    return ownLeads ? common : theirs.filter((scheme) => common.includes(scheme));
  }

  /** Only the first reason for a scheme is kept. */
  lose(scheme: string, reason: string): void {
    if (!this.#reasons.has(scheme)) this.#reasons.set(scheme, reason);
  }

  /** Gives the entries for `comm.info.details`. */
  declare(winner: string): Record<string, string> {
    for (const scheme of this.offer.schemes) this.lose(scheme, `${winner} comes first`);
    this.#reasons.delete(winner);
    const lost = [...this.#reasons].map(([scheme, why]) => [
      `auto.${scheme}`,
      `passed over: ${why}`,
    ]);
    return Object.fromEntries([[`auto.${winner}`, "chosen"], ...lost]) as Record<string, string>;
  }

  noWinner(peerLocation: string): CommError {
    const reasons = [...this.#reasons].map(([scheme, why]) => `\n  ${scheme}: ${why}`);
    return new CommError(
      "ERR_TRANSPORT_REQUIRED",
      `auto:// has no way to talk to ${peerLocation}. Check require and auto.exclude at both ends.${reasons.join("")}`,
    );
  }

  #admit(scheme: string, objection: string | undefined): boolean {
    if (objection !== undefined) this.lose(scheme, objection);
    return objection === undefined;
  }
}

function parseOffer(offer: unknown): Offer | undefined {
  if (!isRecord(offer) || offer.auto !== 1 || !Array.isArray(offer.schemes)) return undefined;
  const schemes = offer.schemes.filter((one) => typeof one === "string" && isScheme(one));
  const host = typeof offer.host === "string" ? offer.host : "";
  return { auto: 1, host, schemes: [...new Set<string>(schemes)], ordered: offer.ordered === true };
}

let ownHost: string | undefined;
const BOOT_ID = "/proc/sys/kernel/random/boot_id";

/** Containers on one host have names of their own, but share the kernel's boot id. */
function hostId(): string {
  return existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "utf8").trim() : hostname();
}
