import { loadSatisfies } from "../../libraries.cjs";
import { nearest } from "../config/nearest.ts";
import type { Settings } from "../config/settings.ts";
import { CONTRACT_VERSION } from "../contract.ts";
import { warn } from "../diagnostics.ts";
import { CommError, type CommErrorCode, quote } from "../errors.ts";
import type { Catalog } from "./catalog.ts";
import type { Declaration } from "./declaration.ts";
import { FIRST_PARTY_BACKENDS, isBuiltInScheme, whyNotHere } from "./first-party.ts";
import type { ProtocolTerms } from "./manifest.ts";
import type { Candidate, Resolution } from "./types.ts";

/** A backend's offer to serve one protocol. */
interface Claim {
  readonly declaration: Declaration;
  readonly terms: ProtocolTerms;
}

export interface Choice extends Claim {
  readonly resolution: Resolution;
}

/** The outcome for one protocol. The candidates are known even when none of them can serve. */
export type Verdict =
  | Choice
  | { readonly error: CommError; readonly candidates: readonly Candidate[] };

/** The claims to a protocol, highest priority first. */
function claimsTo(protocol: string, declarations: readonly Declaration[]): Claim[] {
  return declarations
    .flatMap((declaration) => {
      const terms = declaration.protocols.get(protocol);
      return terms === undefined ? [] : [{ declaration, terms }];
    })
    .sort((a, b) => b.terms.priority - a.terms.priority);
}

/**
 * The claims that count. A package that only came along with a library serves a built-in scheme
 * only when it is pinned, and one from deep in the tree yields to any that is nearer.
 */
function eligible(protocol: string, claims: readonly Claim[], pin: string | undefined): Claim[] {
  const named = claims.filter(
    ({ declaration }) => pin === undefined || [declaration.name, declaration.package].includes(pin),
  );
  const asked = named.filter(({ declaration }) => declaration.reach === "asked");
  const pinsOurs = FIRST_PARTY_BACKENDS.some(({ name }) => name === pin);
  if (isBuiltInScheme(protocol) && (pin === undefined || pinsOurs)) return asked;
  const near = named.filter(({ declaration }) => declaration.reach !== "deep");
  return near.length > 0 ? near : named;
}

function pinOf(protocol: string, { config }: Settings): string | undefined {
  return Object.hasOwn(config.backends, protocol) ? config.backends[protocol] : undefined;
}

/**
 * Has the catalog read the whole dependency graph if a call needs a package that is not nearby.
 * commyard's own packages are found by name in all the usual layouts, so one that is absent causes
 * no search while the call has another protocol to fall back on.
 */
export function searchFor(schemes: readonly string[], catalog: Catalog, settings: Settings): void {
  const { declarations } = catalog;
  const pins = settings.config.backends;
  const unserved = [...new Set([...schemes, ...Object.keys(pins)])].filter(
    (scheme) =>
      eligible(scheme, claimsTo(scheme, declarations), pinOf(scheme, settings)).length === 0,
  );
  const needsThirdParty = (scheme: string): boolean => {
    const pin = pinOf(scheme, settings);
    if (pin === undefined) return !isBuiltInScheme(scheme);
    return !FIRST_PARTY_BACKENDS.some((known) => [known.name, known.package].includes(pin));
  };
  if (unserved.some(needsThirdParty) || schemes.every((scheme) => unserved.includes(scheme))) {
    catalog.searchAll();
  }
}

