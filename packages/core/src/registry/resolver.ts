import type { Settings } from "../config/index.ts";
import { CONTRACT_VERSION } from "../contract.ts";
import { CommError, type CommErrorCode, quote } from "../errors.ts";
import type { Catalog, Declaration } from "./catalog.ts";
import { FIRST_PARTY_BACKENDS } from "./first-party.ts";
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

/** Decides which backend serves a protocol, from the declarations alone. */
export async function judge(
  protocol: string,
  catalog: Catalog,
  settings: Settings,
): Promise<Verdict> {
  const { declarations } = catalog;
  const claims = declarations
    .flatMap((declaration) => {
      const terms = declaration.protocols.get(protocol);
      return terms === undefined ? [] : [{ declaration, terms }];
    })
    .sort((a, b) => b.terms.priority - a.terms.priority);
  const absent = FIRST_PARTY_BACKENDS.filter(
    ({ name, protocols }) =>
      protocols.includes(protocol) && !declarations.some((known) => known.name === name),
  ).map(({ name, package: packageName }): Candidate => ({
    backend: name,
    status: "absent",
    reason: `${packageName} is not installed`,
    package: packageName,
  }));

  const pinKey = `backends.${protocol}`;
  const { backends: pins } = settings.config;
  const pin = Object.hasOwn(pins, protocol) ? pins[protocol] : undefined;
  const pinned = pin && `${pinKey} pins it to ${quote(pin)} (from ${settings.sourceOf(pinKey)})`;
  const best = claims[0]?.terms.priority;
  const leaders = claims.filter(({ declaration, terms }) =>
    pinned ? declaration.name === pin || declaration.package === pin : terms.priority === best,
  );

  const standings = (status: Candidate["status"], reason: string): Candidate[] => [
    ...claims.map((claim) => {
      if (leaders.includes(claim)) return candidateFor(claim, status, reason);
      if (pinned) return candidateFor(claim, "not-pinned", pinned);
      return candidateFor(claim, "outranked", `priority ${claim.terms.priority} is below ${best}`);
    }),
    ...absent,
  ];
  const refuse = (code: CommErrorCode, status: Candidate["status"], why: string): Verdict => ({
    error: new CommError(code, `Cannot use ${protocol}://: ${why}.`),
    candidates: standings(status, why),
  });

  const [winner, ...rivals] = leaders;
  if (winner === undefined) {
    const missing = pinned
      ? absent.find((one) => [one.backend, one.package].includes(pin))
      : absent[0];
    if (missing !== undefined) {
      const why = [pinned, `${missing.reason} in ${catalog.application.root}`].filter(Boolean);
      const fix = `Run "npm install ${missing.package}" there; in a bundle, register() it`;
      return refuse("ERR_BACKEND_UNAVAILABLE", "absent", `${why.join(", but ")}. ${fix}`);
    }
    if (!pinned) return { error: unknownProtocol(protocol, declarations), candidates: [] };
    const serving = claims.map(({ declaration }) => declaration.name).join(", ") || "none";
    const why = `${pinned}, which is not among the installed backends that serve it (${serving})`;
    return refuse("ERR_BACKEND_UNAVAILABLE", "absent", `${why}. Install it, or change the pin`);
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

  const reason = pinned || reasonByRank(claims, absent);
  // Whoever pins a backend has already made the choice that the warning would ask for.
  const deprecation = pinned ? undefined : winner.terms.deprecation;
  const resolution: Resolution = {
    protocol,
    backend: winner.declaration.name,
    reason,
    candidates: standings("chosen", reason),
    ...(deprecation && { deprecation }),
  };
  return { ...winner, resolution };
}

/** Why a backend cannot run, with the fix, as far as its declaration shows. */
export async function defectOf(declaration: Declaration): Promise<string | undefined> {
  const { contract, label, problems } = declaration;
  // The contract comes first: a manifest for a later one may well have fields unknown here.
  if (contract !== undefined && !(await satisfiesContract(contract))) {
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

async function satisfiesContract(range: string): Promise<boolean> {
  // The usual range is not worth the time that semver takes to load.
  if (range === `^${CONTRACT_VERSION}`) return true;
  const { default: satisfies } = await import("semver/functions/satisfies.js");
  return satisfies(CONTRACT_VERSION, range);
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

function unknownProtocol(protocol: string, declarations: readonly Declaration[]): CommError {
  const known = new Set(declarations.flatMap(({ protocols }) => [...protocols.keys()]));
  const unreadable = declarations
    .filter(({ protocols }) => protocols.size === 0)
    .map(({ label, problems }) => ` The manifest of ${label} is broken: ${problems.join("; ")}.`);
  return new CommError(
    "ERR_UNKNOWN_PROTOCOL",
    `No backend serves the protocol ${quote(protocol)}. Known protocols: ${[...known].sort().join(", ")}. ` +
      `Check the spelling, or add its package to the application's dependencies.${unreadable.join("")}`,
  );
}
