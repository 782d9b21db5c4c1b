import type { Config } from "../config/types.ts";
import type { Link, LinkRequest } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import type { ProtocolTerms } from "../registry/manifest.ts";
import { knownShortfall, type Route } from "../route.ts";
import { missingTransports, shortfall } from "../transports.ts";
import { STAY } from "./transport-choice.ts";

/** What auto:// needs of its registry, under the settings of one `connect` or `listen`. */
export interface Protocols {
  /** The protocols whose manifests have `auto`, by scheme. */
  readonly volunteers: ReadonlyMap<string, ProtocolTerms>;
  /** Where two ends meet: `tls` if the settings ask for it, and otherwise `tcp`. */
  readonly meetingScheme: string;
  /** Starts the backend that serves a scheme. */
  open(scheme: string): Promise<Route>;
}

/** The backends that this end could move a connection to. */
export class Candidates {
  readonly config: Config;
  readonly hostname: string | undefined;
  /** The connections on which the ends meet come from this route. */
  readonly meeting: Route;
  readonly #protocols: Protocols;

  constructor(protocols: Protocols, meeting: Route, { config, hostname }: LinkRequest) {
    this.#protocols = protocols;
    this.meeting = meeting;
    this.config = config;
    this.hostname = hostname;
  }

  /** Each scheme, best first, with what rules it out before anything is tried, if anything does. */
  objections(meetingLink?: Link): Map<string, string | undefined> {
    const { volunteers } = this.#protocols;
    const { order, exclude } = this.config.auto;
    const objectionTo = (scheme: string): string | undefined => {
      const terms = volunteers.get(scheme);
      if (exclude.includes(scheme)) return "auto.exclude names it";
      if (scheme === STAY) return meetingLink && this.shortfallOf(meetingLink);
      if (terms === undefined) return "no backend here offers it";
      if (terms.encrypted || !this.meeting.terms.encrypted) return undefined;
      // Certificates need encryption only between hosts. require-encryption needs it everywhere.
      return terms.auto?.sameHost && !this.config.requireEncryption
        ? undefined
        : "it does not encrypt";
    };
    const rankOf = (scheme: string): number => volunteers.get(scheme)?.auto?.rank ?? 0;
    const byRank = [STAY, ...volunteers.keys()].sort((a, b) => rankOf(b) - rankOf(a));
    return new Map([...order, ...byRank].map((scheme) => [scheme, objectionTo(scheme)]));
  }

  /** Starts a candidate's backend. Throws the reason if it cannot serve this connection. */
  async start(scheme: string, sameHost: boolean): Promise<Route> {
    const wanted = this.#protocols.volunteers.get(scheme)?.auto;
    if (wanted?.sameHost && !sameHost) throw new Error("the peer is on another host");
    const route = await this.#protocols.open(scheme);
    if (wanted?.transports === undefined) return route;
    const has = [route.backend.describe?.().transports ?? []].flat();
    const missing = missingTransports(wanted.transports, has, route.context.transportFamilies);
    if (missing.length < wanted.transports.length) return route;
    throw new Error(
      `it has none of ${missing.join(", ")}, but only ${has.join(", ") || "nothing"}`,
    );
  }

  /** How a link falls short of the `require` setting, if it does. */
  shortfallOf(link: Link): string | undefined {
    const lack = shortfall(link.describe().transports, this.meeting.context);
    return lack && `it runs ${lack}`;
  }

  /** Throws if no candidate can meet `require`, since a listener would then drop every client. */
  async checkRequire(): Promise<void> {
    if (shortfall([], this.meeting.context) === undefined) return;
    let reasons = "";
    for (const [scheme, objection] of this.objections()) {
      const reason = objection ?? (await this.#obstacleTo(scheme).catch(messageOf));
      if (reason === undefined) return;
      reasons += `\n  ${scheme}: ${reason}`;
    }
    throw new CommError(
      "ERR_TRANSPORT_REQUIRED",
      `auto:// has no way to meet "require". Check its spelling, and auto.exclude.${reasons}`,
    );
  }

  async #obstacleTo(scheme: string): Promise<string | undefined> {
    const lack = knownShortfall(scheme === STAY ? this.meeting : await this.start(scheme, true));
    return lack && `it runs ${lack}`;
  }
}