/** Decides which backend serves a protocol, from the declarations alone. A layer leaves itself out. */
export async function judge(
  protocol: string,
  catalog: Catalog,
  settings: Settings,
  layer?: Declaration,
): Promise<Verdict> {
  const declarations = catalog.declarations.filter((declaration) => declaration !== layer);
  const claims = claimsTo(protocol, declarations);
  const absent = catalog.absentBackends
    .filter(({ protocols }) => protocols.includes(protocol))
    .map(({ name, package: packageName }) => ({
      backend: name,
      package: packageName,
      status: "absent" as const,
      reason: `${packageName} is not installed`,
    }));

  const pinKey = `backends.${protocol}`;
  const chosen = pinOf(protocol, settings);
  const pin = layer && [layer.name, layer.package].includes(chosen) ? undefined : chosen;
  const pinned = pin && `${pinKey} pins it to ${quote(pin)} (from ${settings.sourceOf(pinKey)})`;
  const contenders = eligible(protocol, claims, pin);
  const best = contenders[0]?.terms.priority;
  const leaders = contenders.filter(({ terms }) => pinned || terms.priority === best);
  const unasked = pinned ? [] : claims.filter((claim) => !contenders.includes(claim));
  const howToAsk = ({ declaration }: Claim) =>
    `${declaration.label} offers it too, but only came with another package. ` +
    `To use that one, add it to the application's dependencies, or set ${pinKey} to ${quote(declaration.package ?? declaration.name)}`;

  const standings = (status: Candidate["status"], reason: string): Candidate[] => [
    ...claims.map((claim) => {
      if (leaders.includes(claim)) return candidateFor(claim, status, reason);
      if (pinned) return candidateFor(claim, "not-pinned", pinned);
      if (unasked.includes(claim)) return candidateFor(claim, "not-pinned", howToAsk(claim));
      return candidateFor(claim, "outranked", `priority ${claim.terms.priority} is below ${best}`);
    }),
    ...absent,
  ];
  const isFromSetting = settings.isSet("protocol") && settings.config.protocol.includes(protocol);
  const from = isFromSetting ? ` (from ${settings.sourceOf("protocol")})` : "";
  const refuse = (code: CommErrorCode, status: Candidate["status"], why: string): Verdict => ({
    error: new CommError(code, `Cannot use ${protocol}://${from}: ${why}.`),
    candidates: standings(status, why),
  });

  const [winner, ...rivals] = leaders;
  if (winner === undefined) {
    const missing = pinned
      ? absent.find((one) => [one.backend, one.package].includes(pin ?? ""))
      : absent[0];
    const serving = claims.map(({ declaration }) => declaration.name).join(", ") || "none";
    if (missing === undefined && !pinned) {
      return { error: unknownProtocol(protocol, from, declarations, catalog), candidates: [] };
    }
    const sentences = missing
      ? [
          `${[pinned, missing.reason].filter(Boolean).join(", but ")}.`,
          catalog.placesSearched,
          catalog.installAdvice(missing.package),
          ...unasked.map((claim) => `${howToAsk(claim)}.`),
          whyNotHere(missing.package) ? "Use auto:// or tcp://" : "In a bundle, register() it",
        ]
      : [
          `${pinned}, which is not among the installed backends that serve it (${serving}).`,
          catalog.placesSearched,
          "Install it, or change the pin",
        ];
    return refuse("ERR_BACKEND_UNAVAILABLE", "absent", sentences.join(" "));
  }
  for (const { declaration } of leaders) {
    const defect = await defectOf(declaration);
    if (defect === undefined) continue;
    return refuse("ERR_BACKEND_UNAVAILABLE", rivals.length > 0 ? "tied" : "broken", defect);
  }
  if (rivals.length > 0) {
    const names = leaders.map(({ declaration }) => declaration.label).join(" and ");
    const fix = `Remove one, or set ${pinKey} to the name or package of the one you want`;
    return refuse("ERR_BAD_CONFIG", "tied", `${names} serve it with the same standing. ${fix}`);
  }

  for (const claim of unasked) {
    if (claim.declaration.reach === "deep" || claim.terms.priority <= winner.terms.priority)
      continue;
    // Passing over a backend that encrypts must not mean plain text without an error.
    if (claim.terms.encrypted && !winner.terms.encrypted) {
      const why = `${winner.declaration.label} does not encrypt it. ${howToAsk(claim)}; to do without, set it to ${quote(winner.declaration.name)}`;
      return refuse("ERR_BAD_CONFIG", "tied", why);
    }
    warn({
      code: "COMMYARD_BACKEND_NOT_ASKED_FOR",
      subject: `${protocol} ${claim.declaration.label}`,
      message: `${protocol}:// is served by ${winner.declaration.label}. ${howToAsk(claim)}.`,
    });
  }

  const reason = pinned || reasonByRank(contenders, absent);
  // Whoever pins a backend has already made the choice that the warning would ask for.
  const deprecation = pinned ? undefined : winner.terms.deprecation;
  const resolution: Resolution = {
    protocol,
    backend: winner.declaration.name,
    addressing: winner.terms.addressing === "host-port" ? "host-port" : "opaque",
    reason,
    candidates: standings("chosen", reason),
    ...(deprecation && { deprecation }),
  };
  return { ...winner, resolution };
}

/** Why a backend's manifest keeps it from running, with the fix. */
export async function defectOf(declaration: Declaration): Promise<string | undefined> {
  const { contract, label, problems } = declaration;
  // The contract is checked first, since a manifest for a later one may have unknown fields.
  if (contract !== undefined && !satisfiesContract(contract)) {
    return (
      `${label} needs version ${quote(contract)} of the backend contract, but this @commyard/core ` +
      `provides ${CONTRACT_VERSION}. Update whichever of the two is older`
    );
  }
  if (problems.length === 0) return undefined;
  return (
    `${label} is installed, but its "commyard" manifest is broken: ${problems.join("; ")}. ` +
    `Reinstall it, or correct the package.json in ${declaration.folder}`
  );
}

function satisfiesContract(range: string): boolean {
  // The usual ranges are not worth the time that semver takes to load.
  if (range === "^1.0.0" || range === `^${CONTRACT_VERSION}`) return true;
  return loadSatisfies()(CONTRACT_VERSION, range);
}

function candidateFor(claim: Claim, status: Candidate["status"], reason: string): Candidate {
  const { name, package: packageName, version } = claim.declaration;
  return {
    backend: name,
    status,
    reason,
    priority: claim.terms.priority,
    ...(packageName !== undefined && { package: packageName }),
    ...(version !== undefined && { version }),
  };
}

function reasonByRank(claims: readonly Claim[], absent: readonly Candidate[]): string {
  if (claims.length > 1) return `it has the highest priority of the ${claims.length} backends`;
  return ["it is the only backend here that serves it", ...absent.map(({ reason }) => reason)].join(
    "; ",
  );
}

function unknownProtocol(
  protocol: string,
  from: string,
  declarations: readonly Declaration[],
  catalog: Catalog,
): CommError {
  const known = new Set(declarations.flatMap(({ protocols }) => [...protocols.keys()]));
  const unreadable = declarations
    .filter(({ protocols }) => protocols.size === 0)
    .map(({ label, problems }) => ` The manifest of ${label} is broken: ${problems.join("; ")}.`);
  const meant = nearest(protocol, known);
  const guess = meant === undefined ? "" : ` Did you mean ${quote(meant)}?`;
  return new CommError(
    "ERR_UNKNOWN_PROTOCOL",
    `No backend serves the protocol ${quote(protocol)}${from}.${guess} Known protocols: ${[...known].sort().join(", ")}. ` +
      `${catalog.placesSearched} Check the spelling, or add its package to the application's dependencies or to plugin-path.${unreadable.join("")}`,
  );
}
